import type { ReactNode } from "react";
import type { Approval, Dispatch, Message, UserId } from "../api/types";
import type { Conversation } from "./conversations";
import type { Outgoing } from "./outbox";

/** One item of a timeline. A live run and its answer have the same key. */
export type Row = { key: string; day?: number } & (
  | { kind: "intro"; content: ReactNode }
  | { kind: "message"; message: Message; continues: boolean }
  | { kind: "outgoing"; outgoing: Outgoing; continues: boolean }
  | { kind: "live"; dispatch: Dispatch }
  | { kind: "access"; approval: Approval }
);

/** A person's messages within this time share one heading. */
const GROUP_MS = 5 * 60_000;

interface Written {
  userId?: UserId | null;
  createdAt: number;
}

function startOfDay(at: number): number {
  return new Date(at).setHours(0, 0, 0, 0);
}

function placing(item: Written, previous?: Written): { day?: number; continues: boolean } {
  const day = startOfDay(item.createdAt);
  if (!previous || day !== startOfDay(previous.createdAt)) return { day, continues: false };
  const sameWriter = Boolean(item.userId) && item.userId === previous.userId;
  return { continues: sameWriter && item.createdAt - previous.createdAt < GROUP_MS };
}

/** The rows of saved messages, but for the interrupted answer of a run that is live again. */
export function savedRows({ messages: all, older, root }: Conversation, live: Dispatch[]): Row[] {
  const messages = all.filter(({ id }) => !live.some(({ answerId }) => answerId === id));
  const rows = messages.map((message, index): Row => {
    const previous = messages[index - 1] ?? (root && { createdAt: root.createdAt });
    const key = message.run?.dispatchId ?? message.id;
    return { kind: "message", key, message, ...placing(message, previous) };
  });
  // How a row looks depends on the one before. Holding the first back until that one is known
  // keeps rows from changing height as pages load above them.
  return older && rows.length > 1 ? rows.slice(1) : rows;
}

/** The rows after the saved ones, in the order in which they will be saved. */
export function unsavedRows(
  last: Message | undefined,
  outgoing: Outgoing[],
  live: Dispatch[],
  userId: UserId,
): Row[] {
  const written = [last, ...outgoing.map(({ createdAt }) => ({ userId, createdAt }))];
  const sending = outgoing.map((item, index): Row => ({
    kind: "outgoing",
    key: item.clientMessageId,
    outgoing: item,
    ...placing({ userId, createdAt: item.createdAt }, written[index]),
  }));
  const queuedLast = live.toSorted(
    (a, b) => Number(a.status === "queued") - Number(b.status === "queued"),
  );
  const runs = queuedLast.map((dispatch): Row => ({ kind: "live", key: dispatch.id, dispatch }));
  return [...sending, ...runs];
}
