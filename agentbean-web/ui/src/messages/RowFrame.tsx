import type { ReactNode } from "react";
import { Avatar } from "../kit/Avatar";
import { useFormats } from "../preferences/language";
import { useMessageText } from "./text";

interface RowFrameProps {
  name: string;
  at?: number;
  agent?: boolean;
  /** Whether that agent runs outside the hub, in someone's own terminal. */
  paired?: boolean;
  /** Whether it follows its sender's previous message, and so has no heading. */
  continues?: boolean;
  state?: "sending" | "live";
  /** Shown in the heading, after the time. */
  status?: ReactNode;
  /** Buttons that appear under the pointer, on a tap, or with the keyboard's focus. */
  actions?: ReactNode;
  children: ReactNode;
}

export function RowFrame(props: RowFrameProps): ReactNode {
  const { name, at, agent, continues, actions } = props;
  const text = useMessageText();
  const formats = useFormats();
  const time = at !== undefined && (
    <time dateTime={new Date(at).toISOString()} title={formats.full(at)}>
      {formats.time(at)}
    </time>
  );
  return (
    <article
      className="row"
      aria-label={name}
      data-continues={continues}
      data-state={props.state}
      tabIndex={-1}
    >
      <div className="row-gutter">{continues ? time : <Avatar name={name} agent={agent} />}</div>
      <div className="row-main">
        {!continues && (
          <div className="row-heading">
            <strong className="truncate">{name}</strong>
            {agent && (
              <span className="tag" title={props.paired ? text.pairedHint : undefined}>
                {props.paired ? text.pairedAgent : text.agent}
              </span>
            )}
            {time}
            {props.status}
          </div>
        )}
        {props.children}
      </div>
      {actions && <div className="row-actions">{actions}</div>}
    </article>
  );
}
