import type { Step, Usage } from "../api/types";

export type Block = Exclude<Step, { kind: "usage" }>;

/** A run's steps, folded into what is shown. */
export interface Trace {
  blocks: Block[];
  usage?: Usage;
}

export const emptyTrace: Trace = { blocks: [] };

export function fold(trace: Trace, steps: Step[]): Trace {
  if (steps.length === 0) return trace;
  const blocks = [...trace.blocks];
  let { usage } = trace;
  for (const step of steps) {
    if (step.kind === "usage") {
      usage = step;
    } else if (step.kind === "text" || step.kind === "thought") {
      const last = blocks.at(-1);
      if (last?.kind !== step.kind) blocks.push(step);
      else blocks[blocks.length - 1] = { kind: step.kind, text: last.text + step.text };
    } else {
      const earlier = blocks.findLastIndex((block) =>
        step.kind === "tool"
          ? block.kind === "tool" && block.id === step.id
          : block.kind === "plan",
      );
      blocks[earlier < 0 ? blocks.length : earlier] = step;
    }
  }
  return { blocks, usage };
}

/** The whole answer, as the hub writes it: a tool call between two texts parts them. */
export function answerText({ blocks }: Trace): string {
  let answer = "";
  let parted = false;
  for (const block of blocks) {
    if (block.kind === "tool") parted = answer !== "";
    if (block.kind !== "text") continue;
    answer += parted ? `\n\n${block.text}` : block.text;
    parted = false;
  }
  return answer;
}
