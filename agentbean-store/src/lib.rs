//! Storage for the AgentBean hub.
//!
//! A [`Store`] runs closures in transactions and tells of commits. A closure gets a [`Tx`], which
//! has the typed queries and the event log. Those are written once, in SQL that SQLite and Postgres
//! share, so an engine only implements [`Store`] and [`Connection`].
//!
//! ```
//! use agentbean_store::{Audience, Log, SqliteStore, Store, StoreError};
//! use agentbean_contracts::Event;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store: &dyn Store = &SqliteStore::open(folder.path().join("hub.db"))?;
//! let mut commits = store.commits();
//!
//! let event = Event::DeviceWoken { agents_changed: false };
//! // When this returns, the event is on disk.
//! let seq = store.write(move |tx| tx.append(Log::System, Audience::Team, &event)).await?;
//!
//! assert_eq!(commits.recv().await?[0].seq, seq);
//! assert_eq!(store.read(|tx| tx.head(Log::System)).await?, seq);
//! # Ok(()) }
//! ```
//!
//! # Features
//!
//! - `sqlite` (default): `SqliteStore`, with SQLite bundled.
//! - `conformance`: `conformance_tests!`, the suite that every engine must pass.

#[macro_use]
mod record;

mod column;
#[cfg(feature = "conformance")]
pub mod conformance;
mod error;
mod log;
mod queries;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
mod tx;

pub use column::Value;
pub use error::{Result, StoreError};
pub use log::{Audience, Commit, Log, LoggedEvent, RETAINED_EVENTS};
pub use queries::*;
pub use record::Record;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;
pub use store::{Connection, Row, Store, Verdict, Work};
pub use tx::Tx;
