//! The conformance suite on SQLite, and what is particular to its files.

use std::fs;

use agentbean_contracts::{AgentId, DeviceId, Event, TeamId, UserId};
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

#[tokio::test]
async fn a_database_of_the_first_schema_opens_with_its_rows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hub.db");
    let (team, user, device, agent) =
        (TeamId::from_u128(1), UserId::from_u128(1), DeviceId::from_u128(1), AgentId::from_u128(1));
    let setup =
        r#"{"launch":{"kind":"runtime","id":"claude"},"folder":"/app","mode":"plan","model":null}"#;
    let first_schema = include_str!("../src/sqlite/migrations/0001_conversations.sql");
    let sql = format!(
        "{first_schema}
         PRAGMA application_id = 0x4245414e; PRAGMA user_version = 1;
         INSERT INTO teams VALUES ('{team}', 'Team', 'team', 0);
         INSERT INTO users VALUES ('{user}', 'admin', 'admin', 1, 0);
         INSERT INTO devices VALUES ('{device}', '{team}', '{user}', 'laptop', 0, NULL, 0);
         INSERT INTO agents VALUES ('{agent}', '{team}', '{user}', '{device}', 'Bot', 'bot', '{setup}', 'offline', NULL, NULL, 0, 0);"
    );
    rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap();

    let store: &dyn Store = &SqliteStore::open(&path).unwrap();
    let row = store.read(move |tx| tx.agent(agent)).await.unwrap().unwrap();
    assert_eq!(
        (row.device_id, row.level, &*row.setup.unwrap().folder),
        (Some(device), None, "/app")
    );
}
