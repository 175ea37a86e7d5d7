import {
  ChevronRight,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StepStatus } from "../api/types";
import { useRunText } from "./text";

interface DisclosureProps {
  icon: LucideIcon;
  title: string;
  /** A glimpse of what is inside, shown while closed. */
  preview?: string;
  trailing?: ReactNode;
  children: ReactNode;
}

/** A step as one line, which opens. */
export function Disclosure(props: DisclosureProps): ReactNode {
  const { icon: Icon, title, preview, trailing, children } = props;
  const [open, setOpen] = useState(false);
  return (
    <div className="step">
      <button
        type="button"
        className="step-line"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon />
        <span className={preview ? "step-label" : "step-title"}>{title}</span>
        {preview && !open && <span className="step-preview truncate">{preview}</span>}
        {trailing}
        <ChevronRight className="chevron" />
      </button>
      {open && <div className="step-body">{children}</div>}
    </div>
  );
}

/** Only a live run has steps under way; in one that ended, they were left unfinished. */
export function StatusIcon({ status, live }: { status: StepStatus; live: boolean }): ReactNode {
  const label = useRunText().statuses[status];
  const Icon = {
    pending: Circle,
    in_progress: live ? LoaderCircle : CircleDashed,
    completed: CircleCheck,
    failed: CircleX,
  }[status];
  const className = Icon === LoaderCircle ? "spinner" : `status-${status}`;
  return <Icon className={className} role="img" aria-label={label} />;
}
