import { useShallow } from "zustand/react/shallow";
import type { Approval } from "../api/types";
import { useMe } from "../auth/session";
import { useTeam } from "../state/store";

/** The open approvals that the reader may answer. */
export function useMyApprovals(): Approval[] {
  const { userId } = useMe();
  return useTeam(
    useShallow((team) => team.approvals.filter(({ approverIds }) => approverIds.includes(userId))),
  );
}
