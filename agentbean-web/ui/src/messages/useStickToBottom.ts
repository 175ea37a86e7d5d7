import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** Scrolling down to within this distance of the end follows it again. */
const NEAR_PX = 32;

interface Sticky {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  atEnd: boolean;
  onScroll: () => void;
  toEnd: () => void;
}

/** Keeps a scroller at its end as its content grows, until the reader scrolls up. */
export function useStickToBottom(): Sticky {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const lastTop = useRef(0);
  const [atEnd, setAtEnd] = useState(true);

  const toEnd = useCallback(() => {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
    stuck.current = true;
    setAtEnd(true);
  }, []);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      if (stuck.current) toEnd();
    });
    for (const { current } of [scroller, content]) if (current) observer.observe(current);
    return () => observer.disconnect();
  }, [toEnd]);

  const onScroll = (): void => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const distance = scrollHeight - scrollTop - clientHeight;
    // Growing content also leaves a distance, so only a move upwards lets go.
    if (scrollTop < lastTop.current && distance > 2) stuck.current = false;
    else if (distance < NEAR_PX) stuck.current = true;
    lastTop.current = scrollTop;
    setAtEnd(stuck.current || distance < clientHeight / 3);
  };

  return { scroller, content, atEnd, onScroll, toEnd };
}
