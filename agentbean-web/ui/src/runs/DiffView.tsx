import { structuredPatch } from "diff";
import { type ReactNode, useMemo, useState } from "react";
import type { FileDiff } from "../api/types";
import { reveal } from "../kit/reveal";
import { useRunText } from "./text";

const SHOWN_LINES = 24;
/** Drawing many more lines than this at once would freeze the page. */
const MORE_LINES = 2_000;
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
  const [limit, setLimit] = useState(SHOWN_LINES);
  const shown = lines.slice(0, limit);
  const hidden = lines.length - shown.length;
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <div className="diff">
      <div className="diff-head">
        <code>{reveal(diff.path)}</code>
        {/* Claude and CodeBuddy give no old text even when the file exists. */}
        {diff.oldText == null && <span className="tag">{text.wholeFile}</span>}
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
      {hidden > 0 && (
        <button
          type="button"
          className="diff-more"
          aria-expanded={false}
          onClick={() => setLimit(limit + MORE_LINES)}
        >
          {hidden > MORE_LINES ? text.someMoreLines(hidden) : text.moreLines(hidden)}
        </button>
      )}
    </div>
  );
}
