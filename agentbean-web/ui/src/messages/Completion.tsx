import { type AriaAttributes, type ReactNode, useId, useState } from "react";
import { AnyAvatar } from "../agents/AgentAvatar";
import { AgentNote } from "../agents/AgentNote";
import { isAgent } from "../agents/kinds";
import type { Agent, ChannelId, Member } from "../api/types";
import { useTeam } from "../state/store";
import { matchNames, mentionQuery } from "./mentions";
import { useMessageText } from "./text";

const SHOWN = 8;

interface Completion {
  list: ReactNode;
  inputProps: AriaAttributes;
  /** Whether the key was the list's to handle. */
  handleKey: (key: string) => boolean;
}

/** Offers names for the mention that is being typed. */
export function useCompletion(
  channelId: ChannelId,
  beforeCaret: string,
  insert: (start: number, name: string) => void,
): Completion {
  const text = useMessageText();
  const id = useId();
  const agents = useTeam((team) => team.agents);
  const members = useTeam((team) => team.members);
  const here = useTeam((team) => team.channelAgents[channelId]);
  const [moved, setMoved] = useState({ at: "", index: 0 });
  const [closedAt, setClosedAt] = useState<string>();
  if (closedAt !== undefined && closedAt !== beforeCaret) setClosedAt(undefined);

  const isAway = ({ id }: Agent): boolean => here?.includes(id) === false;
  const query = closedAt === beforeCaret ? undefined : mentionQuery(beforeCaret);
  const everyone = [
    ...agents.filter((agent) => !isAway(agent)),
    ...members,
    ...agents.filter(isAway),
  ];
  const options = query ? matchNames<Agent | Member>(everyone, query.name).slice(0, SHOWN) : [];
  const active = moved.at === beforeCaret ? Math.min(moved.index, options.length - 1) : 0;
  const current = options[active];
  if (!query || !current) {
    return { list: null, inputProps: { "aria-autocomplete": "list" }, handleKey: () => false };
  }

  const choose = (name: string): void => {
    // A longer name may begin with this one, and must not keep the list open.
    setClosedAt(`${beforeCaret.slice(0, query.start)}@${name} `);
    insert(query.start, name);
  };
  const moveTo = (index: number): void =>
    setMoved({ at: beforeCaret, index: (index + options.length) % options.length });
  const handleKey = (key: string): boolean => {
    if (key === "ArrowDown") moveTo(active + 1);
    else if (key === "ArrowUp") moveTo(active - 1);
    else if (key === "Enter" || key === "Tab") choose(current.name);
    else if (key === "Escape") setClosedAt(beforeCaret);
    else return false;
    return true;
  };

  const list = (
    <ul id={id} className="completion" role="listbox" aria-label={text.people}>
      {options.map((option, index) => (
        <li
          key={option.id}
          id={`${id}-${index}`}
          role="option"
          aria-selected={index === active}
          onPointerMove={() => moveTo(index)}
          // The composer keeps the focus.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => choose(option.name)}
        >
          <AnyAvatar of={option} />
          <span className="truncate">{option.name}</span>
          {isAgent(option) && (
            <small className="truncate">
              {isAway(option) ? text.notInChannel : <AgentNote agent={option} />}
            </small>
          )}
        </li>
      ))}
    </ul>
  );
  const inputProps = {
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-activedescendant": `${id}-${active}`,
  } as const;
  return { list, inputProps, handleKey };
}
