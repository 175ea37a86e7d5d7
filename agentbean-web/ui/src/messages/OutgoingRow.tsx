import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "../auth/session";
import { Button } from "../kit/Button";
import { useKitText } from "../kit/text";
import { useConnection } from "../state/sync";
import { appendToDraft } from "./drafts";
import { MessageBody } from "./MessageRow";
import { deliver, type Outgoing, settleOutgoing } from "./outbox";
import { RowFrame } from "./RowFrame";
import { useMessageText } from "./text";

export function OutgoingRow(props: { outgoing: Outgoing; continues: boolean }): ReactNode {
  const { outgoing, continues } = props;
  const text = useMessageText();
  const kitText = useKitText();
  const { name } = useMe();
  const { lost } = useConnection();
  const discard = (): void => settleOutgoing(outgoing.clientMessageId);
  const edit = (): void => {
    appendToDraft(outgoing, outgoing.body);
    discard();
  };
  return (
    <RowFrame name={name} at={outgoing.createdAt} continues={continues} state="sending">
      <MessageBody body={outgoing.body} />
      {lost && !outgoing.error && <div className="hint">{text.sending}</div>}
      {outgoing.error && (
        <div className="hint hint-danger" role="alert">
          <CircleAlert />
          <span>
            {text.notSent} {outgoing.error}
          </span>
          <Button small onClick={() => deliver(outgoing)}>
            {kitText.retry}
          </Button>
          <Button small onClick={edit}>
            {text.edit}
          </Button>
          <Button small onClick={discard}>
            {text.discard}
          </Button>
        </div>
      )}
    </RowFrame>
  );
}
