//! Carrying out the reads that the hub has allowed.

use std::{sync::Arc, time::Duration};

use agentbean_client::Connection;
use agentbean_contracts::*;
use agentbean_permissions::SetupError;
use tokio::sync::Semaphore;

use super::{Projects, queries};

/// How long an answer waits for a hub that is away. By then its reader has long been refused.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);

pub(crate) struct Reads {
    hub: Connection,
    projects: Arc<Projects>,
    slots: Arc<Semaphore>,
}

impl Reads {
    pub(crate) fn new(hub: Connection, projects: Arc<Projects>, limit: usize) -> Self {
        Self { hub, projects, slots: Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS))) }
    }

    /// Starts a read, which answers by itself.
    pub(crate) fn start(&self, ReadOrder { read_id, folder, query }: ReadOrder) {
        let (hub, projects) = (self.hub.clone(), self.projects.clone());
        let Ok(slot) = self.slots.clone().try_acquire_owned() else {
            let message =
                "the device that shares this project is busy with other reads; try again shortly";
            let busy = ApiError::new(ErrorCode::Unavailable, message).because("device.busy");
            return answer(hub, read_id, Err(busy));
        };
        tokio::task::spawn_blocking(move || {
            let project = projects.shared(&folder).map_err(cannot_open);
            let outcome = project.and_then(|project| queries::run(&project.engine, query));
            drop(slot);
            answer(hub, read_id, outcome);
        });
    }
}

fn answer(hub: Connection, read_id: ReadId, outcome: Result<ReadOutcome, ApiError>) {
    let answer = AnswerRead { read_id, outcome: outcome.unwrap_or_else(ReadOutcome::Refused) };
    tokio::spawn(async move {
        if let Ok(Err(error)) = tokio::time::timeout(ANSWER_WITHIN, hub.call(answer)).await {
            tracing::debug!(%error, "the hub did not take the answer to a read");
        }
    });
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
