import type { ReactNode } from "react";
import type { Agent } from "../api/types";
import { isScout } from "./kinds";
import { useAgentText } from "./text";

/** A few words that tell an agent from the others in a list. */
export function AgentNote({ agent }: { agent: Agent }): ReactNode {
  const text = useAgentText();
  if (agent.level) return text.pairedAt(text.levels[agent.level][0]);
  return isScout(agent) ? text.scoutNote : agent.folderName;
}
