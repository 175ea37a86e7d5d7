import "./approvals.css";
import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Approval, ChannelId } from "../api/types";
import { setDrawer } from "../app/drawer";
import { placePath } from "../channels/paths";
import { reveal } from "../runs/reveal";
import { useName } from "../state/names";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { useApprovalText } from "./text";
import { useMyApprovals } from "./waiting";

/** Links to every approval that waits for the reader, wherever it is. */
export function WaitingList(): ReactNode {
  const text = useApprovalText();
  const approvals = useMyApprovals();
  if (approvals.length === 0) return null;
  return (
    <section className="waiting" aria-label={text.waiting}>
      <h2>
        <ShieldAlert />
        <span role="status">{text.count(approvals.length)}</span>
      </h2>
      <ul>
        {approvals.map((approval) => (
          <WaitingLink key={approval.id} approval={approval} />
        ))}
      </ul>
    </section>
  );
}

function WaitingLink({ approval }: { approval: Approval }): ReactNode {
  const { channelId, dispatchId, agentId, toolCall } = approval;
  const threadId = useTeam((team) => byId(team.dispatches, dispatchId)?.threadId);
  const channel = useTeam((team) => byId(team.channels, channelId)?.name);
  const agent = useName(agentId);
  return (
    <li>
      <Link href={placePath({ channelId, threadId })} onClick={() => setDrawer(false)}>
        <span className="truncate">{reveal(toolCall.title)}</span>
        <small className="truncate">
          {agent} · #{channel}
        </small>
      </Link>
    </li>
  );
}

/** How many approvals wait in a channel and its threads. */
export function WaitingCount({ channelId }: { channelId: ChannelId }): ReactNode {
  const text = useApprovalText();
  const count = useTeam(
    (team) => team.approvals.filter((approval) => approval.channelId === channelId).length,
  );
  if (count === 0) return null;
  return (
    <span className="count" role="img" aria-label={text.count(count)} title={text.count(count)}>
      {count}
    </span>
  );
}

export function WaitingTag(): ReactNode {
  return (
    <span className="tag tag-warning">
      <ShieldAlert />
      {useApprovalText().needed}
    </span>
  );
}
