import type { ReactNode } from "react";
import { useFormats } from "../preferences/language";
import type { Live } from "../state/useLive";

interface SectionProps {
  title: string;
  hint?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, hint, actions, children }: SectionProps): ReactNode {
  return (
    // It takes the focus when the row that had it goes.
    <section className="section" aria-label={title} tabIndex={-1}>
      <div className="section-head">
        <div>
          <h2>{title}</h2>
          {hint && <p>{hint}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Keeps the keyboard's place before the row that holds the focus is removed. */
export function focusSection(): void {
  document.activeElement?.closest("section")?.focus({ preventScroll: true });
}

/** Stands for a list that has no rows, and says what would fill it. */
export function Blank({ children }: { children: ReactNode }): ReactNode {
  return <div className="blank">{children}</div>;
}

interface RowsProps<Item> {
  list: Pick<Live<Item[]>, "value" | "error">;
  empty: ReactNode;
  /** An `<li>` with a key. */
  children: (item: Item) => ReactNode;
}

export function Rows<Item>({ list, empty, children }: RowsProps<Item>): ReactNode {
  if (list.error) {
    return (
      <p className="blank hint-danger" role="alert">
        {list.error}
      </p>
    );
  }
  if (!list.value) return <div className="blank" aria-busy />;
  if (list.value.length === 0) return <Blank>{empty}</Blank>;
  return <ul className="rows">{list.value.map(children)}</ul>;
}

export function Time({ at, exact }: { at: number; exact?: boolean }): ReactNode {
  const formats = useFormats();
  return (
    <time dateTime={new Date(at).toISOString()} title={formats.full(at)}>
      {exact ? formats.instant(at) : formats.moment(at)}
    </time>
  );
}
