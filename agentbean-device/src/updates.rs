//! What the hub sends unasked. It is followed on a task of its own, so that reads and the device's
//! loop never wait for each other.

use std::{
    mem::discriminant,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use agentbean_client::{Error, Events, Update};
use agentbean_contracts::Event;
use tokio::sync::{Notify, watch};

use crate::{Status, runs::Runner};

/// What the device's loop has yet to act on. Any number of updates add up to one wake-up.
pub(crate) struct Signals {
    pub(crate) woken: Notify,
    pub(crate) status: watch::Sender<Status>,
    agents_changed: AtomicBool,
}

impl Signals {
    pub(crate) fn new() -> Self {
        let status = watch::Sender::new(Status::Starting);
        Self { woken: Notify::new(), status, agents_changed: AtomicBool::new(false) }
    }

    pub(crate) fn take_agents_changed(&self) -> bool {
        self.agents_changed.swap(false, Ordering::AcqRel)
    }

    /// Of an outage's many failed attempts, only the first is news.
    pub(crate) fn report(&self, status: Status) {
        self.status.send_if_modified(|known| {
            let is_news = discriminant(known) != discriminant(&status);
            *known = status;
            is_news
        });
    }

    fn wake(&self, agents_changed: bool) {
        self.agents_changed.fetch_or(agents_changed, Ordering::AcqRel);
        self.woken.notify_one();
    }
}

/// Returns only when the hub refuses the device.
pub(crate) async fn follow(
    mut events: Events,
    runner: Arc<Runner>,
    signals: Arc<Signals>,
) -> Error {
    loop {
        match events.next().await {
            Ok(Update::Read(order)) => runner.reader.answer(runner.hub.clone(), order),
            Ok(Update::Connected { .. }) => signals.wake(true),
            Ok(Update::Event { event, .. }) => {
                signals.wake(matches!(event, Event::DeviceWoken { agents_changed: true }));
            }
            Ok(Update::Disconnected(error)) => {
                tracing::debug!(%error, "reconnecting");
                signals.report(Status::Reconnecting(error));
            }
            Ok(Update::Progress(_)) => {}
            Err(error) => return error,
        }
    }
}
