import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import { isAgent } from "../agents/kinds";
import { call } from "../api/hub";
import type { Agent, Member } from "../api/types";
import { setDrawer } from "../app/drawer";
import { useMe } from "../auth/session";
import { placePath } from "../channels/paths";
import { applyEvent } from "../state/store";

/** Goes from a dialog to the direct conversation with someone, starting it if need be. */
export function useOpenDirect(closeDialog: () => void): (other: Agent | Member) => Promise<void> {
  const { teamId } = useMe();
  const [, navigate] = useLocation();
  return async (other) => {
    const end = isAgent(other) ? { agentId: other.id } : { userId: other.id };
    const channel = await call("dm:open", { teamId, ...end });
    // The answer may come before the event, and the page needs the channel.
    applyEvent({ kind: "channel_updated", channel });
    // Closed first, the dialog leaves the focus to the composer.
    flushSync(closeDialog);
    setDrawer(false);
    navigate(placePath({ channelId: channel.id }));
  };
}
