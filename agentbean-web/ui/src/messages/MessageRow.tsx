import { MessageSquareText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Message } from "../api/types";
import { useMe } from "../auth/session";
import { placePath } from "../channels/paths";
import { Button } from "../kit/Button";
import { CopyButton } from "../kit/Copy";
import { Markdown } from "../markdown/Markdown";
import { useName } from "../state/names";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { useMentionMarks } from "./MentionMark";
import { MentionOutcomes } from "./MentionOutcomes";
import { RowFrame } from "./RowFrame";
import { useMessageText } from "./text";
import { ThreadLink } from "./ThreadLink";

/** A longer message starts folded, so that scrolling past it stays quick. */
const UNFOLDED_CHARS = 12_000;

export function MessageRow(props: { message: Message; continues: boolean }): ReactNode {
  const { message, continues } = props;
  const { userId } = useMe();
  const paired = useTeam((team) => Boolean(byId(team.agents, message.agentId)?.level));
  return (
    <RowFrame
      name={useName(message.userId ?? message.agentId) ?? message.senderName}
      at={message.createdAt}
      agent={message.senderKind === "agent"}
      paired={paired}
      continues={continues}
      actions={<MessageActions message={message} />}
    >
      <MessageBody body={message.body} mentions={message.mentions} />
      {message.userId === userId && <MentionOutcomes message={message} />}
      <ThreadLink root={message} />
    </RowFrame>
  );
}

export function MessageBody(props: { body: string; mentions?: Message["mentions"] }): ReactNode {
  const text = useMessageText();
  const decorate = useMentionMarks(props.mentions);
  const [unfolded, setUnfolded] = useState(false);
  const folded = !unfolded && props.body.length > UNFOLDED_CHARS;
  const source = folded ? `${props.body.slice(0, UNFOLDED_CHARS / 3)}…` : props.body;
  return (
    <>
      {source && <Markdown source={source} decorate={decorate} />}
      {folded && (
        <Button small aria-expanded={false} onClick={() => setUnfolded(true)}>
          {text.showAll}
        </Button>
      )}
    </>
  );
}

export function MessageActions({ message }: { message: Message }): ReactNode {
  const text = useMessageText();
  const thread = placePath({ channelId: message.channelId, threadId: message.id });
  return (
    <>
      {!message.threadId && (
        <Link
          className="button button-icon"
          href={thread}
          aria-label={text.replyInThread}
          title={text.replyInThread}
        >
          <MessageSquareText />
        </Link>
      )}
      {message.body && <CopyButton value={message.body} label={text.copyText} />}
    </>
  );
}
