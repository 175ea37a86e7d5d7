import "./dms.css";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { AnyAvatar } from "../agents/AgentAvatar";
import { AgentNote } from "../agents/AgentNote";
import { isAgent } from "../agents/kinds";
import { messageOf } from "../api/errors";
import type { Agent, Member } from "../api/types";
import { useMe } from "../auth/session";
import { Dialog } from "../kit/Dialog";
import { Field } from "../kit/Field";
import { isComposing } from "../kit/keyboard";
import { matchNames } from "../messages/mentions";
import { useTeam } from "../state/store";
import { useOpenDirect } from "./open";
import { useDirectText } from "./text";

const SHOWN = 8;

export function NewMessageDialog({ onClose }: { onClose: () => void }): ReactNode {
  const text = useDirectText();
  const id = useId();
  const { userId } = useMe();
  const agents = useTeam((team) => team.agents);
  const members = useTeam((team) => team.members);
  const openDirect = useOpenDirect(onClose);
  const [query, setQuery] = useState("");
  const [moved, setMoved] = useState(0);
  const [error, setError] = useState<string>();
  const everyone = [...agents, ...members.filter((member) => member.id !== userId)];
  const matches = matchNames<Agent | Member>(everyone, query.trim().replace(/^[@＠]/, ""));
  const options = matches.slice(0, SHOWN);
  const active = Math.min(moved, options.length - 1);

  const choose = (other: Agent | Member): void => {
    openDirect(other).catch((error: unknown) => setError(messageOf(error)));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const current = options[active];
    if (isComposing(event) || !current) return;
    if (event.key === "ArrowDown") setMoved((active + 1) % options.length);
    else if (event.key === "ArrowUp") setMoved((active + options.length - 1) % options.length);
    else if (event.key === "Enter") choose(current);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog title={text.start} onClose={onClose}>
      <div className="dialog-body recipients">
        <Field
          label={text.to}
          placeholder={text.toPlaceholder}
          role="combobox"
          aria-expanded={options.length > 0}
          aria-controls={id}
          aria-activedescendant={options.length > 0 ? `${id}-${active}` : undefined}
          value={query}
          onChange={(value) => {
            setQuery(value);
            setMoved(0);
          }}
          onKeyDown={onKeyDown}
          data-autofocus
        />
        <ul id={id} role="listbox" aria-label={text.to} hidden={options.length === 0}>
          {options.map((option, index) => (
            <li
              key={option.id}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              onPointerMove={() => setMoved(index)}
              onClick={() => choose(option)}
            >
              <AnyAvatar of={option} />
              <span className="truncate">{option.name}</span>
              <small className="truncate">{isAgent(option) && <AgentNote agent={option} />}</small>
            </li>
          ))}
        </ul>
        {matches.length > SHOWN && <small>{text.more(matches.length - SHOWN)}</small>}
        {options.length === 0 && (
          <p className="muted">{everyone.length > 0 ? text.noMatch : text.nobody}</p>
        )}
      </div>
      {error && (
        <p className="form-error" role="alert">
          {error}
        </p>
      )}
    </Dialog>
  );
}
