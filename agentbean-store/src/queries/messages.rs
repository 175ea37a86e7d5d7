//! Messages.

use agentbean_contracts::{AgentId, ChannelId, Message, MessageId, UserId};

use crate::{Result, Tx, column::ToColumn};

record!(Message in messages(id) {
    id, channel_id, seq, thread_id, sender_kind, user_id, agent_id, sender_name, mentions,
    client_message_id, reply_count, run, notice, created_at, body,
});

/// Which messages a history covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// All of a channel's.
    Channel(ChannelId),
    /// A channel's, without replies.
    Roots(ChannelId),
    /// The replies to this root.
    Thread(MessageId),
}

/// A page of messages to fetch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct History {
    /// Which messages.
    pub scope: Scope,
    /// Only those with a greater `seq`.
    pub after: u64,
    /// Only those with a smaller `seq`.
    pub before: u64,
    /// Whether to start from the oldest of them, not the newest.
    pub oldest_first: bool,
    /// The messages to return at most.
    pub limit: u32,
    /// Stop at the message that brings the bodies' size to this.
    pub bytes: usize,
}

impl Tx<'_> {
    /// A message.
    pub fn message(&mut self, id: MessageId) -> Result<Option<Message>> {
        self.one("WHERE id = $1", params![id])
    }

    /// The message that a person sent to a channel under this client id.
    pub fn message_sent_as(
        &mut self,
        channel: ChannelId,
        user: UserId,
        client_id: &str,
    ) -> Result<Option<Message>> {
        let filter = "WHERE channel_id = $1 AND user_id = $2 AND client_message_id = $3";
        self.one(filter, params![channel, user, client_id])
    }

    /// A page of messages. Its cost does not depend on how deep it lies.
    pub fn history(&mut self, page: History) -> Result<Vec<Message>> {
        macro_rules! ordered {
            ($scope:literal) => {
                if page.oldest_first {
                    concat!($scope, " AND seq > $2 AND seq < $3 ORDER BY seq LIMIT $4")
                } else {
                    concat!($scope, " AND seq > $2 AND seq < $3 ORDER BY seq DESC LIMIT $4")
                }
            };
        }
        let roots =
            "WHERE channel_id = $1 AND thread_id IS NULL AND seq > $2 AND seq < $3 UNION ALL";
        let (clauses, id): (&[_], &dyn ToColumn) = match &page.scope {
            Scope::Channel(id) => {
                (&[roots, ordered!("WHERE channel_id = $1 AND thread_id IS NOT NULL")], id)
            }
            Scope::Roots(id) => (&[ordered!("WHERE channel_id = $1 AND thread_id IS NULL")], id),
            Scope::Thread(id) => (&[ordered!("WHERE thread_id = $1")], id),
        };
        let size = |message: &Message| message.body.len();
        self.up_to(clauses, params![id, page.after, page.before, page.limit], page.bytes, size)
    }

    /// The agent whose run last ended in a thread.
    pub fn last_agent_in_thread(&mut self, root: MessageId) -> Result<Option<AgentId>> {
        let sql = "SELECT agent_id FROM messages WHERE thread_id = $1 AND run IS NOT NULL ORDER BY seq DESC LIMIT 1";
        self.scalar(sql, params![root])
    }

    /// Counts one more reply to a root, and returns the new count.
    pub fn count_reply(&mut self, root: MessageId) -> Result<u32> {
        let sql =
            "UPDATE messages SET reply_count = reply_count + 1 WHERE id = $1 RETURNING reply_count";
        Ok(self.scalar(sql, params![root])?.unwrap_or(0))
    }
}
