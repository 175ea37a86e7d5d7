import { EyeOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PairingSecret } from "../api/types";
import { AddressHint } from "../devices/AddressHint";
import { Button } from "../kit/Button";
import { CommandLine } from "../kit/Copy";
import { Dialog } from "../kit/Dialog";
import { shellCommand } from "../kit/shell";
import { useKitText } from "../kit/text";
import { type Host, HostPicker } from "./HostPicker";
import { useIdentityText } from "./identityText";

/** The only showing of a secret, with the ways to use it. No command holds it, so no history does. */
export function SecretDialog(props: { secret: PairingSecret; onClose: () => void }): ReactNode {
  const { name, clientId, clientSecret } = props.secret;
  const text = useIdentityText();
  const kitText = useKitText();
  const [host, setHost] = useState<Host>("claude-code");
  const remote = ["--server-url", location.origin, "--client-id", clientId];
  return (
    <Dialog title={text.secretTitle(name)} onClose={props.onClose}>
      <div className="dialog-body secret">
        {/* One Enter too many then copies the secret, where it would close the dialog. */}
        <div className="way" data-autofocus>
          <p className="hint hint-warning">
            <EyeOff />
            <span>{text.shownOnce}</span>
          </p>
          <CommandLine command={clientSecret} label={text.copySecret} />
        </div>
        <div className="way">
          <h3>{text.byCommand}</h3>
          <small>{text.byCommandHint}</small>
          <HostPicker host={host} onChange={setHost} />
          <CommandLine command={shellCommand("agentbean", "pair", host, ...remote)} />
          <small>
            {text.localInstead} <code>agentbean pair {host}</code>
          </small>
        </div>
        <div className="way">
          <h3>{text.byHand}</h3>
          <small>{text.byHandHint}</small>
          <CommandLine command={`${location.origin}/mcp`} label={text.copyUrl} />
          <CommandLine command={`X-AgentBridge-Client-Id: ${clientId}`} label={text.copyHeader} />
          <CommandLine command={`Authorization: Bearer ${clientSecret}`} label={text.copyHeader} />
        </div>
        <AddressHint />
      </div>
      <div className="dialog-actions">
        <Button look="primary" onClick={props.onClose}>
          {kitText.done}
        </Button>
      </div>
    </Dialog>
  );
}
