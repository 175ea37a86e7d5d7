import type { CSSProperties, ReactNode } from "react";

interface AvatarProps {
  name: string;
  /** Agents are square, people round. */
  agent?: boolean;
  small?: boolean;
  children?: ReactNode;
}

export function Avatar({ name, agent, small, children }: AvatarProps): ReactNode {
  const letters = Array.from(name);
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 137) % 360, 0);
  // Many agents start with the same letter.
  const second = agent && /^[a-z]{2}/i.test(name) ? name.charAt(1) : "";
  return (
    <span
      className={`avatar${agent ? " avatar-agent" : ""}${small ? " avatar-small" : ""}`}
      style={{ "--hue": hue } as CSSProperties}
      data-letter={`${letters[0] ?? ""}${second}`.toUpperCase()}
      aria-hidden
    >
      {children}
    </span>
  );
}
