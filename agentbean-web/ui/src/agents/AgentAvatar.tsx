import "./agents.css";
import type { ReactNode } from "react";
import type { Agent } from "../api/types";
import { Avatar } from "../kit/Avatar";

export function AgentAvatar({ agent }: { agent: Agent }): ReactNode {
  return (
    <Avatar name={agent.name} agent small>
      <span className="presence" data-status={agent.status} />
    </Avatar>
  );
}
