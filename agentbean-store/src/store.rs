//! The traits that an engine implements.

use async_trait::async_trait;
use tokio::sync::{broadcast, oneshot};

use crate::{Commit, Log, Result, StoreError, Tx, Value};

/// Whether a closure's changes are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Keep them.
    Commit,
    /// Undo them, and only them.
    Rollback,
}

/// A closure for an engine to run, on a thread that may block.
pub type Work = Box<dyn FnOnce(&mut Tx<'_>) -> Verdict + Send>;

/// A database. Callers use `read` and `write` on `dyn Store`; engines implement these methods.
#[async_trait]
pub trait Store: Send + Sync + 'static {
    /// Runs `work` on one consistent snapshot, in which writing is an error.
    async fn run_read(&self, work: Work) -> Result<()>;

    /// Runs `work` in a write transaction, and returns once that is durable or undone.
    ///
    /// Once polled, the work runs and its events are announced even if the caller goes away.
    async fn run_write(&self, work: Work) -> Result<()>;

    /// The events of every commit from now on, in each log's order. A receiver that lags misses
    /// some, and reads them from the log.
    fn commits(&self) -> broadcast::Receiver<Commit>;
}

impl dyn Store {
    /// Runs `work` on one consistent snapshot.
    pub async fn read<T, E>(
        &self,
        work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<StoreError> + Send + 'static,
    {
        let (work, mut result) = erase(work);
        self.run_read(work).await?;
        result.try_recv().map_err(|_| StoreError::Abandoned)?
    }

    /// Runs `work` in a write transaction. On `Ok` its changes are on disk; on `Err` it changed nothing.
    pub async fn write<T, E>(
        &self,
        work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<StoreError> + Send + 'static,
    {
        let (work, mut result) = erase(work);
        self.run_write(work).await?;
        result.try_recv().map_err(|_| StoreError::Abandoned)?
    }
}

/// Takes the result's type out of a closure, so that `Store` can be a trait object.
fn erase<T: Send + 'static, E: Send + 'static>(
    work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static,
) -> (Work, oneshot::Receiver<Result<T, E>>) {
    let (sender, receiver) = oneshot::channel();
    let work: Work = Box::new(move |tx| {
        let result = work(tx);
        let verdict = if result.is_ok() { Verdict::Commit } else { Verdict::Rollback };
        let _ = sender.send(result);
        verdict
    });
    (work, receiver)
}

/// An engine's side of an open transaction. Statements number their parameters `$1`, `$2`, ….
pub trait Connection {
    /// Runs a statement, and returns how many rows it changed.
    fn execute(&mut self, sql: &str, params: &[Value<'_>]) -> Result<u64>;

    /// Runs a query, and passes each row to `visit` until that returns `false`.
    fn query(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<bool>,
    ) -> Result<()>;

    /// Keeps other writers out of this log's team until the transaction ends.
    ///
    /// Returns whether another writer may have changed the team since this transaction began. That is
    /// never so in a read, or on an engine with one writer.
    fn lock(&mut self, log: Log) -> Result<bool>;
}

/// One row of a query's result.
pub trait Row {
    /// The column at this position.
    fn value(&self, position: usize) -> Result<Value<'_>>;
}
