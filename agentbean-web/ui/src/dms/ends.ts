import type { Agent, Channel, Member, UserId } from "../api/types";
import { useMe } from "../auth/session";
import { useTeam } from "../state/store";
import { byId, type TeamState } from "../state/team";

/** Whom the reader talks to in a direct conversation, unless they have left. */
export function otherEnd(
  { agents, members }: TeamState,
  { direct }: Channel,
  me: UserId,
): Agent | Member | undefined {
  if (!direct) return undefined;
  const [agentId] = direct.agentIds;
  if (agentId) return byId(agents, agentId);
  return byId(members, direct.userIds.find((id) => id !== me) ?? me);
}

export function useOtherEnd(channel: Channel): Agent | Member | undefined {
  const { userId } = useMe();
  return useTeam((team) => otherEnd(team, channel, userId));
}
