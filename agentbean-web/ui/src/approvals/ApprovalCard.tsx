import { Check, CheckCheck, ShieldAlert, X } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { call } from "../api/hub";
import type { Approval } from "../api/types";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { Clock } from "../kit/Clock";
import { commandOf } from "../runs/command";
import { reveal } from "../runs/reveal";
import { ToolDetails } from "../runs/ToolStep";
import { useTeam } from "../state/store";
import { useApprovalText } from "./text";

/** Agents order and word their options as they like, so each kind has its own place and icon. */
const ICONS = { allow_once: Check, allow_always: CheckCheck, reject_once: X, reject_always: X };
const ORDER = Object.keys(ICONS);

/** The next request often appears where the last was, and a double click must not answer it. */
const ARMING_MS = 400;

/** Nor may a double click answer a card that was already open, and moves under the pointer. */
function dropRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const text = useApprovalText();
  const { userId } = useMe();
  const members = useTeam((team) => team.members);
  const [answering, setAnswering] = useState(false);
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  const card = useRef<HTMLDivElement>(null);
  const { approverIds, toolCall } = approval;
  const repeatsCommand = toolCall.title === commandOf(toolCall);
  const options = approval.options.toSorted(
    (a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind),
  );
  const approvers = members.filter(({ id }) => approverIds.includes(id)).map(({ name }) => name);

  const reply = async (optionId: string): Promise<void> => {
    // The card is about to go, and the keyboard keeps its place.
    card.current?.closest("article")?.focus({ preventScroll: true });
    setAnswering(true);
    try {
      await call("approval:reply", { approvalId: approval.id, optionId });
    } catch (error) {
      setAnswering(false);
      throw error;
    }
  };

  return (
    <div ref={card} className="approval" role="group" aria-label={text.approval}>
      <div className="approval-head">
        <ShieldAlert />
        <strong>{repeatsCommand ? text.runCommand : reveal(toolCall.title)}</strong>
        <small title={text.expiryHint}>
          {text.expiresIn} <Clock until={approval.expiresAt} />
        </small>
      </div>
      <ToolDetails call={toolCall} />
      <div className="approval-options" onClickCapture={dropRepeatedClick}>
        {approverIds.includes(userId) ? (
          options.map(({ optionId, kind, name }, index) => (
            <Button
              key={optionId}
              look={kind === "allow_once" && index === 0 ? "primary" : "plain"}
              icon={ICONS[kind]}
              title={text.kinds[kind]}
              data-kind={kind}
              disabled={answering || !armed}
              onClick={() => reply(optionId)}
            >
              {name}
            </Button>
          ))
        ) : (
          <span className="muted">{text.onlyApprovers(approvers)}</span>
        )}
      </div>
    </div>
  );
}
