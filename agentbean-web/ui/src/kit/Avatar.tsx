import type { CSSProperties, ReactNode } from "react";

const HUES = [35, 75, 150, 195, 245, 285, 330];

interface AvatarProps {
  name: string;
  /** Agents are square, people round. */
  agent?: boolean;
  small?: boolean;
  children?: ReactNode;
}

export function Avatar({ name, agent, small, children }: AvatarProps): ReactNode {
  const letters = Array.from(name);
  const hash = letters.reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
  return (
    <span
      className={`avatar${agent ? " avatar-agent" : ""}${small ? " avatar-small" : ""}`}
      style={{ "--hue": HUES[hash % HUES.length] } as CSSProperties}
      data-letter={letters[0]?.toUpperCase()}
      aria-hidden
    >
      {children}
    </span>
  );
}
