import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { reportError } from "./toasts";

export interface ButtonProps extends Omit<ComponentProps<"button">, "onClick"> {
  look?: "plain" | "primary" | "danger" | "quiet" | "icon";
  small?: boolean;
  icon?: LucideIcon;
  /** While a promise that this returns is pending, further presses are ignored. */
  onClick?: () => unknown;
}

export function Button(props: ButtonProps): ReactNode {
  const { look = "plain", small, icon: Icon, onClick, children, ...rest } = props;
  const [busy, setBusy] = useState(false);
  const press = (): void => {
    if (busy) return;
    const work = onClick?.();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    work.catch(reportError).finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      className={`button button-${look}${small ? " button-small" : ""}`}
      aria-busy={busy || undefined}
      onClick={press}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton(props: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  const { label, ...rest } = props;
  return <Button look="icon" aria-label={label} title={label} {...rest} />;
}
