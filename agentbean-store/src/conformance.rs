//! The tests that every engine must pass.
//!
//! In a test module, pass [`conformance_tests!`](crate::conformance_tests) an expression that gives a
//! new, empty store and a value to keep alive for as long as the test runs:
//!
//! ```
//! agentbean_store::conformance_tests!({
//!     let folder = tempfile::tempdir().unwrap();
//!     (agentbean_store::SqliteStore::open(folder.path().join("hub.db")).unwrap(), folder)
//! });
//! # fn main() {}
//! ```
//!
//! Each function here is one of those tests, and panics if the engine fails it.

#![expect(clippy::unwrap_used, clippy::panic, reason = "these are tests")]

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll};

use agentbean_contracts::*;
use tokio::task::JoinSet;

use crate::*;

/// Declares one `#[tokio::test]` for each function of [`conformance`](crate::conformance).
#[macro_export]
macro_rules! conformance_tests {
    ($new_store:expr) => {
        $crate::conformance_tests!($new_store =>
            a_failure_undoes_only_itself,
            events_are_numbered_without_gaps_and_announced_in_order,
            a_locked_read_decide_write_loses_no_update,
            a_write_outlives_its_caller,
            a_read_sees_one_snapshot_and_cannot_write,
            keys_and_references_are_enforced,
            text_round_trips_and_history_pages_both_ways,
            the_log_is_bounded_and_knows_how_far_it_reaches
        );
    };
    ($new_store:expr => $($test:ident),+) => {$(
        #[tokio::test(flavor = "multi_thread")]
        async fn $test() {
            let (store, _kept_alive) = $new_store;
            $crate::conformance::$test(std::sync::Arc::new(store)).await;
        }
    )+};
}

const TEAM: TeamId = TeamId::from_u128(1);
const USER: UserId = UserId::from_u128(1);
const CHANNEL: ChannelId = ChannelId::from_u128(1);
const EVENT: Event = Event::DeviceWoken { agents_changed: false };

fn team(number: u128) -> Team {
    Team {
        id: TeamId::from_u128(number),
        name: "0".into(),
        slug: number.to_string(),
        created_at: Timestamp(0),
    }
}

fn message(seq: u64, body: &str) -> Message {
    Message {
        id: MessageId::from_u128(seq.into()),
        channel_id: CHANNEL,
        seq,
        thread_id: None,
        sender_kind: SenderKind::Human,
        user_id: Some(USER),
        agent_id: None,
        sender_name: "name".into(),
        body: body.into(),
        mentions: Vec::new(),
        client_message_id: Some(seq.to_string()),
        reply_count: 0,
        run: None,
        notice: Some(Notice::SessionLost),
        created_at: Timestamp(i64::MAX),
    }
}

fn insert_channel(tx: &mut Tx<'_>) -> Result<()> {
    let (name, created_at) = (String::from("name"), Timestamp(0));
    tx.insert(&team(1))?;
    tx.insert(&User {
        id: USER,
        name: name.clone(),
        name_key: name.clone(),
        sysadmin: true,
        created_at,
    })?;
    let channel = Channel {
        direct: None,
        id: CHANNEL,
        team_id: TEAM,
        name: name.clone(),
        private: false,
        created_by: USER,
        created_at,
    };
    tx.insert(&ChannelRow { channel, name_key: name })
}

