import { create } from "zustand";
import { messageOf } from "../api/errors";
import { call } from "../api/hub";
import { randomKey } from "../api/keys";
import { useTeam } from "../state/store";
import { reduceConversations, type Place } from "./conversations";

/** A message that is shown before the hub has saved it. */
export interface Outgoing extends Place {
  clientMessageId: string;
  body: string;
  createdAt: number;
  /** Why the hub refused it. */
  error?: string;
}

export const useOutbox = create<{ outgoing: Outgoing[] }>(() => ({ outgoing: [] }));

/** Sends go one at a time, since the hub may handle simultaneous calls in any order. */
let queue = Promise.resolve();

function setError(id: string, error: string | undefined): void {
  useOutbox.setState(({ outgoing }) => ({
    outgoing: outgoing.map((item) => (item.clientMessageId === id ? { ...item, error } : item)),
  }));
}

export function settleOutgoing(id: string | null | undefined): void {
  useOutbox.setState(({ outgoing }) => ({
    outgoing: outgoing.filter((item) => item.clientMessageId !== id),
  }));
}

export function deliver({ channelId, threadId, body, clientMessageId }: Outgoing): void {
  setError(clientMessageId, undefined);
  queue = queue.then(async () => {
    try {
      const message = await call("message:send", { channelId, threadId, body, clientMessageId });
      useTeam.setState(({ conversations }) => ({
        conversations: reduceConversations(conversations, { kind: "message_created", message }),
      }));
      settleOutgoing(clientMessageId);
    } catch (error) {
      setError(clientMessageId, messageOf(error));
    }
  });
}

export function send(place: Place, body: string): void {
  const item = { ...place, body, clientMessageId: randomKey(), createdAt: Date.now() };
  useOutbox.setState(({ outgoing }) => ({ outgoing: [...outgoing, item] }));
  deliver(item);
}

/** Asks before the page closes on a message that the hub does not have. */
export function guardOutbox(event: BeforeUnloadEvent): void {
  if (useOutbox.getState().outgoing.length > 0) event.preventDefault();
}
