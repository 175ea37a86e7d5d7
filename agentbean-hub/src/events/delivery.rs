//! Handing committed events to the sockets that are up to date.
//!
//! Nothing here waits. A listener that cannot take an event is let go, and reads on from the log.

use std::{
    cell::LazyCell,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use agentbean_contracts::{AgentId, CredentialId, Event, TeamId};
use agentbean_store::{Audience, Commit, Log, LoggedEvent};
use axum::extract::ws::Utf8Bytes;
use tokio::sync::{broadcast, broadcast::error::RecvError, mpsc};
use tokio_util::sync::CancellationToken;

use super::{Reader, frame_of};

/// Frames that may wait for one listener. They are shared, so a waiting one costs a pointer.
const BACKLOG: usize = 512;

/// An encoded frame, with its place in the log if it is an event.
pub(super) type Queued = (Option<u64>, Utf8Bytes);

pub(crate) struct Delivery {
    stopped: CancellationToken,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    listeners: HashMap<TeamId, HashMap<u64, Listener>>,
    listeners_ever: u64,
    sockets: HashMap<CredentialId, Weak<CancellationToken>>,
}

struct Listener {
    reader: Reader,
    queue: mpsc::Sender<Queued>,
}

/// A listener's end of its queue, which closes when it is let go.
pub(super) struct Listening {
    pub(super) queue: mpsc::Receiver<Queued>,
    delivery: Arc<Delivery>,
    team: TeamId,
    key: u64,
}

impl Listening {
    async fn next(&mut self) -> Option<Queued> {
        self.queue.recv().await
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.delivery
            .state()
            .listeners
            .get_mut(&self.team)
            .map(|listeners| listeners.remove(&self.key));
    }
}

impl Delivery {
    pub(crate) fn new(stopped: CancellationToken) -> Self {
        Self { stopped, state: Mutex::default() }
    }

    pub(crate) async fn run(self: Arc<Self>, mut commits: broadcast::Receiver<Commit>) {
        loop {
            match commits.recv().await {
                Ok(events) => events.iter().for_each(|event| self.deliver(event)),
                Err(RecvError::Lagged(_)) => self.state().listeners.clear(),
                Err(RecvError::Closed) => return,
            }
        }
    }

    /// Passes on a frame that is in no log, and says whether anyone took it.
    pub(crate) fn relay(&self, team: TeamId, audience: Audience, frame: String) -> bool {
        self.send(team, audience, || (None, frame.into()))
    }

    /// Starts to listen for a paired agent. The future is `true` once there may be something for it,
    /// and `false` if the hub stops first.
    pub(crate) fn woken(
        self: &Arc<Self>,
        team: TeamId,
        agent: AgentId,
    ) -> impl Future<Output = bool> {
        let mut listening = self.listen(team, Reader::Agent(agent));
        async move { self.stopped.run_until_cancelled(listening.next()).await.is_some() }
    }

    /// A signal for a socket to close: its credential was revoked, or the hub has stopped.
    pub(crate) fn closing(&self, credential: CredentialId) -> Arc<CancellationToken> {
        let sockets = &mut self.state().sockets;
        sockets.get(&credential).and_then(Weak::upgrade).unwrap_or_else(|| {
            let signal = Arc::new(self.stopped.child_token());
            sockets.insert(credential, Arc::downgrade(&signal));
            signal
        })
    }

    pub(super) fn listen(self: &Arc<Self>, team: TeamId, reader: Reader) -> Listening {
        let (sender, queue) = mpsc::channel(BACKLOG);
        let mut state = self.state();
        state.listeners_ever += 1;
        let key = state.listeners_ever;
        state.listeners.entry(team).or_default().insert(key, Listener { reader, queue: sender });
        Listening { queue, delivery: self.clone(), team, key }
    }

    fn deliver(&self, event: &LoggedEvent) {
        match event.log {
            Log::Team(team) => {
                self.send(team, event.audience, || (Some(event.seq), frame_of(event)));
            }
            Log::System => {
                if let Ok(Event::CredentialRevoked { credential_id }) =
                    serde_json::from_str(&event.json)
                {
                    let signal = self.state().sockets.remove(&credential_id);
                    signal.and_then(|signal| signal.upgrade()).inspect(|signal| signal.cancel());
                }
            }
        }
    }

    fn send(&self, team: TeamId, audience: Audience, encode: impl FnOnce() -> Queued) -> bool {
        let frame = LazyCell::new(encode);
        // Whatever changes what a person may see is announced to that person alone. So they read such
        // an event from the log, which has their access looked up again.
        let may_change_access = matches!(audience, Audience::Person(_));
        let mut was_taken = false;
        if let Some(listeners) = self.state().listeners.get_mut(&team) {
            listeners.retain(|_, listener| {
                if !listener.reader.is_in(audience) {
                    return true;
                }
                let takes = !may_change_access && listener.queue.try_send(frame.clone()).is_ok();
                was_taken |= takes;
                takes
            });
        }
        was_taken
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
