import type { Place } from "../messages/conversations";

/** A place's page, relative to the team. */
export function placePath({ channelId, threadId }: Place): string {
  return `/channels/${channelId}${threadId ? `/${threadId}` : ""}`;
}
