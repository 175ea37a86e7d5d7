//! One turn: pass the agent's steps and requests to the hub until it ends.

use std::time::Duration;

use agentbean_acp::{Session, StopReason, TurnEvent};
use agentbean_contracts::*;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, MissedTickBehavior, interval_at};
use tokio_util::sync::CancellationToken;

use super::{Runner, agent_error, journal::Journal, prompt};
use crate::outbox::insist;

/// How often steps are saved. They are relayed live at once.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

impl Runner {
    pub(super) async fn take_turn(
        &self,
        session: &mut Session,
        job: &Job,
        journal: &mut Journal,
        cancelled: &CancellationToken,
    ) -> RunOutcome {
        let mut turn = session.prompt(prompt::blocks(job));
        journal.session_id = Some(turn.session_id().to_owned());
        // One relay and one save are in flight at most, so a slow hub gets fewer, larger ones.
        let (mut relays, mut saves, mut approvals) =
            (FuturesUnordered::new(), FuturesUnordered::new(), FuturesUnordered::new());
        let mut save_times = interval_at(Instant::now() + SAVE_INTERVAL, SAVE_INTERVAL);
        save_times.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut save_is_due = false;

        let reason_to_stop = loop {
            if relays.is_empty() {
                relays.extend(
                    journal.next_to_relay().map(|progress| self.hub.call(StreamRun { progress })),
                );
            }
            if saves.is_empty() && (std::mem::take(&mut save_is_due) || journal.has_backlog()) {
                saves.extend(
                    journal.next_to_save().map(async |stretch| insist(&self.hub, &stretch).await),
                );
            }
            tokio::select! {
                biased;
                () = cancelled.cancelled() => break self.stopped(),
                Some(_) = relays.next() => {}
                Some(saved) = saves.next() => match saved {
                    Ok(_) => journal.mark_saved(),
                    Err(error) => break RunOutcome::Failed { failure: agent_error(&error.to_string()) },
                },
                Some(asked) = approvals.next() => {
                    // The hub has given this run up, so nobody can answer for it any more.
                    if Result::is_err_and(asked, |error: agentbean_client::Error| error.code() == Some(ErrorCode::Conflict)) {
                        break RunOutcome::Cancelled;
                    }
                }
                _ = save_times.tick() => save_is_due = true,
                // Not reading makes the agent wait, which bounds memory while the hub is away.
                event = turn.next(), if !journal.is_full() => match event {
                    Ok(TurnEvent::Step(step)) => if let Err(failure) = journal.push(step) {
                        break RunOutcome::Failed { failure };
                    },
                    Ok(TurnEvent::Permission(request)) => approvals.push(self.approvals.ask(&self.hub, job.dispatch_id, request)),
                    Ok(TurnEvent::Ended(reason)) => return outcome_of(reason),
                    Err(error) => return RunOutcome::Failed { failure: error.failure() },
                },
            }
        };
        // The folder stays held until the agent has really stopped.
        turn.cancel();
        while let Ok(TurnEvent::Step(_) | TurnEvent::Permission(_)) = turn.next().await {}
        reason_to_stop
    }
}

fn outcome_of(reason: StopReason) -> RunOutcome {
    let failure = match reason {
        StopReason::EndTurn => return RunOutcome::Succeeded,
        StopReason::Cancelled => return RunOutcome::Cancelled,
        StopReason::Rejected => FailureKind::Rejected.into(),
        StopReason::Limit => agent_error("it reached its limit of tokens or requests for one turn"),
        StopReason::Refusal => agent_error("the model refused to go on"),
    };
    RunOutcome::Failed { failure }
}
