import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import type { Grant } from "../api/types";
import { useMe } from "../auth/session";
import { Avatar } from "../kit/Avatar";
import { Button } from "../kit/Button";
import { Clock } from "../kit/Clock";
import { Choice } from "../kit/Field";
import type { Freshness } from "../state/useLive";
import { Pager, usePaged } from "./paging";
import { focusSection, Rows, Section } from "./Section";
import { Target } from "./Target";
import { useGatewayText } from "./text";

/** A grant's time runs out by the hub's clock, and with no event. */
const FRESH: Freshness = { topics: ["grants"], pollMs: 5_000 };

export function Grants(): ReactNode {
  const text = useGatewayText();
  const { teamId } = useMe();
  const [activeOnly, setActiveOnly] = useState(true);
  const list = usePaged(FRESH, String(activeOnly), (paging) =>
    call("grant:list", { teamId, activeOnly, ...paging }),
  );
  return (
    <Section
      title={text.grants}
      hint={text.grantsHint}
      actions={
        <Choice
          type="checkbox"
          label={text.showEnded}
          checked={!activeOnly}
          onChange={({ target }) => setActiveOnly(!target.checked)}
        />
      }
    >
      <Rows list={list} empty={text.noGrants}>
        {(grant) => <GrantRow key={grant.id} grant={grant} />}
      </Rows>
      <Pager list={list} />
    </Section>
  );
}

function GrantRow({ grant }: { grant: Grant }): ReactNode {
  const text = useGatewayText();
  const revoke = (): Promise<unknown> => {
    focusSection();
    return call("grant:revoke", { grantId: grant.id });
  };
  return (
    <li>
      <Avatar name={grant.agentName} agent small />
      <div className="row-text">
        <Target of={grant} />
      </div>
      {grant.status === "active" ? (
        <div className="row-controls">
          {grant.once && <span className="tag">{text.oneUse}</span>}
          <small>
            {text.endsIn} <Clock until={grant.expiresAt} />
          </small>
          <Button small onClick={revoke}>
            {text.revoke}
          </Button>
        </div>
      ) : (
        <span className="tag">{text.grantStatuses[grant.status]}</span>
      )}
    </li>
  );
}
