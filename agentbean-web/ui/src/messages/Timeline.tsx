import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Virtualizer } from "virtua";
import { Button } from "../kit/Button";
import type { Row } from "./rows";
import { useMessageText } from "./text";
import { TimelineRow } from "./TimelineRow";
import { useStickToBottom } from "./useStickToBottom";

/** Older messages load this far ahead of the top. */
const LOAD_AHEAD_PX = 2_000;

/**
 * This many of the newest rows are drawn at once. The first frame would otherwise wait for several
 * rounds of measuring and scrolling.
 */
const FIRST_FRAME_ROWS = 14;
const TYPICAL_ROW_PX = 80;

interface TimelineProps {
  rows: Row[];
  /** Each new value, which is a message that the reader sent, scrolls to the end. */
  lastSent?: string;
  hasOlder: boolean;
  onNearTop: () => void;
}

/** Whether the latest change of length came from rows added at the top. */
function usePrepended(rows: Row[]): boolean {
  const first = rows[0]?.key;
  const [seen, setSeen] = useState({ first, length: rows.length, prepended: false });
  if (seen.first === first && seen.length === rows.length) return seen.prepended;
  const prepended = seen.first !== first;
  setSeen({ first, length: rows.length, prepended });
  return prepended;
}

/** False for the first frame, in which the list still believes that it is at its top. */
function useSettled(): boolean {
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => setSettled(true));
    });
    return () => cancelAnimationFrame(frame);
  }, []);
  return settled;
}

/** Draws only the rows in view, follows the end, and holds its place as older rows load. */
export function Timeline({ rows, lastSent, hasOlder, onNearTop }: TimelineProps): ReactNode {
  const text = useMessageText();
  const { scroller, content, atEnd, toEnd } = useStickToBottom();
  const prepended = usePrepended(rows);
  const settled = useSettled();

  const newest = Array.from(
    { length: Math.min(FIRST_FRAME_ROWS, rows.length) },
    (_, back) => rows.length - 1 - back,
  );

  const checkTop = (): void => {
    if (hasOlder && scroller.current && scroller.current.scrollTop < LOAD_AHEAD_PX) onNearTop();
  };
  // A page that does not fill the window causes no scrolling.
  const checkFilled = useEffectEvent(checkTop);
  useEffect(() => {
    const timer = setTimeout(checkFilled, 200);
    return () => clearTimeout(timer);
  }, [rows.length]);

  useEffect(() => {
    if (lastSent) toEnd();
  }, [lastSent, toEnd]);

  return (
    <div className="timeline">
      <div
        ref={scroller}
        className="timeline-scroller"
        role="log"
        aria-live="off"
        aria-label={text.messages}
        tabIndex={0}
        onScroll={checkTop}
      >
        <div ref={content} className="timeline-content">
          <Virtualizer
            data={rows}
            scrollRef={scroller}
            shift={prepended}
            bufferSize={400}
            itemSize={TYPICAL_ROW_PX}
            keepMounted={settled ? undefined : newest}
          >
            {(row, index) =>
              settled || newest.includes(index) ? (
                <TimelineRow key={row.key} row={row} />
              ) : (
                <div key={row.key} style={{ height: TYPICAL_ROW_PX }} />
              )
            }
          </Virtualizer>
        </div>
      </div>
      {!atEnd && (
        <div className="timeline-latest">
          <Button small icon={ArrowDown} onClick={toEnd}>
            {text.latest}
          </Button>
        </div>
      )}
    </div>
  );
}
