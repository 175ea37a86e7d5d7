import type { Event, GatewayPart } from "../api/types";

/** A list that events do not carry, since who may see what differs by reader. */
export type Topic = GatewayPart | "requests";

/** A burst of changes causes a fetch at most this often. */
const GAP_MS = 250;

const watchers = new Set<{ topics: readonly Topic[]; refresh: () => void }>();

function topicsOf(event: Event): Topic[] {
  switch (event.kind) {
    case "gateway_changed":
      return [event.part];
    case "approval_updated":
      return event.approval.access ? ["requests", "grants"] : [];
    case "agent_updated":
      return event.agent.level ? ["pairings", "grants"] : [];
    case "device_updated":
      return ["projects"];
    case "member_updated":
      return ["status"];
    default:
      return [];
  }
}

export function refreshFor(event: Event): void {
  const changed = topicsOf(event);
  for (const { topics, refresh } of watchers) {
    if (topics.some((topic) => changed.includes(topic))) refresh();
  }
}

export function refreshAll(): void {
  for (const { refresh } of watchers) refresh();
}

export interface Watch {
  refresh: () => void;
  stop: () => void;
}

/**
 * Runs `fetch` now, and again after any change to the topics. Runs never overlap, so an old answer
 * cannot replace a newer one, and the last always starts after the last change.
 */
export function watch(topics: readonly Topic[], fetch: () => Promise<void>): Watch {
  let busy = false;
  let stale = false;
  const rest = (): void => {
    busy = false;
    if (stale) refresh();
  };
  const refresh = (): void => {
    if (!watchers.has(watcher)) return;
    stale = busy;
    if (busy) return;
    busy = true;
    void fetch().finally(() => setTimeout(rest, GAP_MS));
  };
  const watcher = { topics, refresh };
  watchers.add(watcher);
  refresh();
  return { refresh, stop: () => void watchers.delete(watcher) };
}
