use AuditAction as Did;
use agentbean_contracts::*;

use crate::sharing::*;

#[tokio::test]
async fn everything_allowed_or_refused_is_recorded_and_named_in_its_answer() {
    let sharing = Sharing::new().await;
    let mut named = Vec::new();
    let mut read = async || {
        let ack = sharing.agent.call_json("project:read-file", br#"{"path":"README.md"}"#.into());
        named.push(ack.await.unwrap().audit_event_id.unwrap());
    };
    read().await;
    let grant =
        sharing.call(for_minutes(sharing.request(AccessScope::File, "README.md").await, 5)).await;
    read().await;
    sharing.call(RevokeGrant { grant_id: grant.id }).await;
    sharing.agent.call(message_to("admin", "hello")).await.unwrap();
    sharing.agent.call(message_to("nobody", "hello")).await.unwrap_err();

    let audit = sharing.audit().await;
    let summary: Vec<_> = audit
        .iter()
        .map(|record| {
            (&*record.actor_name, record.action, &*record.target, record.reason.as_deref())
        })
        .collect();
    assert_eq!(
        summary,
        [
            ("admin", Did::Share, "app", None),
            ("admin", Did::Pair, "codex", None),
            ("admin", Did::SetLevel, "codex", None),
            ("codex", Did::ReadFile, "README.md", Some("access.not_granted")),
            ("codex", Did::RequestAccess, "README.md", None),
            ("admin", Did::ApproveAccess, "README.md", None),
            ("codex", Did::ReadFile, "README.md", None),
            ("admin", Did::RevokeGrant, "README.md", None),
            ("codex", Did::SendMessage, "admin", None),
            ("codex", Did::SendMessage, "nobody", Some("peer.unknown")),
        ]
    );
    assert!(audit.iter().all(|record| record.allowed == record.reason.is_none()));
    assert_eq!(named, [audit[3].id.to_string(), audit[6].id.to_string()]);
    assert_eq!(
        (audit[6].project.as_deref(), &audit[6].detail),
        (Some("app"), &grant.id.to_string())
    );

    let search = async |query: &str, refused_only| {
        let page = |paging| ListAudit {
            team_id: sharing.team_id,
            query: Some(query.into()),
            refused_only,
            paging: Paging { limit: Some(2), ..paging },
        };
        sharing.client().all(page).await.unwrap().len()
    };
    assert_eq!(
        [search("readme", false).await, search("readme", true).await, search("", true).await],
        [5, 1, 2]
    );
    assert_eq!(
        [search(&named[0], false).await, search("%", false).await, search("READ_E", false).await],
        [1, 0, 0]
    );
}

#[tokio::test]
async fn no_file_content_search_text_or_secret_reaches_the_database() {
    let mut sharing = Sharing::new().await;
    sharing.set_level(AccessLevel::TrustedRead).await;
    let secret = sharing.identity.client_secret.clone();
    assert!(sharing.read("README.md").await.unwrap().contains("readme text"));
    let search = |query: &str| SearchProject {
        query: query.into(),
        regex: true,
        ..SearchProject::default()
    };
    assert_eq!(sharing.agent.call(search("source text")).await.unwrap().items.len(), 1);
    sharing.agent.call(search("source text(")).await.unwrap_err();
    sharing.read(&secret).await.unwrap_err();
    sharing.agent.call(message_to(&secret, "hello")).await.unwrap_err();

    sharing.hub.stop().await.unwrap();
    let files = ["db", "db-wal"]
        .map(|ending| std::fs::read(sharing.database().with_extension(ending)).unwrap());
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("README.md"));
    for text in ["readme text", "source text", &secret[4..]] {
        assert!(!stored.contains(text), "{text}");
    }
}

#[tokio::test]
async fn a_read_that_cannot_be_recorded_fails_and_spends_nothing() {
    let sharing = Sharing::new().await;
    sharing.call(once(sharing.request(AccessScope::Project, "").await)).await;
    let database = rusqlite::Connection::open(sharing.database()).unwrap();
    database
        .execute_batch(
            "CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'full'); END",
        )
        .unwrap();
    assert_eq!(reason(sharing.read("README.md").await), "internal");
    assert_eq!(reason(sharing.read("missing").await), "internal");
    database.execute_batch("DROP TRIGGER broken").unwrap();
    assert!(sharing.read("README.md").await.is_ok());
}

#[tokio::test]
async fn a_search_of_a_long_log_goes_on_by_cursor() {
    let sharing = Sharing::new().await;
    let fill = "WITH RECURSIVE n(seq) AS (SELECT 4 UNION ALL SELECT seq + 1 FROM n WHERE seq < 45000) \
                INSERT INTO audit SELECT team_id, n.seq, id, at, NULL, 'x', 'project.list', NULL, NULL, '', 1, NULL, '' \
                FROM n, audit WHERE audit.seq = 1";
    rusqlite::Connection::open(sharing.database()).unwrap().execute_batch(fill).unwrap();
    let page = |paging| ListAudit {
        team_id: sharing.team_id,
        query: Some("codex".into()),
        refused_only: false,
        paging,
    };
    let first = sharing.call(page(Paging::default())).await;
    assert!(first.items.is_empty() && first.next_cursor.is_some());
    assert_eq!(sharing.client().all(page).await.unwrap().len(), 2);
}
