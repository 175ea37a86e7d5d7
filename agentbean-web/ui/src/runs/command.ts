import type { ToolCall } from "../api/types";

/** The command line that a call runs. Gemini gives it only as the title. */
export function commandOf({ command, toolKind, input, title }: ToolCall): string | undefined {
  return command ?? (toolKind === "execute" && !input ? title : undefined);
}
