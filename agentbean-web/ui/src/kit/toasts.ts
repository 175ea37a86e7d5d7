import { create } from "zustand";
import { messageOf } from "../api/errors";

const SHOWN_MS = 8_000;

export const useToasts = create<{ messages: string[] }>(() => ({ messages: [] }));

export function dismiss(message: string): void {
  useToasts.setState(({ messages }) => ({ messages: messages.filter((old) => old !== message) }));
}

/** Tells the user of a failure that has no place of its own on the page. */
export function reportError(error: unknown): void {
  const message = messageOf(error);
  useToasts.setState(({ messages }) => ({ messages: [...new Set([...messages, message])] }));
  setTimeout(() => dismiss(message), SHOWN_MS);
}
