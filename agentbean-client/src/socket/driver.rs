//! The task that owns the socket.

use std::{collections::BTreeMap, io, pin::pin, time::Duration};

use agentbean_contracts::{Ack, ErrorCode, ServerFrame, Subscribe, Subscription, TeamId};
use futures_util::{StreamExt, stream};
use serde_json::value::RawValue;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, MissedTickBehavior, interval_at, sleep},
};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use super::{
    Update, encode,
    handshake::{self, Socket},
};
use crate::{Client, Error};

/// Callers' ids start at 1.
const SUBSCRIBE_ID: u64 = 0;

/// A connection that answers nothing between two pings is dead.
const PING_INTERVAL: Duration = Duration::from_secs(15);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A call without an answer yet.
#[derive(Debug)]
pub(super) struct Pending {
    pub(super) frame: Utf8Bytes,
    pub(super) answer: oneshot::Sender<Result<Box<RawValue>, Error>>,
}

/// Whether events are being passed on.
#[derive(PartialEq)]
enum Flow {
    /// Not until the reader has room. Waiting for it instead would hold up the answers to its calls.
    Paused,
    /// Not until the subscription is answered. What comes before belongs to an earlier one.
    Subscribing,
    Flowing,
}

pub(super) struct Driver {
    client: Client,
    team_id: TeamId,
    cursor: Option<u64>,
    flow: Flow,
    pause: Duration,
    pending: BTreeMap<u64, Pending>,
    calls: mpsc::UnboundedReceiver<(u64, Pending)>,
    updates: mpsc::Sender<Result<Update, Error>>,
}

impl Driver {
    pub(super) fn new(
        client: Client,
        team_id: TeamId,
        cursor: Option<u64>,
        calls: mpsc::UnboundedReceiver<(u64, Pending)>,
        updates: mpsc::Sender<Result<Update, Error>>,
    ) -> Self {
        Self {
            client,
            team_id,
            cursor,
            flow: Flow::Paused,
            pause: FIRST_PAUSE,
            pending: BTreeMap::new(),
            calls,
            updates,
        }
    }

    pub(super) async fn run(mut self) {
        let error = loop {
            let error = match handshake::open(&self.client).await {
                Ok(socket) => self.converse(socket).await,
                Err(error) => error,
            };
            if self.calls.is_closed()
                || !(error.is_transient() || error.code() == Some(ErrorCode::Internal))
            {
                break error;
            }
            let _ = self.updates.try_send(Ok(Update::Disconnected(error)));
            sleep(self.pause).await;
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
        };
        self.calls.close();
        let unsent = std::iter::from_fn(|| self.calls.try_recv().ok());
        for (_, call) in self.pending.into_iter().chain(unsent) {
            let _ = call.answer.send(Err(error.clone()));
        }
        let _ = self.updates.send(Err(error)).await;
    }

    /// Uses one socket until it fails, and returns why.
    async fn converse(&mut self, socket: Socket) -> Error {
        let (sink, mut incoming) = socket.split();
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        // Writing goes on beside reading: if each end waited for the other to read, both would stop.
        let mut writer =
            pin!(stream::poll_fn(|context| queue.poll_recv(context)).map(Ok).forward(sink));
        let send = |message| drop(outgoing.send(message));

        self.flow = Flow::Paused;
        self.pending.retain(|_, call| !call.answer.is_closed());
        self.pending.values().for_each(|call| send(Message::Text(call.frame.clone())));
        let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut heard = true;
        let updates = self.updates.clone();
        let failure: io::Error = loop {
            tokio::select! {
                biased;
                Ok(room) = updates.reserve_many(super::BACKLOG / 2), if self.flow == Flow::Paused => {
                    drop(room);
                    self.flow = Flow::Subscribing;
                    match encode(SUBSCRIBE_ID, Subscribe { team_id: self.team_id, cursor: self.cursor }) {
                        Ok(frame) => send(Message::text(frame)),
                        Err(error) => return error,
                    }
                }
                call = self.calls.recv() => {
                    let Some((id, call)) = call else { return Error::Closed };
                    send(Message::Text(call.frame.clone()));
                    self.pending.insert(id, call);
                }
                written = &mut writer => break written.map_or_else(io::Error::other, |()| io::ErrorKind::BrokenPipe.into()),
                received = incoming.next() => {
                    heard = true;
                    match received {
                        Some(Ok(Message::Text(frame))) => if let Err(error) = self.receive(&frame) { return error },
                        Some(Ok(_)) => {}
                        Some(Err(error)) => break io::Error::other(error),
                        None => break io::ErrorKind::ConnectionAborted.into(),
                    }
                }
                _ = pings.tick() => {
                    if !std::mem::take(&mut heard) {
                        break io::ErrorKind::TimedOut.into();
                    }
                    send(Message::Ping(Default::default()));
                }
            }
        };
        self.client.unreachable(&failure)
    }

    fn receive(&mut self, frame: &str) -> Result<(), Error> {
        // A newer hub may send kinds of event that this client does not know.
        let Ok(frame) = serde_json::from_str::<ServerFrame<Box<RawValue>>>(frame) else {
            return Ok(());
        };
        match frame {
            ServerFrame::Answer { id: Some(SUBSCRIBE_ID), ack } => return self.subscribed(ack),
            ServerFrame::Answer { id, ack } => {
                if let Some(call) = id.and_then(|id| self.pending.remove(&id)) {
                    let _ = call.answer.send(ack.into_result().map_err(Error::Refused));
                }
            }
            ServerFrame::Event { seq, event } => {
                self.pass_on(Update::Event { seq, event }, Some(seq))
            }
            ServerFrame::Progress(progress) => {
                self.pass_on(Update::Progress(progress), self.cursor)
            }
            ServerFrame::Read(order) => self.pass_on(Update::Read(order), self.cursor),
        }
        Ok(())
    }

    fn subscribed(&mut self, ack: Ack<Box<RawValue>>) -> Result<(), Error> {
        let Subscription { cursor, reset } = serde_json::from_str(ack.into_result()?.get())?;
        (self.flow, self.pause) = (Flow::Flowing, FIRST_PAUSE);
        self.pass_on(Update::Connected { cursor, reset }, Some(cursor));
        Ok(())
    }

    /// The cursor moves only with what the reader has been given.
    fn pass_on(&mut self, update: Update, cursor: Option<u64>) {
        if self.flow == Flow::Flowing {
            match self.updates.try_send(Ok(update)) {
                Ok(()) => self.cursor = cursor,
                Err(_) => self.flow = Flow::Paused,
            }
        }
    }
}
