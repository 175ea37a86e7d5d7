//! The conformance suite on SQLite, and what is particular to its files.

use std::fs;

use agentbean_contracts::Event;
use agentbean_store::{Audience, Log, SqliteStore, Store, StoreError};

agentbean_store::conformance_tests!({
    let folder = tempfile::tempdir().unwrap();
    (SqliteStore::open(folder.path().join("hub.db")).unwrap(), folder)
});

#[tokio::test]
async fn what_was_written_is_there_after_reopening() {
    let folder = tempfile::tempdir().unwrap();
    for expected in 1..=2 {
        let store: &dyn Store = &SqliteStore::open(folder.path().join("hub.db")).unwrap();
        let event = Event::DeviceWoken { agents_changed: true };
        assert_eq!(
            store.write(move |tx| tx.append(Log::System, Audience::Team, &event)).await,
            Ok(expected)
        );
    }
}

#[test]
fn a_newer_or_foreign_database_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let [newer, foreign, text] = ["newer", "foreign", "text"].map(|name| folder.path().join(name));
    drop(SqliteStore::open(&newer).unwrap());
    rusqlite::Connection::open(&newer).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE theirs (a)").unwrap();
    fs::write(&text, "not a database\n".repeat(100)).unwrap();

    for path in [newer, foreign, text] {
        let before = fs::read(&path).unwrap();
        match SqliteStore::open(&path).unwrap_err() {
            StoreError::TooNew { found, .. } => assert!(found == 999 && path.ends_with("newer")),
            other => assert_eq!(other, StoreError::Foreign),
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}
