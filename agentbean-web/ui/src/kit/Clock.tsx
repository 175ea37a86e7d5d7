import { type ReactNode, useEffect, useState } from "react";

/** `m:ss`, or `h:mm:ss` from an hour up. */
export function clockFace(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1_000));
  const minutes = Math.floor(seconds / 60);
  const pad = (value: number): string => String(value % 60).padStart(2, "0");
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes)}`}:${pad(seconds)}`;
}

/** The time since or until a moment, ticking. */
export function Clock(props: { since: number } | { until: number }): ReactNode {
  const now = useNow();
  const span = "since" in props ? now - props.since : props.until - now;
  return <span className="clock">{clockFace(span)}</span>;
}

/** The time, renewed each second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}
