//! Running one job: a session, a turn, and its report.

mod journal;
mod prompt;
mod turn;
mod warm;

use agentbean_acp::{Origin, Session};
use agentbean_client::Connection;
use agentbean_contracts::*;
use tokio_util::sync::CancellationToken;

use self::{journal::Journal, warm::WarmSessions};
use crate::{
    Settings,
    approvals::Approvals,
    outbox::{Outbox, insist},
};

/// What all of a device's runs share.
pub(crate) struct Runner {
    pub(crate) hub: Connection,
    pub(crate) settings: Settings,
    pub(crate) outbox: Outbox,
    pub(crate) approvals: Approvals,
    pub(crate) warm: WarmSessions,
    /// Set when the device is shutting down.
    pub(crate) leaving: CancellationToken,
}

impl Runner {
    pub(crate) fn new(
        hub: Connection,
        settings: Settings,
        outbox: Outbox,
        leaving: CancellationToken,
    ) -> Self {
        let warm = WarmSessions::new(settings.warm_limit, settings.warm_for);
        Self { hub, settings, outbox, approvals: Approvals::default(), warm, leaving }
    }

    /// Returns once the agent is idle or gone, and the hub has the result.
    pub(crate) async fn run(&self, mut job: Job, cancelled: CancellationToken) {
        let mut journal = Journal::new(job.dispatch_id);
        let outcome = match cancelled.run_until_cancelled(self.session_for(&mut job)).await {
            Some(Ok(mut session)) => {
                let outcome = self.take_turn(&mut session, &job, &mut journal, &cancelled).await;
                self.warm.keep(job, session);
                outcome
            }
            Some(Err(failure)) => RunOutcome::Failed { failure },
            None => self.stopped(),
        };
        self.outbox.deliver(&self.hub, journal.into_report(outcome)).await;
    }

    async fn session_for(&self, job: &mut Job) -> Result<Session, Failure> {
        if let Some(session) = self.warm.take(job) {
            return Ok(session);
        }
        let mut builder = Session::builder(&self.settings.catalogue, &job.setup);
        if let Some(id) = &job.session_id {
            builder = builder.resume(id);
        }
        let session = builder.start().await.map_err(|error| error.failure())?;
        if session.origin() == Origin::Lost {
            let history = insist(&self.hub, &RestartSession { dispatch_id: job.dispatch_id }).await;
            job.context = history.map_err(|error| agent_error(&error.to_string()))?.context;
        }
        Ok(session)
    }

    /// The outcome of a run that was told to stop.
    fn stopped(&self) -> RunOutcome {
        if self.leaving.is_cancelled() {
            RunOutcome::Failed { failure: FailureKind::DeviceLost.into() }
        } else {
            RunOutcome::Cancelled
        }
    }
}

fn agent_error(detail: &str) -> Failure {
    Failure { kind: FailureKind::AgentError, detail: Some(detail.to_owned()) }
}
