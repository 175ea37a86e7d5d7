import { useEffect } from "react";
import { listAll } from "../api/hub";
import type { Agent, Channel } from "../api/types";
import { reportError } from "../kit/toasts";
import { load, useTeam } from "../state/store";

/** Loads which agents are in a channel. Events then keep that current. */
export function useLoadChannelAgents({ id, teamId }: Channel): void {
  const known = useTeam((team) => id in team.channelAgents);
  useEffect(() => {
    if (known) return;
    load(
      () => listAll("agent:list", { teamId, channelId: id }),
      ({ channelAgents }, agents) => ({
        channelAgents: { ...channelAgents, [id]: agents.map((agent) => agent.id) },
      }),
    ).catch(reportError);
  }, [known, id, teamId]);
}

/** The team's agents, by whether they are in a channel. Both are empty until that is known. */
export function useChannelAgents({ id }: Channel): { here: Agent[]; others: Agent[] } {
  const agents = useTeam((team) => team.agents);
  const ids = useTeam((team) => team.channelAgents[id]);
  return {
    here: agents.filter((agent) => ids?.includes(agent.id)),
    others: agents.filter((agent) => ids && !ids.includes(agent.id)),
  };
}
