//! The event log, and the frames of the WebSocket at `/api/v1/socket`.

use crate::{
    Ack, Agent, AgentId, Approval, Channel, ChannelId, CredentialId, Device, Dispatch, GatewayPart,
    Member, Message, MessageId, Progress, ReadOrder, TeamId, wire::apply,
};

/// Something that changed. An event carries the whole new value, so applying it twice is harmless.
#[apply(tagged)]
pub enum Event {
    /// A message was saved.
    MessageCreated {
        /// The message.
        message: Message,
    },
    /// A message changed: a late result completed it, or a notice was acted on.
    MessageUpdated {
        /// The message.
        message: Message,
    },
    /// A root message got a reply.
    ThreadUpdated {
        /// The root's channel.
        channel_id: ChannelId,
        /// The root.
        thread_id: MessageId,
        /// Its replies now.
        reply_count: u32,
    },
    /// A dispatch was created or changed.
    DispatchUpdated {
        /// The dispatch.
        dispatch: Dispatch,
    },
    /// An approval was opened or settled.
    ApprovalUpdated {
        /// The approval.
        approval: Approval,
    },
    /// A channel became visible to the reader.
    ChannelUpdated {
        /// The channel.
        channel: Channel,
    },
    /// An agent joined a channel.
    ChannelAgentAdded {
        /// The channel.
        channel_id: ChannelId,
        /// The agent.
        agent_id: AgentId,
    },
    /// An agent was created or changed.
    AgentUpdated {
        /// The agent.
        agent: Agent,
    },
    /// An agent was removed.
    AgentRemoved {
        /// The agent.
        agent_id: AgentId,
    },
    /// A person joined the team.
    MemberUpdated {
        /// The person.
        member: Member,
    },
    /// One of the reader's devices was registered or changed.
    DeviceUpdated {
        /// The device.
        device: Device,
    },
    /// One of the gateway's lists changed. Who may see what differs by reader, so fetch it again.
    GatewayChanged {
        /// Which.
        part: GatewayPart,
    },
    /// For the hub's own processes: a paired agent's wait has something to look at.
    AgentWoken,
    /// For a device: `device:sync` has something for it.
    DeviceWoken {
        /// Whether its agents changed, which `device:hello` returns.
        agents_changed: bool,
    },
    /// For the hub's own processes: a credential was revoked, so its sockets must close.
    CredentialRevoked {
        /// The credential.
        credential_id: CredentialId,
    },
}

/// Starts a team's events on this WebSocket, replacing any earlier subscription.
#[apply(record)]
pub struct Subscribe {
    /// The team.
    pub team_id: TeamId,
    /// The `seq` of the last event seen. Without it, events start from now.
    pub cursor: Option<u64>,
}

/// Where a subscription starts.
#[apply(record)]
pub struct Subscription {
    /// Every event after this one follows, once and in order.
    pub cursor: u64,
    /// Whether the log no longer reaches the given cursor, so that state must be fetched again.
    pub reset: bool,
}

/// What a client sends on the WebSocket: a call. Calls may be answered out of order.
#[apply(record)]
pub struct CallFrame<Input> {
    /// Any number, which the answer repeats.
    pub id: u64,
    /// The operation's name.
    pub operation: String,
    /// Its input.
    pub input: Input,
    /// Makes a write safe to repeat for 24 hours, like the `Idempotency-Key` header.
    pub idempotency_key: Option<String>,
}

/// What the hub sends on the WebSocket: an object with one key, which names the variant.
#[apply(record)]
#[expect(clippy::large_enum_variant, reason = "most frames are events")]
pub enum ServerFrame<Output> {
    /// The answer to a call.
    Answer {
        /// The call's id. Null if the frame was too malformed to have one.
        id: Option<u64>,
        /// The answer.
        ack: Ack<Output>,
    },
    /// An event of the subscribed team. Numbers rise, and skip events that the reader may not see.
    Event {
        /// Its place in the log: the cursor to resume from.
        seq: u64,
        /// What changed.
        event: Event,
    },
    /// Live steps of a run. These are not in the log and can be missed; `dispatch:trace` fills gaps.
    Progress(Progress),
    /// For a device: a read of a folder that it shares. One that is missed fails for its caller.
    Read(ReadOrder),
}
