import { memo, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { CopyButton } from "../kit/Copy";
import type * as Highlighter from "./highlight";

/** Longer code stays plain, so that no message can stall the page. */
const HIGHLIGHTED_CHARS = 20_000;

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
  const grammar = code.length <= HIGHLIGHTED_CHARS ? language : undefined;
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
