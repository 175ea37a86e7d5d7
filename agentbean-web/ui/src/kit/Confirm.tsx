import type { ReactNode } from "react";
import { Dialog, DialogForm } from "./Dialog";

interface ConfirmProps {
  title: string;
  action: string;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  /** What will follow. */
  children: ReactNode;
}

/** Asks before something that is hard to take back. */
export function Confirm({ title, action, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <DialogForm danger submitLabel={action} onSubmit={onConfirm} onClose={onClose}>
        <p className="muted">{children}</p>
      </DialogForm>
    </Dialog>
  );
}
