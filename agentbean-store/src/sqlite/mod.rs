//! The SQLite engine: WAL, full synchronisation, one writer and a pool of readers.

mod connection;
mod migrate;
mod workers;

use std::{
    path::Path,
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
};

use async_trait::async_trait;
use tokio::sync::{broadcast, oneshot};

use self::workers::Job;
use crate::{Commit, Result, Store, StoreError, Work};

/// Commits that a listener may fall behind by.
const COMMIT_BACKLOG: usize = 256;

/// A [`Store`] in one SQLite file.
///
/// The writer commits whatever is waiting as one group, so many callers share a disk sync. Dropping
/// the store finishes the work already submitted.
#[derive(Debug)]
pub struct SqliteStore {
    writes: mpsc::Sender<Job>,
    reads: mpsc::Sender<Job>,
    commits: broadcast::Sender<Commit>,
    // Dropped last: the threads end once both queues above have closed.
    _threads: Threads,
}

impl SqliteStore {
    /// Opens or creates the database, and migrates it.
    ///
    /// Before a migration it copies the database to `PATH.schema-N`, so that an upgrade can be undone.
    /// A database from a newer release, or from another program, is refused untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let writer = connection::open_writer(path)?;
        // Declared first so that, if a reader fails to open, it is dropped after the queues.
        let mut threads = Threads(Vec::new());
        let commits = broadcast::Sender::new(COMMIT_BACKLOG);
        let (writes, queue) = mpsc::channel();
        let announce = commits.clone();
        threads.spawn("sqlite-writer", move || workers::write(&writer, &queue, &announce))?;

        let (reads, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4)) {
            let (reader, queue) = (connection::open_reader(path)?, queue.clone());
            threads.spawn("sqlite-reader", move || workers::read(&reader, &queue))?;
        }
        Ok(Self { writes, reads, commits, _threads: threads })
    }
}

async fn submit(queue: &mpsc::Sender<Job>, work: Work) -> Result<()> {
    let (done, outcome) = oneshot::channel();
    queue.send(Job { work, done }).map_err(|_| StoreError::Abandoned)?;
    outcome.await.unwrap_or(Err(StoreError::Abandoned))
}

#[async_trait]
impl Store for SqliteStore {
    async fn run_read(&self, work: Work) -> Result<()> {
        submit(&self.reads, work).await
    }

    async fn run_write(&self, work: Work) -> Result<()> {
        submit(&self.writes, work).await
    }

    fn commits(&self) -> broadcast::Receiver<Commit> {
        self.commits.subscribe()
    }
}

#[derive(Debug)]
struct Threads(Vec<JoinHandle<()>>);

impl Threads {
    fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let thread = thread::Builder::new().name(name.into()).spawn(work);
        self.0.push(thread.map_err(|error| StoreError::Unavailable(error.to_string()))?);
        Ok(())
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        // A closure may own the last handle to the store, and a thread cannot wait for itself.
        let others =
            self.0.drain(..).filter(|handle| handle.thread().id() != thread::current().id());
        others.for_each(|handle| drop(handle.join()));
    }
}
