import { create } from "zustand";
import { call } from "../api/hub";
import type { Gateway, TeamId } from "../api/types";
import { reportError } from "../kit/toasts";
import { watch } from "../state/changes";

/** Every page shows an emergency disconnect, so the gateway's state is always kept. */
export const useGateway = create<{ gateway?: Gateway }>(() => ({}));

export function watchGateway(teamId: TeamId): void {
  watch(["status"], () =>
    call("gateway:status", { teamId }).then(
      (gateway) => useGateway.setState({ gateway }),
      reportError,
    ),
  );
}

/** Whether the hub lets the reader pair, set levels, read the messages, disconnect and resume. */
export function useMayManage(): boolean {
  return useGateway(({ gateway }) => gateway?.manage.allowed ?? false);
}
