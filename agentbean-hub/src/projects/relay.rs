//! Having a device carry out a read. Neither the order nor the answer is ever stored.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agentbean_contracts::*;
use agentbean_store::Audience;
use futures_util::future::BoxFuture;
use tokio::{sync::oneshot, time::timeout};

use super::recent::Recent;
use crate::{
    Hub,
    context::new_id,
    error::{Error, Result},
    operations::{Admitted, Reply, Staged},
};

type Pending = HashMap<(DeviceId, ReadId), oneshot::Sender<ReadOutcome>>;
type LocalReader = Arc<dyn Fn(ReadOrder) -> BoxFuture<'static, ReadOutcome> + Send + Sync>;

/// The reads that devices have yet to answer, and the devices that are in this process.
#[derive(Default)]
pub(crate) struct Reads {
    pending: Mutex<Pending>,
    local: Mutex<HashMap<DeviceId, LocalReader>>,
    pub(super) recent: Recent,
}

impl Reads {
    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn local(&self) -> MutexGuard<'_, HashMap<DeviceId, LocalReader>> {
        self.local.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Forgets a read however its caller ends.
struct Awaited<'a>(&'a Reads, (DeviceId, ReadId));

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.0.pending().remove(&self.1);
    }
}

impl Hub {
    /// Has a device that runs in this process read its shared folders by a call, not over its socket.
    /// `agentbean_device::Reader::read` is such a function.
    pub fn read_locally<F>(
        &self,
        device: DeviceId,
        read: impl Fn(ReadOrder) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = ReadOutcome> + Send + 'static,
    {
        self.reads().local().insert(device, Arc::new(move |order| Box::pin(read(order))));
    }

    pub(super) async fn ask_device(
        &self,
        team: TeamId,
        device: DeviceId,
        folder: String,
        query: Option<ProjectQuery>,
    ) -> Result<ReadOutcome> {
        let order = ReadOrder { read_id: new_id(), folder, query };
        let local = self.reads().local().get(&device).cloned();
        let outcome = async {
            match local {
                Some(read) => Ok(read(order).await),
                None => self.ask_by_socket(team, device, order).await,
            }
        };
        match timeout(self.database().settings.read_patience, outcome)
            .await
            .map_err(|_| silent())??
        {
            ReadOutcome::Refused(error) => Err(error.into()),
            outcome => Ok(outcome),
        }
    }

    async fn ask_by_socket(
        &self,
        team: TeamId,
        device: DeviceId,
        order: ReadOrder,
    ) -> Result<ReadOutcome> {
        let awaited = Awaited(self.reads(), (device, order.read_id));
        let (answer, answered) = oneshot::channel();
        self.reads().pending().insert(awaited.1, answer);
        let frame = serde_json::to_string(&ServerFrame::<()>::Read(order))?;
        if !self.delivery().relay(team, Audience::Device(device), frame) {
            return Err(offline());
        }
        answered.await.map_err(|_| silent())
    }
}

pub(super) fn offline() -> Error {
    unavailable("device.offline", "is not connected; its owner must start it, then try again")
}

fn silent() -> Error {
    unavailable("device.silent", "did not answer in time; try again, or ask for less")
}

fn unavailable(reason: &str, cause: &str) -> Error {
    let message = format!("the device that has this folder {cause}");
    ApiError::new(ErrorCode::Unavailable, message).because(reason).into()
}

impl Staged for AnswerRead {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        let device = call.read(|cx| cx.device_id()).await?;
        let waiting = call.hub.reads().pending().remove(&(device, self.read_id));
        waiting.map(|waiting| waiting.send(self.outcome));
        Reply::of(Done {}, None)
    }
}
