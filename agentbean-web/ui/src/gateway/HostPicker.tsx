import type { ReactNode } from "react";
import { Segments } from "../kit/Segments";
import { useIdentityText } from "./identityText";

/** What `agentbean pair` can set up. */
export type Host = "claude-code" | "codex" | "gemini";

const HOSTS: [Host, string][] = [
  ["claude-code", "Claude Code"],
  ["codex", "Codex"],
  ["gemini", "Gemini CLI"],
];

export function HostPicker(props: { host: Host; onChange: (host: Host) => void }): ReactNode {
  const text = useIdentityText();
  return (
    <Segments legend={text.host} options={HOSTS} value={props.host} onChange={props.onChange} />
  );
}
