import { type ReactNode, useEffect, useState } from "react";

/** The minutes and seconds since or until a moment, ticking. */
export function Clock(props: { since: number } | { until: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, []);
  const span = "since" in props ? now - props.since : props.until - now;
  const seconds = Math.max(0, Math.floor(span / 1_000));
  return (
    <span className="clock">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
    </span>
  );
}
