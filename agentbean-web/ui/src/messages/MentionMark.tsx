import { type ReactNode, useMemo } from "react";
import type { Mention } from "../api/types";
import { useMe } from "../auth/session";
import type { Decorate } from "../markdown/Markdown";
import { useName } from "../state/names";
import { type Marked, mentionSplitter } from "./mentions";

function MentionMark({ typed, mention }: Marked): ReactNode {
  const { userId } = useMe();
  const name = useName(mention.agentId ?? mention.userId);
  if (mention.outcome === "unknown") return typed;
  return (
    <span className="mention" data-me={mention.userId === userId}>
      {name ? `@${name}` : typed}
    </span>
  );
}

export function useMentionMarks(mentions: Mention[] | undefined): Decorate | undefined {
  return useMemo(() => {
    if (!mentions?.length) return undefined;
    const split = mentionSplitter(mentions);
    return (prose) =>
      split(prose).map((part, key) =>
        typeof part === "string" ? part : <MentionMark key={key} {...part} />,
      );
  }, [mentions]);
}
