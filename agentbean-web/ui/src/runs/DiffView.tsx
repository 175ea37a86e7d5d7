import { structuredPatch } from "diff";
import { type ReactNode, useMemo, useState } from "react";
import type { FileDiff } from "../api/types";
import { reveal } from "./reveal";
import { useRunText } from "./text";

const SHOWN_LINES = 24;
/** Past this many edits, comparing is slow and the result no easier to read than old and new. */
const MAX_EDITS = 1_000;

const LINE_CLASSES: Partial<Record<string, string>> = { "+": "added", "-": "removed", "⋯": "gap" };

/** Lines that start with their sign, as in a unified diff. */
function diffLines({ oldText, newText }: FileDiff): string[] {
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = structuredPatch("", "", oldText ?? "", newText, "", "", options);
  const signed = (sign: string, text?: string | null): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line)
      : [];
  if (!patch) return [...signed("-", oldText), ...signed("+", newText)];
  return patch.hunks
    .flatMap(({ lines }, index) => (index === 0 ? lines : ["⋯", ...lines]))
    .filter((line) => !line.startsWith("\\"));
}

export function DiffView({ diff }: { diff: FileDiff }): ReactNode {
  const text = useRunText();
  const lines = useMemo(() => diffLines(diff), [diff]);
  const [showAll, setShowAll] = useState(false);
  const shown = showAll ? lines : lines.slice(0, SHOWN_LINES);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <div className="diff">
      <div className="diff-head">
        <code>{reveal(diff.path)}</code>
        {diff.oldText == null && <span className="tag">{text.newFile}</span>}
        <span className="added">+{count("+")}</span>
        {diff.oldText != null && <span className="removed">−{count("-")}</span>}
      </div>
      <div className="diff-lines">
        {shown.map((line, index) => (
          <div key={index} className={LINE_CLASSES[line.charAt(0)]}>
            <span>{line.charAt(0)}</span>
            <code>{reveal(line.slice(1).replace(/\r$/, ""))}</code>
          </div>
        ))}
      </div>
      {shown.length < lines.length && (
        <button
          type="button"
          className="diff-more"
          aria-expanded={false}
          onClick={() => setShowAll(true)}
        >
          {text.moreLines(lines.length - shown.length)}
        </button>
      )}
    </div>
  );
}
