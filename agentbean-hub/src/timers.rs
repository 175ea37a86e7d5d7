//! Deadlines. Each is a stored time, so a restart forgets none.

use std::time::{Duration, SystemTime};

use agentbean_contracts::*;
use agentbean_domain::dispatches::Change;
use tokio::time::{MissedTickBehavior, interval};

use crate::{
    approvals, context::Context, database::Database, devices, dispatches, error::Result, pairings,
};

/// Receipts are deleted this many at a time, on every so many ticks.
const RECEIPT_BATCH: u32 = 1000;
const RECEIPT_TICKS: u64 = 60;

/// Something whose time may be up.
enum Due {
    Approval(ApprovalId),
    Dispatch(DispatchId),
    Device(DeviceId),
    Credential(CredentialId),
    Pairing(ClientId),
}

pub(crate) async fn run(database: Database) {
    let mut ticks = interval(database.settings.tick.max(Duration::from_millis(1)));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut last_tick, mut awake_since) = (Timestamp(0), Timestamp(0));
    for count in 0_u64.. {
        ticks.tick().await;
        // A device is not silent for the time that the hub itself was down or asleep.
        let now = Timestamp::from(SystemTime::now());
        if last_tick + database.settings.device_silence / 2 < now {
            awake_since = now;
        }
        last_tick = now;
        let judges_silence = awake_since + database.settings.device_silence <= now;
        if let Err(error) =
            sweep(&database, judges_silence, count.is_multiple_of(RECEIPT_TICKS)).await
        {
            tracing::warn!(%error, "deadlines could not be checked");
        }
    }
}

async fn sweep(database: &Database, judges_silence: bool, forgets_receipts: bool) -> Result<()> {
    for due in database.read(move |cx| find_due(cx, judges_silence)).await? {
        // One that fails must not hold up the others.
        if let Err(error) = database.write(move |cx| end(cx, &due)).await {
            tracing::warn!(%error, "a deadline could not be applied");
        }
    }
    let forget = |cx: &mut Context<'_, '_>| Ok(cx.tx.forget_receipts(cx.now, RECEIPT_BATCH)?);
    while forgets_receipts && database.write(forget).await? == u64::from(RECEIPT_BATCH) {}
    Ok(())
}

fn find_due(cx: &mut Context<'_, '_>, judges_silence: bool) -> Result<Vec<Due>> {
    let mut due = Vec::new();
    due.extend(cx.tx.overdue_approvals(cx.now)?.into_iter().map(Due::Approval));
    due.extend(
        cx.tx
            .dispatches_queued_since(cx.now - cx.settings.queue_lifetime)?
            .into_iter()
            .map(Due::Dispatch),
    );
    due.extend(cx.tx.expired_credentials(cx.now)?.into_iter().map(Due::Credential));
    let silent = cx.tx.pairings_silent_since(cx.now - cx.settings.peer_silence)?;
    due.extend(silent.into_iter().map(Due::Pairing));
    if judges_silence {
        due.extend(
            cx.tx
                .devices_silent_since(cx.now - cx.settings.device_silence)?
                .into_iter()
                .map(Due::Device),
        );
    }
    Ok(due)
}

/// Looks again under the team's lock, since the record may have moved on.
fn end(cx: &mut Context<'_, '_>, due: &Due) -> Result<()> {
    match *due {
        Due::Approval(id) => {
            let row = cx.locked("approval", |tx| tx.approval(id), |row| row.team_id)?;
            if row.approval.status == ApprovalStatus::Open {
                approvals::expire(cx, row)?;
            }
        }
        Due::Dispatch(id) => {
            let row = cx.locked("dispatch", |tx| tx.dispatch(id), |row| row.team_id)?;
            dispatches::change_turn(cx, row, &Change::Expire)?;
        }
        Due::Device(id) => {
            let row = cx.locked("device", |tx| tx.device(id), |row| row.device.team_id)?;
            if row.heard_at + cx.settings.device_silence < cx.now {
                devices::lose(cx, row)?;
            }
        }
        Due::Credential(id) => cx.revoke(id)?,
        Due::Pairing(id) => {
            let row = cx.locked("pairing", |tx| tx.pairing(id), |row| row.team_id)?;
            if row.online && row.seen_at < Some(cx.now - cx.settings.peer_silence) {
                let mut peer = cx.peer_of(row)?;
                pairings::save_with_presence(cx, &mut peer, false)?;
            }
        }
    }
    Ok(())
}
