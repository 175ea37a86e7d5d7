import { Bot, Plus, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { AgentAvatar } from "../agents/AgentAvatar";
import { AgentNote } from "../agents/AgentNote";
import { call } from "../api/hub";
import type { Agent, Channel } from "../api/types";
import { Button } from "../kit/Button";
import { Popover } from "../kit/Popover";
import { useChannelAgents } from "./members";
import { useChannelText } from "./text";

export function ChannelAgents({ channel }: { channel: Channel }): ReactNode {
  const text = useChannelText();
  const { here, others } = useChannelAgents(channel);
  const target = ({ id }: Agent): { channelId: string; agentId: string } => ({
    channelId: channel.id,
    agentId: id,
  });
  return (
    <Popover
      label={text.agentsHere}
      className="button button-plain button-small"
      trigger={
        <>
          <Bot />
          {here.length}
        </>
      }
    >
      <div className="roster">
        <h2>{text.agentsHere}</h2>
        {here.length === 0 && <p className="muted">{text.none}</p>}
        {here.map((agent) => (
          <Entry key={agent.id} agent={agent}>
            {agent.level ? (
              <small>
                <AgentNote agent={agent} />
              </small>
            ) : (
              <Button
                look="quiet"
                small
                icon={RefreshCw}
                title={text.freshHint}
                onClick={() => call("session:reset", target(agent))}
              >
                {text.freshSession}
              </Button>
            )}
          </Entry>
        ))}
        {others.length > 0 && <h2>{text.others}</h2>}
        {others.map((agent) => (
          <Entry key={agent.id} agent={agent}>
            <Button
              look="quiet"
              small
              icon={Plus}
              onClick={() => call("channel:add-agent", target(agent))}
            >
              {text.add}
            </Button>
          </Entry>
        ))}
      </div>
    </Popover>
  );
}

function Entry({ agent, children }: { agent: Agent; children: ReactNode }): ReactNode {
  return (
    <div className="roster-entry" role="group" aria-label={agent.name}>
      <AgentAvatar agent={agent} />
      <span className="truncate">{agent.name}</span>
      {children}
    </div>
  );
}
