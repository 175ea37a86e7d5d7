//! The remembered answers that make writes safe to repeat.

use agentbean_contracts::Timestamp;

use crate::{Result, Tx};

/// The answer to a write that had an idempotency key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Receipt {
    /// The id of the person or device that called.
    pub actor: String,
    /// Their key.
    pub key: String,
    /// A hash of the operation and its input, to notice a key that is used for something else.
    pub request_hash: String,
    /// The answer, as JSON.
    pub ack: String,
    /// When it may be forgotten.
    pub expires_at: Timestamp,
}

record!(Receipt in receipts(actor, key) { actor, key, request_hash, ack, expires_at });

impl Tx<'_> {
    /// An actor's receipt for a key.
    pub fn receipt(&mut self, actor: &str, key: &str) -> Result<Option<Receipt>> {
        self.one("WHERE actor = $1 AND key = $2", params![actor, key])
    }

    /// Deletes up to `limit` expired receipts, and returns how many.
    pub fn forget_receipts(&mut self, now: Timestamp, limit: u32) -> Result<u64> {
        let sql = "DELETE FROM receipts WHERE (actor, key) IN \
                   (SELECT actor, key FROM receipts WHERE expires_at <= $1 LIMIT $2)";
        self.execute(sql, params![now, limit])
    }
}
