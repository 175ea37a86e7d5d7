import { Check, ChevronDown } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { AgentAvatar } from "../agents/AgentAvatar";
import { statusKey, useAgentText } from "../agents/text";
import { call } from "../api/hub";
import type { AccessLevel, Agent } from "../api/types";
import { Confirm } from "../kit/Confirm";
import { Popover } from "../kit/Popover";
import { reportError } from "../kit/toasts";
import { useTeam } from "../state/store";
import { useIdentityText } from "./identityText";
import { PairButton } from "./PairDialog";
import { usePairings } from "./pairings";
import { Rows, Section } from "./Section";
import { useMayManage } from "./status";
import { useGatewayText } from "./text";

const LEVELS: AccessLevel[] = ["chat_only", "ask_before_read", "trusted_read"];

export function PairedAgents(): ReactNode {
  const text = useGatewayText();
  const agentText = useAgentText();
  const identityText = useIdentityText();
  const mayManage = useMayManage();
  const paired = useTeam((team) => team.agents).filter(({ level }) => level);
  const pairings = usePairings().value;
  return (
    <Section title={text.agents} hint={text.agentsHint} actions={mayManage && <PairButton />}>
      <Rows
        list={{ value: paired }}
        empty={
          <p>
            {text.noAgents} <code>agentbean pair claude-code</code>
          </p>
        }
      >
        {(agent) => {
          const level = agent.level ?? "chat_only";
          const [levelName, meaning] = agentText.levels[level];
          const [status, reason] = agentText.statuses[statusKey(agent)];
          const revoked = pairings?.some((one) => one.agentId === agent.id && one.revoked);
          return (
            <li key={agent.id}>
              <AgentAvatar agent={agent} />
              <div className="row-text">
                <div className="row-title">
                  <strong>{agent.name}</strong>
                  {!revoked && <small title={reason}>{status}</small>}
                </div>
                <small>{revoked ? identityText.revokedHint : meaning}</small>
              </div>
              {mayManage && !revoked ? (
                <LevelMenu agent={agent} level={level} />
              ) : (
                <span className="tag">{revoked ? identityText.revoked : levelName}</span>
              )}
            </li>
          );
        }}
      </Rows>
    </Section>
  );
}

/** Buttons, since the arrow keys of a select would set each level on their way. */
function LevelMenu({ agent, level }: { agent: Agent; level: AccessLevel }): ReactNode {
  const text = useGatewayText();
  const { levels } = useAgentText();
  const [asking, setAsking] = useState(false);
  const set = (level: AccessLevel): Promise<unknown> =>
    call("access:set-level", { agentId: agent.id, level });
  const choose = ({ currentTarget }: MouseEvent, chosen: AccessLevel): void => {
    currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
    if (chosen === level) return;
    if (chosen === "trusted_read") setAsking(true);
    else set(chosen).catch(reportError);
  };
  return (
    <>
      <Popover
        label={text.levelOf(agent.name)}
        className={`button button-plain button-small level-${level}`}
        trigger={
          <>
            {levels[level][0]}
            <ChevronDown />
          </>
        }
      >
        <div className="levels">
          {LEVELS.map((option) => (
            <button
              key={option}
              type="button"
              aria-pressed={option === level}
              onClick={(event) => choose(event, option)}
            >
              <Check />
              <span>
                {levels[option][0]}
                <small>
                  {levels[option][1]}
                  {option === "chat_only" && option !== level && text.endsGrants}
                </small>
              </span>
            </button>
          ))}
        </div>
      </Popover>
      {asking && (
        <Confirm
          title={text.trustTitle(agent.name)}
          action={text.trustAction}
          onConfirm={() => set("trusted_read")}
          onClose={() => setAsking(false)}
        >
          {text.trustHint}
        </Confirm>
      )}
    </>
  );
}
