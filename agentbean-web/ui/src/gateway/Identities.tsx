import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import type { Pairing, PairingSecret } from "../api/types";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { Confirm } from "../kit/Confirm";
import { useFormats } from "../preferences/language";
import { useIdentityText } from "./identityText";
import { PairButton } from "./PairDialog";
import { usePairings } from "./pairings";
import { SecretDialog } from "./SecretDialog";
import { Rows, Section } from "./Section";
import { useGatewayText } from "./text";

export function Identities(): ReactNode {
  const text = useIdentityText();
  const { tabs } = useGatewayText();
  // Kept here, so that a failed refresh of the list cannot take away a secret that is shown once.
  const [secret, setSecret] = useState<PairingSecret>();
  return (
    <Section title={tabs.identities} hint={text.hint} actions={<PairButton />}>
      <Rows list={usePairings()} empty={text.none}>
        {(pairing) => <Identity key={pairing.agentId} pairing={pairing} onSecret={setSecret} />}
      </Rows>
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </Section>
  );
}

interface IdentityProps {
  pairing: Pairing;
  onSecret: (secret: PairingSecret) => void;
}

function Identity({ pairing, onSecret }: IdentityProps): ReactNode {
  const { clientId, name, revoked, issuedAt, lastSeenAt } = pairing;
  const text = useIdentityText();
  const formats = useFormats();
  const { teamId } = useMe();
  const [asking, setAsking] = useState<"rotate" | "revoke">();
  const close = (): void => setAsking(undefined);
  const seen = lastSeenAt ? text.seen(formats.moment(lastSeenAt)) : text.neverSeen;
  return (
    <li>
      <KeyRound />
      <div className="row-text">
        <div className="row-title">
          <strong>{name}</strong>
          {revoked && <span className="tag tag-danger">{text.revoked}</span>}
          <small>{revoked ? seen : `${seen} · ${text.issued(formats.moment(issuedAt))}`}</small>
        </div>
        <code className="muted">{clientId}</code>
      </div>
      <div className="row-controls">
        {!revoked && (
          <Button small onClick={() => setAsking("rotate")}>
            {text.rotate}
          </Button>
        )}
        {/* One button for both, so that it keeps the focus. */}
        <Button
          small
          onClick={() =>
            revoked ? call("pairing:create", { teamId, name }).then(onSecret) : setAsking("revoke")
          }
        >
          {revoked ? text.pairAgain : text.revoke}
        </Button>
      </div>
      {asking === "rotate" && (
        <Confirm
          title={text.rotateTitle(name)}
          action={text.rotate}
          onConfirm={async () => {
            const secret = await call("pairing:rotate", { clientId });
            close();
            onSecret(secret);
          }}
          onClose={close}
        >
          {text.rotateHint}
        </Confirm>
      )}
      {asking === "revoke" && (
        <Confirm
          title={text.revokeTitle(name)}
          action={text.revoke}
          onConfirm={() => call("pairing:revoke", { clientId })}
          onClose={close}
        >
          {text.revokeHint}
        </Confirm>
      )}
    </li>
  );
}
