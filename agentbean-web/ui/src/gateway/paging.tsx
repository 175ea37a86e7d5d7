import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Page } from "../api/hub";
import { Button } from "../kit/Button";
import { type Freshness, type Live, useLive } from "../state/useLive";
import { focusSection } from "./Section";
import { useGatewayText } from "./text";

const PAGE = 50;

export interface Paged<Item> extends Live<Item[]> {
  /** Counted from 1. */
  page: number;
  newer?: () => void;
  older?: () => void;
}

/** One page at a time of a list that is newest first, kept current. A new `filter` starts over. */
export function usePaged<Item>(
  freshness: Freshness,
  filter: string,
  fetch: (paging: { cursor?: string; limit: number }) => Promise<Page<Item>>,
): Paged<Item> {
  const [trail, setTrail] = useState({ filter, cursors: [] as string[] });
  if (trail.filter !== filter) setTrail({ filter, cursors: [] });
  const { cursors } = trail;
  const cursor = cursors.at(-1);
  const live = useLive(freshness, `${cursor ?? ""} ${filter}`, () =>
    fetch({ cursor, limit: PAGE }),
  );
  const next = live.value?.nextCursor;
  const go = (cursors: string[]): void => {
    if (!live.pending) setTrail({ filter, cursors });
  };
  return {
    ...live,
    value: live.value?.items,
    page: cursors.length + 1,
    newer: cursor ? () => go(cursors.slice(0, -1)) : undefined,
    older: next ? () => go([...cursors, next]) : undefined,
  };
}

export function Pager({ list }: { list: Paged<unknown> }): ReactNode {
  const text = useGatewayText();
  if (!list.newer && !list.older) return null;
  const turn = (go?: () => void) => (): void => {
    focusSection();
    document.activeElement?.closest("section")?.scrollIntoView();
    go?.();
  };
  return (
    <div className="pager">
      <small>{text.page(list.page)}</small>
      <Button small icon={ChevronLeft} disabled={!list.newer} onClick={turn(list.newer)}>
        {text.newer}
      </Button>
      <Button small disabled={!list.older} onClick={turn(list.older)}>
        {text.older}
        <ChevronRight />
      </Button>
    </div>
  );
}
