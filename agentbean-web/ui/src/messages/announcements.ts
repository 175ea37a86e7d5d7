import { create } from "zustand";
import type { Event, UserId } from "../api/types";

const SPOKEN_CHARS = 300;

/** The last thing for a screen reader to say. The timeline cannot, as it redraws on scrolling. */
export const useAnnouncement = create(() => ({ channelId: "", text: "" }));

export function announceEvent(event: Event, me: UserId): void {
  if (event.kind !== "message_created" || event.message.userId === me) return;
  const { channelId, senderName, body } = event.message;
  useAnnouncement.setState({ channelId, text: `${senderName}: ${body.slice(0, SPOKEN_CHARS)}` });
}
