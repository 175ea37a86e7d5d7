import {
  Brain,
  FileInput,
  FilePen,
  FileText,
  Globe,
  type LucideIcon,
  Scissors,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ToolCall, ToolKind } from "../api/types";
import { CodeBlock } from "../markdown/CodeBlock";
import { commandOf } from "./command";
import { DiffView } from "./DiffView";
import { Disclosure, StatusIcon } from "./Disclosure";
import { reveal } from "../kit/reveal";
import { useRunText } from "./text";

const ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: FilePen,
  delete: Trash2,
  move: FileInput,
  search: Search,
  execute: SquareTerminal,
  think: Brain,
  fetch: Globe,
  other: Wrench,
};

export function ToolStep({ call, live }: { call: ToolCall; live: boolean }): ReactNode {
  return (
    <Disclosure
      icon={ICONS[call.toolKind]}
      title={reveal(call.title)}
      trailing={<StatusIcon status={call.status} live={live} />}
    >
      <ToolDetails call={call} />
    </Disclosure>
  );
}

/** All that is known of a tool call but its title. */
export function ToolDetails({ call }: { call: ToolCall }): ReactNode {
  const text = useRunText();
  const command = commandOf(call);
  const paths = call.paths.filter((path) => !call.diffs.some((diff) => diff.path === path));
  return (
    <div className="tool-details">
      {command && <CodeBlock code={reveal(command)} language="bash" />}
      {call.input && <CodeBlock code={reveal(call.input)} language="json" />}
      {paths.length > 0 && (
        <ul className="paths">
          {paths.map((path, index) => (
            <li key={index}>
              <FileText />
              <code>{reveal(path)}</code>
            </li>
          ))}
        </ul>
      )}
      {call.diffs.map((diff, index) => (
        <DiffView key={index} diff={diff} />
      ))}
      {call.output && (
        <pre className="tool-output" role="group" aria-label={text.output} tabIndex={0}>
          {call.output}
        </pre>
      )}
      {call.clipped && (
        <div className="hint hint-warning">
          <Scissors />
          <span>{text.clipped}</span>
        </div>
      )}
    </div>
  );
}
