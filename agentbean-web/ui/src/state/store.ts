import { create } from "zustand";
import type { Event } from "../api/types";
import { emptyTeam, reduce, type TeamState } from "./team";

export const useTeam = create<TeamState>(() => emptyTeam);

/** For each fetch in flight, the events since it began. */
const journals = new Set<Event[]>();

export function applyEvent(event: Event): void {
  for (const journal of journals) journal.push(event);
  useTeam.setState((state) => reduce(state, event), true);
}

/**
 * Fetches something into the store. The answer may be older than the events that came meanwhile,
 * so those are applied again on top of it.
 */
export async function load<Fetched>(
  fetch: () => Promise<Fetched>,
  merge: (state: TeamState, fetched: Fetched) => Partial<TeamState>,
): Promise<void> {
  for (let stale = true; stale;) {
    const journal: Event[] = [];
    journals.add(journal);
    try {
      const fetched = await fetch();
      stale = !journals.has(journal);
      if (stale) continue;
      const state = useTeam.getState();
      useTeam.setState(journal.reduce(reduce, { ...state, ...merge(state, fetched) }), true);
    } finally {
      journals.delete(journal);
    }
  }
}

/** Events were missed: drops what is fetched on demand, and makes fetches in flight start over. */
export function forgetFetched(): void {
  journals.clear();
  useTeam.setState({ conversations: {}, channelAgents: {} });
}
