import { Hash, Lock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { AgentAvatar } from "../agents/AgentAvatar";
import { CodingAgents } from "../agents/FirstAgent";
import { isCodingAgent, isScout } from "../agents/kinds";
import { ScoutIntro } from "../agents/ScoutIntro";
import { call } from "../api/hub";
import type { Channel } from "../api/types";
import { Button } from "../kit/Button";
import { appendToDraft } from "../messages/drafts";
import { useChannelAgents } from "./members";
import { useChannelText } from "./text";

export function ChannelIntro({ channel }: { channel: Channel }): ReactNode {
  const text = useChannelText();
  const { here, others } = useChannelAgents(channel);
  const channelId = channel.id;
  const scout = here.find(isScout);
  const onlyScout = scout && ![...here, ...others].some(isCodingAgent);
  return (
    <div className="intro">
      <span className="emblem">{channel.private ? <Lock /> : <Hash />}</span>
      <h2>{text.welcome(channel.name)}</h2>
      <p>{here.length > 0 ? text.mentionHint : text.addHint}</p>
      <div className="intro-agents">
        {here.map((agent) => (
          <Button key={agent.id} onClick={() => appendToDraft({ channelId }, `@${agent.name} `)}>
            <AgentAvatar agent={agent} />@{agent.name}
          </Button>
        ))}
        {here.length === 0 &&
          others.map(({ id, name }) => (
            <Button
              key={id}
              icon={Plus}
              onClick={() => call("channel:add-agent", { channelId, agentId: id })}
            >
              {text.addAgent(name)}
            </Button>
          ))}
      </div>
      {scout && <ScoutIntro scout={scout} channel={channel} />}
      {onlyScout && <CodingAgents folded />}
    </div>
  );
}
