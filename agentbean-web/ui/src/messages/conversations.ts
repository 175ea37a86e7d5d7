import type { ChannelId, Event, Message, MessageId } from "../api/types";

/** Where messages are written: a channel's root, or one of its threads. */
export interface Place {
  channelId: ChannelId;
  threadId?: MessageId | null;
}

/** The newest messages of a place, with no gaps. */
export interface Conversation {
  /** By `seq`. */
  messages: Message[];
  /** The cursor of the page before them. Null at the beginning. */
  older: string | null;
  /** A thread's root. */
  root?: Message;
}

/** By `placeKey`, for the places that have been opened. */
export type Conversations = Partial<Record<string, Conversation>>;

export function placeKey({ channelId, threadId }: Place): string {
  return threadId ?? channelId;
}

/** Adds the messages that are not there yet. Those that are may have been updated since. */
export function withMessages(messages: Message[], added: Message[]): Message[] {
  const fresh = added.filter(
    ({ seq }) => messages.findLast((message) => message.seq <= seq)?.seq !== seq,
  );
  return fresh.length === 0 ? messages : [...messages, ...fresh].sort((a, b) => a.seq - b.seq);
}

/** Changes a message wherever it is shown: in its place, and at the head of its thread. */
function change(
  all: Conversations,
  key: string,
  id: MessageId,
  edit: (message: Message) => Message,
): Conversations {
  const next = { ...all };
  const home = all[key];
  const index = home?.messages.findLastIndex((message) => message.id === id) ?? -1;
  const message = home?.messages[index];
  if (message) next[key] = { ...home, messages: home.messages.with(index, edit(message)) };
  const thread = all[id];
  if (thread?.root) next[id] = { ...thread, root: edit(thread.root) };
  return next;
}

type MessageEvent = Extract<Event, { kind: `message_${string}` | "thread_updated" }>;

export function reduceConversations(all: Conversations, event: MessageEvent): Conversations {
  switch (event.kind) {
    case "message_created": {
      const key = placeKey(event.message);
      const home = all[key];
      if (!home) return all;
      return { ...all, [key]: { ...home, messages: withMessages(home.messages, [event.message]) } };
    }
    case "message_updated":
      return change(all, placeKey(event.message), event.message.id, () => event.message);
    case "thread_updated": {
      const { channelId, threadId, replyCount } = event;
      return change(all, channelId, threadId, (root) => ({ ...root, replyCount }));
    }
  }
}
