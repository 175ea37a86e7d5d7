//! The threads that run closures: one writer with group commit, and the readers.

use std::{
    iter,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Mutex, mpsc},
};

use tokio::sync::{broadcast, oneshot};

use super::connection::Prepared;
use crate::{Commit, LoggedEvent, Result, StoreError, Tx, Verdict, Work};

/// Closures in one commit at most, which bounds how long the first of them waits.
const GROUP_SIZE: usize = 256;

pub(super) struct Job {
    pub(super) work: Work,
    pub(super) done: oneshot::Sender<Result<()>>,
}

pub(super) fn write(
    connection: &rusqlite::Connection,
    queue: &mpsc::Receiver<Job>,
    commits: &broadcast::Sender<Commit>,
) {
    let mut prepared = Prepared::new(connection);
    while let Ok(first) = queue.recv() {
        let mut callers = Vec::new();
        let group = iter::once(first).chain(queue.try_iter()).take(GROUP_SIZE).map(|job| {
            callers.push(job.done);
            job.work
        });
        let outcome = commit_group(&mut prepared, group).map(|events| {
            if !events.is_empty() {
                let _ = commits.send(events.into());
            }
        });
        if prepared.in_transaction() {
            let _ = prepared.run("ROLLBACK");
        }
        // Even a closure that undid itself hears only now: it may have read what the group wrote.
        callers.into_iter().for_each(|caller| drop(caller.send(outcome.clone())));
    }
}

fn commit_group(
    prepared: &mut Prepared<'_>,
    group: impl Iterator<Item = Work>,
) -> Result<Vec<LoggedEvent>> {
    let mut group = group.peekable();
    // Taking the first closure before `BEGIN` lets its caller hear why that failed.
    group.peek();
    prepared.run("BEGIN IMMEDIATE")?;
    let mut events = Vec::new();
    for work in group {
        prepared.run("SAVEPOINT work")?;
        let kept = run(prepared, work);
        // A full disk or an I/O error makes SQLite abandon the whole transaction.
        if !prepared.in_transaction() {
            return Err(StoreError::Unavailable("the disk is full or failed".into()));
        }
        match kept {
            Some(appended) => events.extend(appended),
            None => prepared.run("ROLLBACK TO work")?,
        }
        prepared.run("RELEASE work")?;
    }
    prepared.run("COMMIT")?;
    Ok(events)
}

pub(super) fn read(connection: &rusqlite::Connection, queue: &Mutex<mpsc::Receiver<Job>>) {
    let mut prepared = Prepared::new(connection);
    while let Some(job) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
        let began = prepared.run("BEGIN").map(|()| drop(run(&mut prepared, job.work)));
        let _ = job.done.send(began);
        let _ = prepared.run("ROLLBACK");
    }
}

/// Runs a closure, and returns its events unless it wants undoing or panics.
fn run(prepared: &mut Prepared<'_>, work: Work) -> Option<Vec<LoggedEvent>> {
    let mut tx = Tx::new(prepared);
    let verdict = catch_unwind(AssertUnwindSafe(|| work(&mut tx))).unwrap_or(Verdict::Rollback);
    (verdict == Verdict::Commit).then(|| tx.into_events())
}
