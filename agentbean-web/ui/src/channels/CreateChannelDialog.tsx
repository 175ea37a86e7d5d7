import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import { call } from "../api/hub";
import { NAME_CHARS } from "../api/limits";
import { setDrawer } from "../app/drawer";
import { useMe } from "../auth/session";
import { Dialog, DialogForm } from "../kit/Dialog";
import { Choice, Field } from "../kit/Field";
import { applyEvent } from "../state/store";
import { placePath } from "./paths";
import { useChannelText } from "./text";

export function CreateChannelDialog({ onClose }: { onClose: () => void }): ReactNode {
  const text = useChannelText();
  const { teamId } = useMe();
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [isPrivate, setPrivate] = useState(false);
  const create = async (): Promise<void> => {
    const channel = await call("channel:create", { teamId, name, private: isPrivate });
    // The answer may come before the event, and the page needs the channel.
    applyEvent({ kind: "channel_updated", channel });
    // Closed first, the dialog leaves the focus to the new channel's composer.
    flushSync(onClose);
    setDrawer(false);
    navigate(placePath({ channelId: channel.id }));
  };
  return (
    <Dialog title={text.create} onClose={onClose}>
      <DialogForm submitLabel={text.submit} onSubmit={create} onClose={onClose}>
        <Field
          label={text.name}
          hint={text.nameHint}
          value={name}
          onChange={setName}
          maxLength={NAME_CHARS}
          required
          data-autofocus
        />
        <Choice
          type="checkbox"
          label={text.private}
          hint={text.privateHint}
          checked={isPrivate}
          onChange={({ target }) => setPrivate(target.checked)}
        />
      </DialogForm>
    </Dialog>
  );
}
