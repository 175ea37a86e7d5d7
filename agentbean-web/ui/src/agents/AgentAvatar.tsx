import "./agents.css";
import type { ReactNode } from "react";
import type { Agent, Member } from "../api/types";
import { Avatar } from "../kit/Avatar";
import { isAgent } from "./kinds";

export function AgentAvatar({ agent }: { agent: Agent }): ReactNode {
  return (
    <Avatar name={agent.name} agent small>
      <span className="presence" data-status={agent.status} />
    </Avatar>
  );
}

export function AnyAvatar({ of }: { of: Agent | Member }): ReactNode {
  return isAgent(of) ? <AgentAvatar agent={of} /> : <Avatar name={of.name} small />;
}
