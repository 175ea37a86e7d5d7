import type { Agent, Member } from "../api/types";
import type { TeamState } from "../state/team";

/** The runtime of the built-in agent that searches and shows files. */
export const SCOUT = "scout";

export function isAgent(someone: Agent | Member): someone is Agent {
  return "status" in someone;
}

export function isScout({ runtime }: Agent): boolean {
  return runtime === SCOUT;
}

/** Whether a device runs it, with a language model behind it. */
export function isCodingAgent(agent: Agent): boolean {
  return !agent.level && !isScout(agent);
}

/** Whether this is `agentbean gateway`, whose device runs no agent and so lists no runtime. */
export function isGatewayOnly({ agents, devices }: TeamState): boolean {
  const facts = devices.flatMap((device) => device.facts ?? []);
  return (
    facts.length > 0 &&
    facts.every(({ runtimes }) => runtimes.length === 0) &&
    agents.every(({ level }) => level)
  );
}
