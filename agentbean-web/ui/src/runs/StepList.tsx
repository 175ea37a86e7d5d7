import { Brain, ChevronRight } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { MESSAGE_BYTES } from "../api/limits";
import type { Approval, DispatchId, PlanEntry, RunSummary } from "../api/types";
import { Button } from "../kit/Button";
import { type Decorate, Markdown } from "../markdown/Markdown";
import { useFormats } from "../preferences/language";
import { Disclosure, StatusIcon } from "./Disclosure";
import type { Block } from "./steps";
import { useRunText } from "./text";
import { ToolStep } from "./ToolStep";
import { useTrace } from "./traces";

/** A long run shows only its latest steps until asked. */
const SHOWN = 100;

interface StepListProps {
  dispatchId: DispatchId;
  live: boolean;
  /** Open approvals, whose cards stand in for their tool calls. */
  asking: Approval[];
  decorate?: Decorate;
  /** Shown until there are steps. */
  fallback: ReactNode;
}

export function StepList({
  dispatchId,
  live,
  asking,
  decorate,
  fallback,
}: StepListProps): ReactNode {
  const text = useRunText();
  const { blocks } = useTrace(dispatchId);
  const [showAll, setShowAll] = useState(false);
  if (blocks.length === 0) return fallback;
  const hidden = showAll ? 0 : Math.max(0, blocks.length - SHOWN);
  const isAsking = (block: Block): boolean =>
    block.kind === "tool" && asking.some(({ toolCall }) => toolCall.id === block.id);
  return (
    <div className="steps">
      {hidden > 0 && (
        <Button small aria-expanded={false} onClick={() => setShowAll(true)}>
          {text.earlier(hidden)}
        </Button>
      )}
      {blocks.map(
        (block, index) =>
          index >= hidden &&
          !isAsking(block) && (
            <StepView key={index} block={block} live={live} decorate={decorate} />
          ),
      )}
    </div>
  );
}

function clip(text: string): string {
  return text.length > MESSAGE_BYTES ? `${text.slice(0, MESSAGE_BYTES)}…` : text;
}

interface StepViewProps {
  block: Block;
  live: boolean;
  decorate?: Decorate;
}

const StepView = memo(function StepView({ block, live, decorate }: StepViewProps): ReactNode {
  const text = useRunText();
  switch (block.kind) {
    case "text":
      return <Markdown source={clip(block.text)} decorate={decorate} />;
    case "thought": {
      const lastLine = block.text.slice(-400).trimEnd().split("\n").at(-1)?.replaceAll("**", "");
      return (
        <Disclosure icon={Brain} title={text.thought} preview={lastLine}>
          <div className="thought">
            <Markdown source={clip(block.text)} />
          </div>
        </Disclosure>
      );
    }
    case "tool":
      return <ToolStep call={block} live={live} />;
    case "plan":
      return <Plan entries={block.entries} live={live} />;
  }
});

function Plan({ entries, live }: { entries: PlanEntry[]; live: boolean }): ReactNode {
  const text = useRunText();
  const done = entries.filter(({ status }) => status === "completed").length;
  return (
    <div className="plan">
      <div className="plan-title">
        {text.plan}
        <small>
          {done}/{entries.length}
        </small>
      </div>
      <ol>
        {entries.map((entry, index) => (
          <li key={index} data-status={entry.status}>
            <StatusIcon status={entry.status} live={live} />
            {entry.text}
          </li>
        ))}
      </ol>
    </div>
  );
}

interface StepsToggleProps {
  run: RunSummary;
  unfolded: boolean;
  onToggle: () => void;
}

/** In an answer's heading: how many tools it called, and with its steps, what it used. */
export function StepsToggle({ run, unfolded, onToggle }: StepsToggleProps): ReactNode {
  const text = useRunText();
  return (
    <>
      {run.toolCalls > 0 && (
        <Button look="quiet" small aria-expanded={unfolded} onClick={onToggle}>
          {text.toolCalls(run.toolCalls)}
          <ChevronRight className="chevron" />
        </Button>
      )}
      {unfolded && <UsageNote dispatchId={run.dispatchId} />}
    </>
  );
}

function UsageNote({ dispatchId }: { dispatchId: DispatchId }): ReactNode {
  const text = useRunText();
  const formats = useFormats();
  const { inputTokens, outputTokens, contextTokens, contextSize } =
    useTrace(dispatchId).usage ?? {};
  const notes = [
    inputTokens != null &&
      outputTokens != null &&
      text.tokens(formats.count(inputTokens), formats.count(outputTokens)),
    contextTokens && contextSize && text.context(Math.ceil((100 * contextTokens) / contextSize)),
  ];
  return <small className="usage truncate">{notes.filter(Boolean).join(" · ")}</small>;
}
