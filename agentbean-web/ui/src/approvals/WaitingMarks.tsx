import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ChannelId } from "../api/types";
import { useTeam } from "../state/store";
import { useApprovalText } from "./text";

export function ApprovalCount({ count }: { count: number }): ReactNode {
  const text = useApprovalText();
  if (count === 0) return null;
  return (
    <span className="count" role="img" aria-label={text.count(count)} title={text.count(count)}>
      {count}
    </span>
  );
}

/** How many approvals wait in a channel and its threads. */
export function WaitingCount({ channelId }: { channelId: ChannelId }): ReactNode {
  const count = useTeam(
    (team) => team.approvals.filter((approval) => approval.channelId === channelId).length,
  );
  return <ApprovalCount count={count} />;
}

export function WaitingTag(): ReactNode {
  return (
    <span className="tag tag-warning">
      <ShieldAlert />
      {useApprovalText().needed}
    </span>
  );
}
