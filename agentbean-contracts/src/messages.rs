//! Messages and the mentions in them.

use crate::{
    AgentId, ChainId, ChannelId, DispatchId, DispatchStatus, Failure, MessageId, Paging, Timestamp,
    UserId, wire::apply,
};

words! {
    /// Who wrote a message.
    pub enum SenderKind {
        /// A person.
        Human = "human",
        /// An agent.
        Agent = "agent",
        /// The hub: a notice, or a run that ended without any output.
        System = "system",
    }
}

/// A message in a channel or one of its threads.
#[apply(record)]
pub struct Message {
    /// The message.
    pub id: MessageId,
    /// Its channel.
    pub channel_id: ChannelId,
    /// Its place in the team's order. Sort by this, not by time.
    pub seq: u64,
    /// The root of its thread, if it is a reply.
    pub thread_id: Option<MessageId>,
    /// Who wrote it.
    pub sender_kind: SenderKind,
    /// The person, if one wrote it.
    pub user_id: Option<UserId>,
    /// The agent that wrote it, or that a system message is about.
    pub agent_id: Option<AgentId>,
    /// That person's or agent's name at the time.
    pub sender_name: String,
    /// Markdown.
    pub body: String,
    /// Each distinct name that it mentions, and what came of that.
    pub mentions: Vec<Mention>,
    /// The id that the sender's client gave it.
    pub client_message_id: Option<String>,
    /// Replies in its thread, if it is a root.
    pub reply_count: u32,
    /// How the run ended, if this message is a run's answer.
    pub run: Option<RunSummary>,
    /// What happened, if this message is a notice. The body says the same in English.
    pub notice: Option<Notice>,
    /// When it was saved.
    pub created_at: Timestamp,
}

words! {
    /// What came of a mention.
    pub enum MentionOutcome {
        /// The agent was given the message.
        Dispatched = "dispatched",
        /// A person was mentioned, or a paired agent, which finds the message when it next looks.
        Notified = "notified",
        /// Nobody has this name.
        Unknown = "unknown",
        /// The agent is not in this channel. `channel:add-agent` adds it.
        NotMember = "not_member",
        /// The agent's owner does not let this person invoke it.
        NotAllowed = "not_allowed",
        /// The loop breaker holds the request until a person lets the chain go on.
        Held = "held",
        /// Nothing follows: an agent named itself or a paired agent, or its answer is incomplete.
        Ignored = "ignored",
    }
}

/// A name that a message mentions.
#[apply(record)]
pub struct Mention {
    /// The mention as it was first typed, with its `@`.
    pub text: String,
    /// The person it names.
    pub user_id: Option<UserId>,
    /// The agent it names.
    pub agent_id: Option<AgentId>,
    /// What came of it.
    pub outcome: MentionOutcome,
}

/// How the run behind an answer ended.
#[apply(record)]
pub struct RunSummary {
    /// The dispatch. `dispatch:trace` has its steps.
    pub dispatch_id: DispatchId,
    /// Its final status.
    pub status: DispatchStatus,
    /// Why it did not succeed.
    pub failure: Option<Failure>,
    /// How many tools it called.
    pub tool_calls: u32,
    /// Whether the answer is longer than a message. `dispatch:trace` has all of it.
    pub truncated: bool,
}

/// Something that the hub tells a conversation.
#[apply(tagged)]
pub enum Notice {
    /// The loop breaker stopped a chain of agents. `chain:continue` lets it go on.
    ChainStopped {
        /// The chain.
        chain_id: ChainId,
        /// Whether a person has since let it go on.
        continued: bool,
    },
    /// The agent's session could not be loaded, so a new one was given the recent history.
    SessionLost,
    /// A person gave the agent a fresh session.
    SessionReset,
}

/// Saves a message and dispatches the agents that it addresses.
#[apply(record)]
pub struct SendMessage {
    /// The channel.
    pub channel_id: ChannelId,
    /// Markdown, up to 256 KiB.
    pub body: String,
    /// Makes the call safe to repeat: in one channel, a sender's id gives one message.
    pub client_message_id: Option<String>,
    /// Any message of the thread to reply in.
    pub thread_id: Option<MessageId>,
}

impl SendMessage {
    /// A root message without a client id.
    pub fn new(channel_id: ChannelId, body: impl Into<String>) -> Self {
        Self { channel_id, body: body.into(), client_message_id: None, thread_id: None }
    }
}

/// A saved message and the work that it started.
#[apply(record)]
pub struct SentMessage {
    /// The message.
    #[serde(flatten)]
    pub message: Message,
    /// One dispatch for each agent that was given it.
    pub dispatch_ids: Vec<DispatchId>,
}

/// Gets one message.
#[apply(record)]
pub struct GetMessage {
    /// The message.
    pub message_id: MessageId,
}

/// Lists a channel's messages, newest first.
#[apply(record)]
pub struct ChannelHistory {
    /// The channel.
    pub channel_id: ChannelId,
    /// List only the replies to this root.
    pub thread_id: Option<MessageId>,
    /// Leave replies out.
    #[serde(default)]
    pub roots_only: bool,
    /// List oldest first, so that a cursor moves towards the present.
    #[serde(default)]
    pub oldest_first: bool,
    /// The page. A message's `seq` is also a cursor, which starts the page next to that message.
    #[serde(flatten)]
    pub paging: Paging,
}

impl ChannelHistory {
    /// The newest page of all of a channel's messages.
    pub fn new(channel_id: ChannelId) -> Self {
        let paging = Paging::default();
        Self { channel_id, thread_id: None, roots_only: false, oldest_first: false, paging }
    }
}
