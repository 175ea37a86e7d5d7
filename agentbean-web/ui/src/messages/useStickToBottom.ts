import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** Scrolling down to within this distance of the end follows it again. */
const NEAR_PX = 32;
/** What happens this soon after the reader's input is taken for its effect. */
const INPUT_MS = 300;

interface Sticky {
  scroller: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  atEnd: boolean;
  toEnd: () => void;
}

/** Keeps a scroller at its end as its content grows, until the reader scrolls up. */
export function useStickToBottom(): Sticky {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const stuck = useRef(true);
  const [atEnd, setAtEnd] = useState(true);

  const toEnd = useCallback(() => {
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    stuck.current = true;
    setAtEnd(true);
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !content.current) return undefined;
    const measure = (): { top: number; end: number } => ({
      top: element.scrollTop,
      end: element.scrollHeight - element.clientHeight,
    });
    let last = measure();
    let steeredAt = -Infinity;
    let unfolded = { at: -Infinity, top: 0 };

    const record = (): void => {
      last = measure();
      setAtEnd(stuck.current || last.end - last.top < element.clientHeight / 3);
    };
    const onResize = (): void => {
      const { top, end } = measure();
      if (stuck.current && performance.now() - unfolded.at < INPUT_MS && end > unfolded.top) {
        // What the reader just opened is too tall to show from its end.
        element.scrollTo({ top: unfolded.top });
        stuck.current = false;
      } else if (stuck.current || end - top < 1) {
        toEnd();
      }
      record();
    };
    const onScroll = (): void => {
      const { top, end } = measure();
      // Layout moves the position too, as when a row shrinks, and must not count as leaving.
      const byReader = end === last.end || performance.now() - steeredAt < INPUT_MS;
      if (top < last.top && end - top > 2) stuck.current &&= !byReader;
      else if (end - top < NEAR_PX) stuck.current = true;
      record();
    };
    const onSteer = (event: Event): void => {
      steeredAt = performance.now();
      // Letting go before the scroll begins keeps a fast stream from pulling the other way.
      if (event instanceof WheelEvent && event.deltaY < 0 && last.end > 0) stuck.current = false;
    };
    const onClick = ({ target }: MouseEvent): void => {
      const opener = (target as Element).closest('[aria-expanded="false"]');
      if (!opener) return;
      const offset = opener.getBoundingClientRect().top - element.getBoundingClientRect().top;
      unfolded = { at: performance.now(), top: element.scrollTop + offset - NEAR_PX };
    };

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    element.addEventListener("scroll", onScroll, options);
    element.addEventListener("click", onClick, options);
    for (const input of ["wheel", "touchmove", "keydown"]) {
      element.addEventListener(input, onSteer, options);
    }
    const observer = new ResizeObserver(onResize);
    observer.observe(element);
    observer.observe(content.current);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, [toEnd]);

  return { scroller, content, atEnd, toEnd };
}
