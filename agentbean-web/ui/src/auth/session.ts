import { navigate } from "wouter/use-browser-location";
import { create } from "zustand";
import { keepPageKey } from "../api/address";
import { isRefusal, Refusal } from "../api/errors";
import { post } from "../api/http";
import type { Identity } from "../api/types";
import { startSync } from "../state/sync";

export type Absence = "signed_out" | "link_spent" | "unreachable";

interface Session {
  me?: Identity;
  /** Why there is no `me`. Neither is set while the hub is being asked. */
  absence?: Absence;
}

const RETRY_MS = 2_000;

export const useSession = create<Session>(() => ({}));

/** The signed-in person, for components inside the shell. */
export function useMe(): Identity {
  const { me } = useSession();
  if (!me) throw new Error("useMe was called outside the signed-in shell");
  return me;
}

async function identify(code: string): Promise<Identity> {
  try {
    if (code) keepPageKey((await post("auth:sign-in", { code })).pageKey);
  } catch (error) {
    // A spent link is no obstacle to a browser that still has its session.
    if (!(error instanceof Refusal) || error.code === "unavailable") throw error;
  }
  return post("auth:whoami", {});
}

async function establish(code: string): Promise<void> {
  try {
    const me = await identify(code);
    useSession.setState({ me }, true);
    startSync(me, () => useSession.setState({ absence: "signed_out" }, true));
  } catch (error) {
    if (isRefusal(error, "unauthenticated")) {
      useSession.setState({ absence: code ? "link_spent" : "signed_out" });
    } else {
      useSession.setState({ absence: "unreachable" });
      setTimeout(() => void establish(code), RETRY_MS);
    }
  }
}

/** Signs in with the link's code or the cookie. The code leaves the address bar first. */
export function startSession(): void {
  const isLink = location.pathname === "/sign-in";
  const code = isLink ? location.hash.slice(1) : "";
  if (isLink) navigate("/", { replace: true });
  void establish(code);
}

export async function signOut(): Promise<void> {
  await post("auth:sign-out", {});
  // A new page holds nothing of the old session.
  location.replace("/");
}
