//! The WebSocket: calls that outlast a dropped connection, and events that skip nothing.

mod driver;
mod handshake;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use agentbean_contracts::{
    ApiError, CallFrame, ErrorCode, Event, Operation, Progress, ReadOrder, TeamId,
    limits::REQUEST_BYTES,
};
use tokio::sync::{mpsc, oneshot};

use self::driver::{Driver, Pending};
use crate::{Client, Error, http::idempotency_key};

/// Updates that may wait for their reader. Beyond that, the stream pauses and later catches up.
const BACKLOG: usize = 1024;

/// What the event stream yields.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every update is the large variant")]
pub enum Update {
    /// Events now follow, at first and after each interruption.
    Connected {
        /// The `seq` after which they start.
        cursor: u64,
        /// Whether some were missed, because the log no longer reaches back. Fetch your state again.
        reset: bool,
    },
    /// The connection dropped or could not be made. Another attempt follows.
    Disconnected(Error),
    /// Something changed. Each event arrives once, in order.
    Event {
        /// Its place in the team's log.
        seq: u64,
        /// What changed.
        event: Event,
    },
    /// Live steps of a run. These can be missed; `dispatch:trace` fills gaps.
    Progress(Progress),
    /// For a device: a read of a folder that it shares, to return by `project:answer`.
    Read(ReadOrder),
}

/// Makes calls on a WebSocket. Clones share it, and it closes when they and the [`Events`] are dropped.
#[derive(Debug, Clone)]
pub struct Connection {
    calls: mpsc::UnboundedSender<(u64, Pending)>,
    last_id: Arc<AtomicU64>,
}

/// A team's events.
#[derive(Debug)]
pub struct Events {
    updates: mpsc::Receiver<Result<Update, Error>>,
    _keeps_open: Connection,
}

impl Client {
    /// Opens a WebSocket and follows a team's events, after `cursor` or else from now. It reconnects
    /// until the hub refuses the credential. Call this inside a tokio runtime.
    pub fn connect(&self, team: TeamId, cursor: Option<u64>) -> (Connection, Events) {
        let (calls, queue) = mpsc::unbounded_channel();
        let (sender, updates) = mpsc::channel(BACKLOG);
        tokio::spawn(Driver::new(self.clone(), team, cursor, queue, sender).run());
        let connection = Connection { calls, last_id: Arc::default() };
        (connection.clone(), Events { updates, _keeps_open: connection })
    }
}

impl Connection {
    /// Calls an operation, and waits through any number of reconnections for its answer. A write
    /// happens at most once. Drop the future to give up.
    pub async fn call<O: Operation>(&self, input: O) -> Result<O::Output, Error> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let frame = encode(id, input)?;
        // The hub would drop the socket, and the call would be sent again for ever.
        if frame.len() > REQUEST_BYTES {
            let message =
                format!("the request is over the limit of {REQUEST_BYTES} bytes; send less");
            return Err(ApiError::new(ErrorCode::TooLarge, message).into());
        }
        let (answer, answered) = oneshot::channel();
        self.calls
            .send((id, Pending { frame: frame.into(), answer }))
            .map_err(|_| Error::Closed)?;
        let output = answered.await.map_err(|_| Error::Closed)??;
        Ok(serde_json::from_str(output.get())?)
    }
}

impl Events {
    /// The next update. An error is final. Safe to cancel.
    pub async fn next(&mut self) -> Result<Update, Error> {
        self.updates.recv().await.unwrap_or(Err(Error::Closed))
    }

    /// An update that has already arrived, if there is one.
    pub fn try_next(&mut self) -> Result<Option<Update>, Error> {
        self.updates.try_recv().ok().transpose()
    }

    /// Waits for the first attempt to connect, and returns the cursor that events start after.
    pub async fn connected(&mut self) -> Result<u64, Error> {
        loop {
            match self.next().await? {
                Update::Connected { cursor, .. } => return Ok(cursor),
                Update::Disconnected(error) => return Err(error),
                Update::Event { .. } | Update::Progress(_) | Update::Read(_) => {}
            }
        }
    }
}

fn encode<O: Operation>(id: u64, input: O) -> Result<String, Error> {
    let frame = CallFrame {
        id,
        operation: O::NAME.to_owned(),
        input,
        idempotency_key: idempotency_key::<O>(),
    };
    Ok(serde_json::to_string(&frame)?)
}
