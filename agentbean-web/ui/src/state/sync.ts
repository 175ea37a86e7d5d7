import { create } from "zustand";
import { listAll, socket } from "../api/hub";
import type { Identity, TeamId } from "../api/types";
import { watchGateway } from "../gateway/status";
import { reportError } from "../kit/toasts";
import { announceEvent } from "../messages/announcements";
import { settleOutgoing } from "../messages/outbox";
import { receiveProgress, resumeTraces } from "../runs/traces";
import { refreshAll, refreshFor } from "./changes";
import { applyEvent, forgetFetched, load } from "./store";

export const useConnection = create(() => ({ lost: false }));

function loadLists(teamId: TeamId): Promise<void> {
  return load(
    () =>
      Promise.all([
        listAll("member:list", { teamId }),
        listAll("channel:list", { teamId }),
        listAll("agent:list", { teamId }),
        listAll("device:list", { teamId }),
        listAll("dispatch:list", { teamId }),
        listAll("approval:list", { teamId }),
      ]),
    (_, [members, channels, agents, devices, dispatches, approvals]) => ({
      loaded: true,
      members,
      channels,
      agents,
      devices,
      dispatches,
      approvals,
    }),
  );
}

/** Keeps the store equal to the hub's state for as long as the session lasts. */
export function startSync(me: Identity, signedOut: () => void): void {
  socket.open(me, {
    signedOut,
    connected(fresh) {
      useConnection.setState({ lost: false });
      resumeTraces();
      refreshAll();
      if (!fresh) return;
      forgetFetched();
      loadLists(me.teamId).catch(reportError);
    },
    disconnected: () => useConnection.setState({ lost: true }),
    event(event) {
      applyEvent(event);
      refreshFor(event);
      announceEvent(event, me.userId);
      if (event.kind === "message_created" && event.message.userId === me.userId) {
        settleOutgoing(event.message.clientMessageId);
      }
    },
    progress: receiveProgress,
  });
  watchGateway(me.teamId);
}
