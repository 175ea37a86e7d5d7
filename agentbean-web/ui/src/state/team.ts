import type {
  Agent,
  AgentId,
  Approval,
  Channel,
  ChannelId,
  Device,
  Dispatch,
  Event,
  Member,
} from "../api/types";
import { type Conversations, reduceConversations } from "../messages/conversations";

/** What this page knows of the team. Lists keep the hub's order. */
export interface TeamState {
  /** Whether the lists have been fetched. */
  loaded: boolean;
  members: Member[];
  channels: Channel[];
  agents: Agent[];
  devices: Device[];
  /** Those that have not ended. */
  dispatches: Dispatch[];
  /** Those that are open. */
  approvals: Approval[];
  /** The agents of each channel that has been opened. */
  channelAgents: Partial<Record<ChannelId, AgentId[]>>;
  conversations: Conversations;
}

export const emptyTeam: TeamState = {
  loaded: false,
  members: [],
  channels: [],
  agents: [],
  devices: [],
  dispatches: [],
  approvals: [],
  channelAgents: {},
  conversations: {},
};

export function byId<Item extends { id: string }>(
  items: Item[],
  id: string | null | undefined,
): Item | undefined {
  return items.find((item) => item.id === id);
}

function put<Item extends { id: string }>(items: Item[], item: Item): Item[] {
  const index = items.findIndex(({ id }) => id === item.id);
  return index < 0 ? [...items, item] : items.with(index, item);
}

function remove<Item extends { id: string }>(items: Item[], id: string | undefined): Item[] {
  return byId(items, id) ? items.filter((item) => item.id !== id) : items;
}

function hasEnded({ status }: Dispatch): boolean {
  return status !== "queued" && status !== "running" && status !== "waiting_approval";
}

/** The state after an event. Applying a run of events again gives the same state. */
export function reduce(state: TeamState, event: Event): TeamState {
  switch (event.kind) {
    case "message_created":
      return {
        ...state,
        conversations: reduceConversations(state.conversations, event),
        // The answer replaces its live run at once, ahead of the dispatch's own event.
        dispatches: remove(state.dispatches, event.message.run?.dispatchId),
      };
    case "message_updated":
    case "thread_updated":
      return { ...state, conversations: reduceConversations(state.conversations, event) };
    case "dispatch_updated": {
      const { dispatch } = event;
      const dispatches = hasEnded(dispatch)
        ? remove(state.dispatches, dispatch.id)
        : put(state.dispatches, dispatch);
      return { ...state, dispatches };
    }
    case "approval_updated": {
      const { approval } = event;
      const approvals =
        approval.status === "open"
          ? put(state.approvals, approval)
          : remove(state.approvals, approval.id);
      return { ...state, approvals };
    }
    case "channel_updated":
      return { ...state, channels: put(state.channels, event.channel) };
    case "channel_agent_added": {
      const known = state.channelAgents[event.channelId];
      if (!known || known.includes(event.agentId)) return state;
      const agentIds = [...known, event.agentId];
      return { ...state, channelAgents: { ...state.channelAgents, [event.channelId]: agentIds } };
    }
    case "agent_updated":
      return { ...state, agents: put(state.agents, event.agent) };
    case "agent_removed":
      return { ...state, agents: remove(state.agents, event.agentId) };
    case "member_updated":
      return { ...state, members: put(state.members, event.member) };
    case "device_updated":
      return { ...state, devices: put(state.devices, event.device) };
    default:
      return state;
  }
}
