import { AtSign, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { isAgent, isScout } from "../agents/kinds";
import { ScoutIntro } from "../agents/ScoutIntro";
import { useAgentText } from "../agents/text";
import { call } from "../api/hub";
import type { Agent, Channel, MessageId } from "../api/types";
import { Page } from "../app/Page";
import { Announcer } from "../channels/ChannelPage";
import { useLoadChannelAgents } from "../channels/members";
import { useChannelText } from "../channels/text";
import { Avatar } from "../kit/Avatar";
import { Button } from "../kit/Button";
import { ConversationView } from "../messages/ConversationView";
import { ThreadPanel } from "../messages/ThreadPanel";
import { useOtherEnd } from "./ends";
import { useDirectText } from "./text";

export function DirectPage(props: { channel: Channel; threadId?: MessageId }): ReactNode {
  const { channel, threadId } = props;
  const channelId = channel.id;
  const text = useDirectText();
  const other = useOtherEnd(channel);
  const agent = other && isAgent(other) ? other : undefined;
  const name = other?.name ?? channel.name;
  useLoadChannelAgents(channel);
  const hint = agent?.level ? text.pairedHint : agent ? text.agentHint : text.personHint;
  const note = !other ? text.gone : agent?.level ? text.checksLater(name) : undefined;
  return (
    <Page
      title={name}
      icon={AtSign}
      actions={agent && <AgentActions agent={agent} channel={channel} />}
      panel={
        threadId && (
          <ThreadPanel key={threadId} channelId={channelId} threadId={threadId} within={name} />
        )
      }
    >
      <ConversationView
        key={channelId}
        channelId={channelId}
        placeholder={text.placeholder(name)}
        note={note}
        intro={
          <div className="intro">
            <Avatar name={name} agent={Boolean(agent)} />
            <h2>{name}</h2>
            {other && <p>{hint}</p>}
            {agent && isScout(agent) && <ScoutIntro scout={agent} channel={channel} />}
          </div>
        }
      />
      <Announcer channel={channel} />
    </Page>
  );
}

function AgentActions({ agent, channel }: { agent: Agent; channel: Channel }): ReactNode {
  const text = useChannelText();
  const agentText = useAgentText();
  if (agent.level) {
    const [level, meaning] = agentText.levels[agent.level];
    return (
      <span className="tag" title={meaning}>
        {agentText.pairedAt(level)}
      </span>
    );
  }
  if (isScout(agent)) return null;
  return (
    <Button
      look="quiet"
      small
      icon={RefreshCw}
      onClick={() => call("session:reset", { agentId: agent.id, channelId: channel.id })}
    >
      {text.freshSession}
    </Button>
  );
}
