import { type CSSProperties, type ReactNode, useId, useRef, useState } from "react";

interface PopoverProps {
  label: string;
  className: string;
  trigger: ReactNode;
  children: ReactNode;
}

const GAP = 6;

/** A button with a panel, which opens towards the middle of the window. */
export function Popover({ label, className, trigger, children }: PopoverProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [style, setStyle] = useState<CSSProperties>();
  const place = (): void => {
    if (!button.current) return;
    const { top, bottom, left, right } = button.current.getBoundingClientRect();
    setStyle({
      ...(top < innerHeight / 2 ? { top: bottom + GAP } : { bottom: innerHeight - top + GAP }),
      ...(left < innerWidth / 2 ? { left } : { right: innerWidth - right }),
    });
  };
  return (
    <>
      <button
        ref={button}
        type="button"
        className={className}
        title={label}
        popoverTarget={id}
        onClick={place}
      >
        <span className="visually-hidden">{label}</span>
        {trigger}
      </button>
      <div id={id} className="popover" popover="auto" role="group" aria-label={label} style={style}>
        {children}
      </div>
    </>
  );
}
