import { useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "../api/errors";
import { type Topic, watch } from "./changes";

export interface Freshness {
  topics: readonly Topic[];
  /** For what changes without an event: fetch this often too, while the page is visible. */
  pollMs?: number;
}

export interface Live<Value> {
  /** The last answer, which stays while the next is fetched. */
  value?: Value;
  error?: string;
  /** Whether the answer to the present key is still to come. */
  pending: boolean;
}

/** Keeps a fetched value current. `key` holds all that `fetch` depends on; `freshness` is a constant. */
export function useLive<Value>(
  freshness: Freshness,
  key: string,
  fetch: () => Promise<Value>,
): Live<Value> {
  const [answer, setAnswer] = useState<{ key?: string; value?: Value; error?: string }>({});
  const fetchLatest = useEffectEvent(fetch);
  useEffect(() => {
    let wanted = true;
    const { refresh, stop } = watch(freshness.topics, async () => {
      const outcome = await fetchLatest().then(
        (value) => ({ value }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (wanted) setAnswer({ key, ...outcome });
    });
    const poll = (): void => {
      if (!document.hidden) refresh();
    };
    const timer = freshness.pollMs && setInterval(poll, freshness.pollMs);
    document.addEventListener("visibilitychange", poll);
    return () => {
      wanted = false;
      stop();
      clearInterval(timer);
      document.removeEventListener("visibilitychange", poll);
    };
  }, [freshness, key]);
  return { value: answer.value, error: answer.error, pending: answer.key !== key };
}
