import { Ban, Check, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { call } from "../api/hub";
import type { AuditEvent } from "../api/types";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { Choice } from "../kit/Field";
import { revealName } from "../kit/reveal";
import { UntrustedPath, UntrustedText } from "../kit/Untrusted";
import type { Freshness } from "../state/useLive";
import { useAuditText } from "./auditText";
import { Pager, usePaged } from "./paging";
import { Rows, Section, Time } from "./Section";

/** Reads are recorded with no event. */
const FRESH: Freshness = {
  topics: ["status", "projects", "pairings", "grants", "messages", "requests"],
  pollMs: 4_000,
};

const TYPING_MS = 200;

/** A value, once it has stopped changing. */
function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function AuditLog(): ReactNode {
  const text = useAuditText();
  const { teamId } = useMe();
  const [typed, setTyped] = useState("");
  const [refusedOnly, setRefusedOnly] = useState(false);
  const query = useSettled(typed.trim());
  const list = usePaged(FRESH, `${refusedOnly} ${query}`, (paging) =>
    call("audit:list", { teamId, query: query || null, refusedOnly, ...paging }),
  );
  const empty = list.older ? (
    <>
      <p>{text.noneSoFar}</p>
      <Button small onClick={list.older}>
        {text.searchOlder}
      </Button>
    </>
  ) : query || refusedOnly ? (
    list.newer ? (
      text.noMore
    ) : (
      text.noMatch
    )
  ) : (
    text.none
  );
  return (
    <Section title={text.title} hint={text.hint}>
      <div className="filters" role="search">
        <label className="search">
          <Search />
          <input
            type="search"
            aria-label={text.search}
            placeholder={text.searchHint}
            spellCheck={false}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </label>
        <Choice
          type="checkbox"
          label={text.refusedOnly}
          checked={refusedOnly}
          onChange={({ target }) => setRefusedOnly(target.checked)}
        />
      </div>
      <Rows list={list} empty={empty}>
        {(event) => <Entry key={event.id} event={event} />}
      </Rows>
      <Pager list={list} />
    </Section>
  );
}

function Entry({ event }: { event: AuditEvent }): ReactNode {
  const text = useAuditText();
  const Icon = event.allowed ? Check : Ban;
  return (
    <li className="audit" data-allowed={event.allowed}>
      <Icon role="img" aria-label={event.allowed ? text.allowed : text.refused} />
      <strong className="truncate" title={event.actorName}>
        {event.actorName}
      </strong>
      <div className="audit-action">
        {text.actions[event.action]}
        <small>{event.action}</small>
      </div>
      <div className="row-text">
        <div className="audit-target">
          {event.project && <span className="tag">{revealName(event.project)}</span>}
          {event.target && (
            <div>
              <UntrustedPath path={event.target} />
            </div>
          )}
          {event.reason && <span className="tag tag-danger">{event.reason}</span>}
        </div>
        <small>
          <UntrustedText text={event.detail.replace(/\s+/g, " ")} />
        </small>
      </div>
      <Time at={event.at} exact />
    </li>
  );
}
