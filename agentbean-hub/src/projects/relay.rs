//! Having a device carry out a read. Neither the order nor the answer is ever stored.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use agentbean_contracts::*;
use agentbean_store::{Audience, ProjectRow};
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Hub,
    context::new_id,
    error::Result,
    operations::{Admitted, Reply, Staged},
};

type Pending = HashMap<(DeviceId, ReadId), oneshot::Sender<ReadOutcome>>;

/// The reads that devices have yet to answer.
#[derive(Default)]
pub(crate) struct Reads(Mutex<Pending>);

impl Reads {
    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
    pub(super) async fn read_on_device(
        &self,
        project: &ProjectRow,
        query: ProjectQuery,
    ) -> Result<ReadOutcome> {
        let order = ReadOrder { read_id: new_id(), folder: project.folder.clone(), query };
        let awaited = Awaited(self.reads(), (project.device_id, order.read_id));
        let (answer, answered) = oneshot::channel();
        self.reads().pending().insert(awaited.1, answer);

        let frame = serde_json::to_string(&ServerFrame::<()>::Read(order))?;
        let (reason, message) = if self.delivery().relay(
            project.team_id,
            Audience::Device(project.device_id),
            frame,
        ) {
            match timeout(self.database().settings.read_patience, answered).await {
                Ok(Ok(ReadOutcome::Refused(error))) => return Err(error.into()),
                Ok(Ok(outcome)) => return Ok(outcome),
                _ => (
                    "device.silent",
                    "the device that has this folder did not answer in time; try again, or ask for less",
                ),
            }
        } else {
            (
                "device.offline",
                "the device that has this folder is not connected; its owner must start it, then try again",
            )
        };
        Err(ApiError::new(ErrorCode::Unavailable, message).because(reason).into())
    }
}

impl Staged for AnswerRead {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        let device = call.read(|cx| cx.device_id()).await?;
        let waiting = call.hub.reads().pending().remove(&(device, self.read_id));
        waiting.map(|waiting| waiting.send(self.outcome));
        Reply::of(Done {}, None)
    }
}
