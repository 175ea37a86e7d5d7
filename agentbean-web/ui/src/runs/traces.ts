import { useCallback, useSyncExternalStore } from "react";
import { call } from "../api/hub";
import type { DispatchId, Progress } from "../api/types";
import { Follower } from "./follower";
import type { Trace } from "./steps";

/** Traces kept when nobody looks at them. */
const KEPT = 50;

const followers = new Map<DispatchId, Follower>();

export function followerOf(dispatchId: DispatchId): Follower {
  let follower = followers.get(dispatchId);
  if (follower) return follower;
  for (const [id, old] of followers) {
    if (followers.size < KEPT) break;
    if (!old.watched) followers.delete(id);
  }
  follower = new Follower((from) => call("dispatch:trace", { dispatchId, from }));
  followers.set(dispatchId, follower);
  return follower;
}

export function receiveProgress(progress: Progress): void {
  followerOf(progress.dispatchId).receive(progress);
}

/** Fetches the steps that were missed while the connection was down. */
export function resumeTraces(): void {
  for (const follower of followers.values()) if (follower.watched) follower.followLive();
}

/** A run's steps, drawn at most once a frame however fast they come. */
export function useTrace(dispatchId: DispatchId): Trace {
  const subscribe = useCallback(
    (redraw: () => void) => {
      let frame = 0;
      const unsubscribe = followerOf(dispatchId).subscribe(() => {
        frame ||= requestAnimationFrame(() => {
          frame = 0;
          redraw();
        });
      });
      return () => {
        cancelAnimationFrame(frame);
        unsubscribe();
      };
    },
    [dispatchId],
  );
  return useSyncExternalStore(subscribe, () => followerOf(dispatchId).trace);
}
