import { type ReactNode, useState } from "react";
import { call } from "../api/hub";
import { GRANT_MINUTES } from "../api/limits";
import type { ApprovalId } from "../api/types";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Field } from "../kit/Field";
import { useApprovalText } from "./text";

/** Approves a request to read for any number of minutes. */
export function DurationDialog(props: { approvalId: ApprovalId; onClose: () => void }): ReactNode {
  const { approvalId, onClose } = props;
  const text = useApprovalText();
  const [minutes, setMinutes] = useState("30");
  return (
    <Dialog title={text.timeTitle} onClose={onClose}>
      <DialogForm
        submitLabel={text.allow}
        onSubmit={() => call("access:approve", { approvalId, minutes: Number(minutes) })}
        onClose={onClose}
      >
        <Field
          label={text.minutes}
          hint={text.minutesHint}
          type="number"
          min={1}
          max={GRANT_MINUTES}
          value={minutes}
          onChange={setMinutes}
          onFocus={({ target }) => target.select()}
          required
          data-autofocus
        />
      </DialogForm>
    </Dialog>
  );
}
