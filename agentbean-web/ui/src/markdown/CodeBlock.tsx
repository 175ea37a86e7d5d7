import { memo, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { CopyButton } from "../kit/Copy";
import type * as Highlighter from "./highlight";

/** Long code stays plain, as do long lines and gaps, on which grammars take quadratic time. */
function isQuickToHighlight(code: string): boolean {
  return code.length <= 20_000 && !/^.{400}|\s{400}/m.test(code);
}

const useHighlighter = create<Partial<typeof Highlighter>>(() => ({}));

function loadHighlighter(): void {
  import("./highlight").then(
    ({ highlight }) => useHighlighter.setState({ highlight }),
    // Plain code reads well enough.
    () => undefined,
  );
}

interface CodeBlockProps {
  code: string;
  language?: string;
}

export const CodeBlock = memo(function CodeBlock({ code, language }: CodeBlockProps): ReactNode {
  const { highlight } = useHighlighter();
  const grammar = isQuickToHighlight(code) ? language : undefined;
  useEffect(() => {
    if (grammar && !highlight) loadHighlighter();
  }, [grammar, highlight]);
  return (
    <div className="code-block">
      <div className="code-tools">
        <CopyButton value={code} />
      </div>
      <pre tabIndex={0}>
        <code>{grammar && highlight ? highlight(code, grammar) : code}</code>
      </pre>
    </div>
  );
});
