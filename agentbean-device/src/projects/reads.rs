//! Carrying out the reads that the hub has allowed.

use std::{fmt, path::Path, sync::Arc, time::Duration};

use agentbean_client::Connection;
use agentbean_contracts::*;
use agentbean_permissions::SetupError;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{Projects, queries};

/// How long a read is worth starting and answering. By then its reader has long been refused.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);

/// Reads that may wait for each one that may be under way.
const WAITING_PER_SLOT: usize = 16;

/// Reads a device's shared folders for its hub. Clones share it.
#[derive(Clone)]
pub struct Reader {
    projects: Arc<Projects>,
    places: Arc<Semaphore>,
    slots: Arc<Semaphore>,
    leaving: CancellationToken,
}

impl Reader {
    pub(crate) fn new(projects: Arc<Projects>, limit: usize, leaving: CancellationToken) -> Self {
        let semaphore =
            |permits: usize| Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)));
        let places = semaphore(limit.saturating_mul(1 + WAITING_PER_SLOT));
        Self { projects, places, slots: semaphore(limit), leaving }
    }

    /// Carries out a read that the hub has allowed. It checks no grant, and withholds secrets.
    pub async fn read(self, order: ReadOrder) -> ReadOutcome {
        self.try_read(order).await.unwrap_or_else(ReadOutcome::Refused)
    }

    async fn try_read(self, order: ReadOrder) -> Result<ReadOutcome, ApiError> {
        let stopped = || unavailable("device.offline", "has stopped; its owner must start it");
        if self.leaving.is_cancelled() {
            return Err(stopped());
        }
        let busy = || unavailable("device.busy", "is busy with other reads; try again shortly");
        let _place = self.places.try_acquire().map_err(|_| busy())?;
        let slot = self.slots.acquire_owned().await.map_err(|_| busy())?;
        let reading = tokio::task::spawn_blocking(move || {
            // A reader that gives up cannot stop this, so the slot goes with it.
            let _slot = slot;
            let Some(query) = order.query else {
                let project = self.projects.open(&order.folder).map_err(cannot_open)?;
                return Ok(ReadOutcome::Folder(project.real_folder().display().to_string()));
            };
            let project = self.projects.shared(&order.folder).map_err(cannot_open)?;
            // A checkout can put a link in a folder's place, and nobody has shared where that leads.
            if project.real_folder() != Path::new(&order.folder) {
                let message = "the folder's path now leads through a link; its owner can share the real folder";
                return Err(ApiError::new(ErrorCode::NotFound, message).because("project.missing"));
            }
            queries::run(&project.engine, query)
        });
        reading.await.map_err(|_| stopped())?
    }

    /// Starts a read that came on the socket, and answers it there.
    pub(crate) fn answer(&self, hub: Connection, order: ReadOrder) {
        let (reader, read_id) = (self.clone(), order.read_id);
        tokio::spawn(tokio::time::timeout(ANSWER_WITHIN, async move {
            if let Err(error) =
                hub.call(AnswerRead { read_id, outcome: reader.read(order).await }).await
            {
                tracing::debug!(%error, "the hub did not take the answer to a read");
            }
        }));
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reader").finish_non_exhaustive()
    }
}

fn unavailable(reason: &str, cause: &str) -> ApiError {
    let message = format!("the device that has this folder {cause}");
    ApiError::new(ErrorCode::Unavailable, message).because(reason)
}

/// The engine's own message names paths, which are not for a paired agent to learn.
fn cannot_open(error: SetupError) -> ApiError {
    tracing::debug!(%error, "a shared folder cannot be opened");
    let cause = match error {
        SetupError::ProtectedFolder { .. } => {
            let message = "the folder holds credentials, Git's internals or AgentBean's own data, \
                           and is never shared; its owner can share another";
            return ApiError::new(ErrorCode::Forbidden, message).because("project.protected");
        }
        SetupError::Open { source, .. } => source.to_string(),
        _ => "its rules cannot be applied".to_owned(),
    };
    let message = format!(
        "the folder cannot be opened on its device: {cause}; its owner can restore it, or share another"
    );
    ApiError::new(ErrorCode::NotFound, message).because("project.missing")
}
