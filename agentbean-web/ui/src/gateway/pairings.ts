import { listAll } from "../api/hub";
import type { Pairing } from "../api/types";
import { useMe } from "../auth/session";
import { type Freshness, type Live, useLive } from "../state/useLive";
import { useMayManage } from "./status";

/** A call moves the time when an identity was last seen, with no event. */
const FRESH: Freshness = { topics: ["pairings"], pollMs: 30_000 };

/** The team's identities. Only those who may manage see any. */
export function usePairings(): Live<Pairing[]> {
  const { teamId } = useMe();
  const mayManage = useMayManage();
  return useLive(FRESH, String(mayManage), async () =>
    mayManage ? listAll("pairing:list", { teamId }) : [],
  );
}
