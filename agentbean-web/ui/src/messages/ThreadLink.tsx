import { MessageSquareText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Message } from "../api/types";
import { WaitingTag } from "../approvals/WaitingMarks";
import { placePath } from "../channels/paths";
import { Spinner } from "../kit/Spinner";
import { useName } from "../state/names";
import { useTeam } from "../state/store";
import { useMessageText } from "./text";

/** Under a root: its replies, and whether an agent works or waits among them. */
export function ThreadLink({ root }: { root: Message }): ReactNode {
  return root.replyCount > 0 && <Replies root={root} />;
}

function Replies({ root }: { root: Message }): ReactNode {
  const text = useMessageText();
  const run = useTeam(({ dispatches }) => {
    const here = dispatches.filter(({ threadId }) => threadId === root.id);
    return (
      here.find(({ status }) => status === "waiting_approval") ??
      here.find(({ status }) => status === "running")
    );
  });
  const name = useName(run?.agentId);
  return (
    <Link className="thread-link" href={placePath({ ...root, threadId: root.id })}>
      <MessageSquareText />
      {text.replies(root.replyCount)}
      {run?.status === "waiting_approval" && <WaitingTag />}
      {run?.status === "running" && name && (
        <span className="run-status">
          <Spinner />
          {text.working(name)}
        </span>
      )}
    </Link>
  );
}
