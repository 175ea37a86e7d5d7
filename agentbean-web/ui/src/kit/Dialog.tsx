import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { messageOf } from "../api/errors";
import { Button, IconButton } from "./Button";
import { useKitText } from "./text";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal that is open while it is mounted. Focus starts on `data-autofocus`, or its button. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const text = useKitText();
  const titleId = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const first = dialog?.querySelector<HTMLElement>("[data-autofocus]");
    (first?.querySelector("button") ?? first)?.focus();
    // Closing returns the focus to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className="dialog"
      aria-labelledby={titleId}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
    >
      <div className="dialog-head">
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label={text.close} onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}

interface DialogFormProps {
  submitLabel: string;
  danger?: boolean;
  /** The dialog closes when this succeeds, and shows the error when it fails. */
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function DialogForm(props: DialogFormProps): ReactNode {
  const text = useKitText();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  return (
    <form
      className="dialog-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (busy) return;
        setBusy(true);
        props.onSubmit().then(props.onClose, (error: unknown) => {
          setError(messageOf(error));
          setBusy(false);
        });
      }}
    >
      <div className="dialog-body">{props.children}</div>
      {error && (
        <p className="form-error" role="alert">
          {error}
        </p>
      )}
      <div className="dialog-actions">
        <Button onClick={props.onClose}>{text.cancel}</Button>
        <Button type="submit" look={props.danger ? "danger" : "primary"} aria-busy={busy}>
          {props.submitLabel}
        </Button>
      </div>
    </form>
  );
}
