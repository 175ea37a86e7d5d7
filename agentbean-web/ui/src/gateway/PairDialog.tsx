import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import { NAME_CHARS } from "../api/limits";
import type { PairingSecret } from "../api/types";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { CommandLine } from "../kit/Copy";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Field } from "../kit/Field";
import { type Host, HostPicker } from "./HostPicker";
import { useIdentityText } from "./identityText";
import { SecretDialog } from "./SecretDialog";

export function PairButton(): ReactNode {
  const text = useIdentityText();
  const { teamId } = useMe();
  const [naming, setNaming] = useState(false);
  const [secret, setSecret] = useState<PairingSecret>();
  const pair = async (name: string): Promise<void> => {
    const made = await call("pairing:create", { teamId, name });
    setNaming(false);
    setSecret(made);
  };
  return (
    <>
      <Button small icon={Plus} onClick={() => setNaming(true)}>
        {text.pair}
      </Button>
      {naming && <PairDialog onPair={pair} onClose={() => setNaming(false)} />}
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </>
  );
}

interface PairDialogProps {
  onPair: (name: string) => Promise<void>;
  onClose: () => void;
}

function PairDialog({ onPair, onClose }: PairDialogProps): ReactNode {
  const text = useIdentityText();
  const [name, setName] = useState("");
  const [host, setHost] = useState<Host>("claude-code");
  return (
    <Dialog title={text.pair} onClose={onClose}>
      <DialogForm submitLabel={text.pairAction} onSubmit={() => onPair(name)} onClose={onClose}>
        <div className="way">
          <h3>{text.local}</h3>
          <small>{text.localHint}</small>
          <HostPicker host={host} onChange={setHost} />
          <CommandLine command={`agentbean pair ${host}`} />
        </div>
        <hr />
        <div className="way">
          <h3>{text.anywhere}</h3>
          <small>{text.anywhereHint}</small>
          <Field
            label={text.name}
            value={name}
            onChange={setName}
            maxLength={NAME_CHARS}
            required
            data-autofocus
          />
        </div>
      </DialogForm>
    </Dialog>
  );
}
