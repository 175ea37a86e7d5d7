import { useTeam } from "./store";
import { byId } from "./team";

/** The current name of a person or an agent, unless they have left. */
export function useName(id: string | null | undefined): string | undefined {
  return useTeam(({ agents, members }) => (byId(agents, id) ?? byId(members, id))?.name);
}