/// Runs one write for each number at once, and returns which succeeded, in order.
async fn write_together(
    store: &Arc<dyn Store>,
    count: u128,
    work: fn(&mut Tx<'_>, u128) -> Result<()>,
) -> Vec<u128> {
    let writes: JoinSet<_> = (0..count)
        .map(|number| {
            let store = store.clone();
            async move { store.write(move |tx| work(tx, number)).await.ok().map(|()| number) }
        })
        .collect();
    let mut succeeded: Vec<_> = writes.join_all().await.into_iter().flatten().collect();
    succeeded.sort_unstable();
    succeeded
}

/// A closure that fails or panics leaves no row and no event, and harms none beside it.
pub async fn a_failure_undoes_only_itself(store: Arc<dyn Store>) {
    let succeeded = write_together(&store, 60, |tx, number| {
        tx.insert(&team(number))?;
        tx.append(Log::System, Audience::Team, &EVENT)?;
        match number % 4 {
            0 => Ok(()),
            1 => Err(StoreError::Abandoned),
            2 => tx.insert(&team(number)),
            _ => panic!("a closure panics, on purpose"),
        }
    })
    .await;
    assert_eq!(succeeded, (0..60).step_by(4).collect::<Vec<_>>());
    for number in 0..60 {
        let stored = store.read(move |tx| tx.team(TeamId::from_u128(number))).await.unwrap();
        assert_eq!(stored.is_some(), succeeded.contains(&number));
    }
    assert_eq!(store.read(|tx| tx.head(Log::System)).await, Ok(15));
}

/// Each log counts by itself, and listeners hear what the log holds.
pub async fn events_are_numbered_without_gaps_and_announced_in_order(store: Arc<dyn Store>) {
    let mut commits = store.commits();
    write_together(&store, 100, |tx, number| {
        let log = if number % 2 == 0 { Log::System } else { TEAM.into() };
        tx.append(log, Audience::Channel(CHANNEL), &EVENT)?;
        tx.append(log, Audience::Person(USER), &EVENT).map(drop)
    })
    .await;
    let mut heard = Vec::new();
    while heard.len() < 200 {
        heard.extend_from_slice(&commits.recv().await.unwrap());
    }
    for log in [Log::System, TEAM.into()] {
        let stored = store.read(move |tx| tx.events_after(log, 0, usize::MAX)).await.unwrap();
        assert!(stored.iter().map(|event| event.seq).eq(1..=100));
        assert!(heard.iter().filter(|event| event.log == log).eq(&stored));
    }
}

/// Writers that hold a team's lock see each other's changes.
pub async fn a_locked_read_decide_write_loses_no_update(store: Arc<dyn Store>) {
    store.write(insert_channel).await.unwrap();
    write_together(&store, 50, |tx, _| {
        tx.lock(TEAM)?;
        let mut team = tx.team(TEAM)?.unwrap();
        team.created_at.0 += 1;
        tx.save(&team)
    })
    .await;
    assert_eq!(store.read(|tx| tx.team(TEAM)).await.unwrap().unwrap().created_at, Timestamp(50));
}

/// A write is committed and announced even if its caller stops waiting.
pub async fn a_write_outlives_its_caller(store: Arc<dyn Store>) {
    let mut commits = store.commits();
    let (release, released) = std::sync::mpsc::channel::<()>();
    {
        let mut write = pin!(store.write(move |tx| {
            let _ = released.recv();
            tx.append(TEAM, Audience::Team, &EVENT)
        }));
        assert!(poll_fn(|context| Poll::Ready(write.as_mut().poll(context))).await.is_pending());
    }
    drop(release);
    assert_eq!(commits.recv().await.unwrap().len(), 1);
}

/// A read neither sees a commit made while it runs, nor delays it.
pub async fn a_read_sees_one_snapshot_and_cannot_write(store: Arc<dyn Store>) {
    assert!(store.read(|tx| tx.insert(&team(1))).await.is_err());
    let (started, has_started) = tokio::sync::oneshot::channel();
    let (written, was_written) = std::sync::mpsc::channel::<()>();
    let reader = store.clone();
    let read = tokio::spawn(async move {
        let twice = move |tx: &mut Tx<'_>| {
            let first = tx.team(TEAM)?;
            started.send(()).unwrap();
            let _ = was_written.recv();
            Ok::<_, StoreError>((first, tx.team(TEAM)?))
        };
        reader.read(twice).await
    });
    has_started.await.unwrap();
    store.write(insert_channel).await.unwrap();
    drop(written);
    assert_eq!(read.await.unwrap(), Ok((None, None)));
    assert_eq!(store.read(|tx| tx.team(TEAM)).await, Ok(Some(team(1))));
}

/// A duplicate key and a dangling reference are [`StoreError::Constraint`].
pub async fn keys_and_references_are_enforced(store: Arc<dyn Store>) {
    let dangling = store.write(|tx| tx.insert(&message(1, "no channel"))).await;
    assert!(matches!(dangling, Err(StoreError::Constraint(_))), "{dangling:?}");
    store.write(insert_channel).await.unwrap();
    let duplicate =
        store.write(|tx| tx.insert(&Team { id: TeamId::from_u128(2), ..team(1) })).await;
    assert!(matches!(duplicate, Err(StoreError::Constraint(_))), "{duplicate:?}");
}

/// Any text comes back as it went in, but for NUL, and pages join up.
pub async fn text_round_trips_and_history_pages_both_ways(store: Arc<dyn Store>) {
    let bodies = ["'; DROP TABLE messages; --", "$1 ?2 \\", "令牌 🫘\r\n", "007", "", "a\0b"];
    let mut messages: Vec<_> = (1..).zip(bodies).map(|(seq, body)| message(seq, body)).collect();
    let written = messages.clone();
    store.write(insert_channel).await.unwrap();
    store.write(move |tx| written.iter().try_for_each(|message| tx.insert(message))).await.unwrap();
    messages[5].body = "a\u{fffd}b".into();

    let all = History {
        scope: Scope::Roots(CHANNEL),
        after: 0,
        before: u64::MAX,
        oldest_first: true,
        limit: 10,
        bytes: 999,
    };
    let fetch = async |page| store.read(move |tx| tx.history(page)).await.unwrap();
    assert_eq!(fetch(all).await, messages);
    assert_eq!(fetch(History { after: 2, limit: 2, ..all }).await, messages[2..4]);
    assert_eq!(fetch(History { bytes: 1, ..all }).await, messages[..1]);
    let older = fetch(History { before: 4, limit: 2, oldest_first: false, ..all }).await;
    assert!(older.iter().eq(messages[1..3].iter().rev()));
}

/// Old events go, and a cursor before them or beyond the head is known to be useless.
pub async fn the_log_is_bounded_and_knows_how_far_it_reaches(store: Arc<dyn Store>) {
    let reaches = async |cursor| store.read(move |tx| tx.reaches(TEAM, cursor)).await.unwrap();
    assert!(reaches(0).await && !reaches(1).await);
    let head = RETAINED_EVENTS + 1000;
    store
        .write(move |tx| {
            (0..head).try_for_each(|_| tx.append(TEAM, Audience::Team, &EVENT).map(drop))
        })
        .await
        .unwrap();
    assert!(reaches(head).await && reaches(head - RETAINED_EVENTS).await);
    assert!(!reaches(0).await && !reaches(head + 1).await);
}
