import { Info } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../api/hub";
import type { ChannelId, Mention, Message } from "../api/types";
import { Button } from "../kit/Button";
import { useName } from "../state/names";
import { useTeam } from "../state/store";
import { byId } from "../state/team";
import { useMessageText } from "./text";

/** Tells a sender which of their mentions reached nobody, or will not at once. */
export function MentionOutcomes({ message }: { message: Message }): ReactNode {
  return message.mentions.map((mention) => (
    <Outcome key={mention.text} mention={mention} channelId={message.channelId} />
  ));
}

function Outcome({ mention, channelId }: { mention: Mention; channelId: ChannelId }): ReactNode {
  const text = useMessageText();
  const { agentId, outcome } = mention;
  const current = useName(agentId);
  const name = current ? `@${current}` : mention.text;
  const joined = useTeam((team) => team.channelAgents[channelId]?.includes(agentId ?? ""));
  const direct = useTeam((team) => Boolean(byId(team.channels, channelId)?.direct));
  const outsider = joined ? text.nowMember(name) : text.notMember(name);
  const hints: Partial<Record<Mention["outcome"], string>> = {
    unknown: text.unknown(name),
    not_allowed: text.notAllowed(name),
    not_member: direct ? text.notInDirect(name) : outsider,
    notified: agentId && !direct ? text.notified(name) : undefined,
  };
  if (!hints[outcome]) return null;
  return (
    <div className="hint">
      <Info />
      <span>{hints[outcome]}</span>
      {outcome === "not_member" && agentId && current && joined === false && !direct && (
        <Button small onClick={() => call("channel:add-agent", { channelId, agentId })}>
          {text.addToChannel}
        </Button>
      )}
    </div>
  );
}
