import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button";
import { useKitText } from "./text";
import { reportError } from "./toasts";

const CONFIRM_MS = 1_500;

export function CopyButton({ value, label }: { value: string; label?: string }): ReactNode {
  const text = useKitText();
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
      setTimeout(() => setCopied(false), CONFIRM_MS);
    } catch {
      reportError(text.copyRefused);
    }
  };
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? text.copied : (label ?? text.copy)}
      onClick={copy}
    />
  );
}

/** A command for the user to run in a terminal, or a value to paste. `label` names its button. */
export function CommandLine({ command, label }: { command: string; label?: string }): ReactNode {
  return (
    <div className="command-line">
      <code>{command}</code>
      <CopyButton value={command} label={label} />
    </div>
  );
}
