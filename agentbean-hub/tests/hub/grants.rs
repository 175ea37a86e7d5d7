use std::time::Duration;

use AccessScope::{Directory, File};
use agentbean_client::Client;
use agentbean_contracts::*;
use agentbean_testkit::hub::TestDevice;

use crate::sharing::*;

#[tokio::test]
async fn each_level_allows_what_it_says() {
    let sharing = Sharing::new().await;
    let (newcomer, secret) = sharing.pair("newcomer", AccessLevel::default()).await.unwrap();
    assert_eq!(secret.pairing.level, AccessLevel::ChatOnly);
    assert_eq!(reason(newcomer.call(read_of("README.md")).await), "access.chat_only");
    assert_eq!(reason(newcomer.call(request_for(File, "README.md")).await), "access.chat_only");

    assert_eq!(reason(sharing.read("README.md").await), "access.not_granted");
    assert_eq!(reason(sharing.read("no-such-file").await), "access.not_granted");

    sharing.set_level(AccessLevel::TrustedRead).await;
    assert_eq!(sharing.read("README.md").await.unwrap(), "readme text\n");
    assert_eq!(reason(sharing.read(".env").await), "file.protected");
    assert_eq!(
        reason(sharing.agent.call(request_for(File, "README.md")).await),
        "request.needless"
    );
}

#[tokio::test]
async fn a_grant_opens_its_scope_and_no_more_for_its_agent_alone() {
    let sharing = Sharing::new().await;
    let request = sharing.request(Directory, "./src/").await;
    assert_eq!(reason(sharing.read("src/main.rs").await), "access.not_granted");
    let grant = sharing.call(for_minutes(request, 5)).await;
    assert_eq!((&*grant.target.path, grant.once), ("src", false));

    for _ in 0..2 {
        assert!(sharing.read("src/main.rs").await.unwrap().contains("source text"));
    }
    let search = |path: &str| SearchProject {
        place: ProjectPlace::at(path),
        query: "text".into(),
        ..Default::default()
    };
    let found = sharing.agent.call(search("src")).await.unwrap().items;
    assert_eq!(
        found,
        [LineMatch { path: "src/main.rs".into(), line: 2, text: "// source text".into() }]
    );
    for refused in [
        reason(sharing.read("README.md").await),
        reason(sharing.read("src-old/main.rs").await),
        reason(sharing.agent.call(search("")).await),
        reason(sharing.agent.call(ListFiles::default()).await),
        reason(sharing.agent.call(GetGitStatus::default()).await),
        reason(sharing.agent.call(GetGitDiff::default()).await),
    ] {
        assert_eq!(refused, "access.not_granted");
    }
    assert_eq!(reason(sharing.read("src/../README.md").await), "path.invalid");
    let other = sharing.pair("other", AccessLevel::AskBeforeRead).await.unwrap().0;
    assert_eq!(reason(other.call(read_of("src/main.rs")).await), "access.not_granted");

    assert_eq!(sharing.call(RevokeGrant { grant_id: grant.id }).await.status, GrantStatus::Revoked);
    assert_eq!(reason(sharing.read("src/main.rs").await), "access.not_granted");
}

#[tokio::test]
async fn a_refused_read_does_not_spend_a_one_use_grant() {
    let sharing = Sharing::new().await;
    sharing.call(once(sharing.request(AccessScope::Project, "").await)).await;
    assert_eq!(reason(sharing.read(".env").await), "file.protected");
    assert_eq!(reason(sharing.read("missing").await), "path.not_found");
    assert!(sharing.read("README.md").await.is_ok());
    assert_eq!(reason(sharing.read("README.md").await), "access.not_granted");
    assert_eq!(sharing.grants().await[0].status, GrantStatus::Spent);
}

#[tokio::test]
async fn a_request_is_an_approval_in_the_owners_inbox_and_is_answered_once() {
    let mut sharing = Sharing::new().await;
    let approval_id = sharing.request(File, "README.md").await;
    assert_eq!(sharing.request(File, "./README.md").await, approval_id);
    sharing.hub.restart().await.unwrap();
    sharing.device.restart().await.unwrap();

    let team_id = sharing.team_id;
    let [approval] = sharing
        .call(ListApprovals { team_id, paging: Paging::default() })
        .await
        .items
        .try_into()
        .unwrap();
    assert_eq!((approval.id, approval.dispatch_id), (approval_id, None));
    assert_eq!(approval.access.unwrap().reason, "to help");
    let reply = |option_id: &str| {
        sharing.client().call(ReplyApproval { approval_id, option_id: option_id.into() })
    };
    assert_eq!(reason(reply("minutes-999999").await), "invalid_input");
    for minutes in [0, limits::GRANT_MINUTES + 1] {
        assert_eq!(
            reason(sharing.client().call(for_minutes(approval_id, minutes)).await),
            "invalid_input"
        );
    }

    let wait = waiting(&sharing.agent).await;
    let allow =
        approval.options.iter().find(|option| option.kind == OptionKind::AllowOnce).unwrap();
    assert_eq!(reply(&allow.option_id).await.unwrap().status, ApprovalStatus::Approved);
    let decided = wait.await.unwrap().unwrap().decided;
    assert_eq!((decided[0].id, decided[0].status), (approval_id, ApprovalStatus::Approved));
    assert_eq!(reason(reply(&allow.option_id).await), "conflict");
    assert_eq!(reason(sharing.client().call(DenyAccess { approval_id }).await), "conflict");
    assert_eq!(sharing.agent.call(GetPermissions {}).await.unwrap().grants.len(), 1);
    assert!(sharing.read("README.md").await.is_ok());
}

#[tokio::test]
async fn a_decision_is_reported_until_it_is_acknowledged_or_acted_on() {
    let sharing = Sharing::new().await;
    let (denied, approved) =
        (sharing.request(File, "a").await, sharing.request(File, "README.md").await);
    sharing.call(DenyAccess { approval_id: denied }).await;
    sharing.call(for_minutes(approved, 5)).await;
    let decided = async |cursor| {
        let inbox =
            sharing.agent.call(WaitForMessage { cursor, timeout_seconds: Some(0) }).await.unwrap();
        (
            inbox.decided.iter().map(|request| (request.id, request.status)).collect::<Vec<_>>(),
            inbox.next_cursor,
        )
    };
    let (both, cursor) = decided(None).await;
    assert_eq!(both, [(denied, ApprovalStatus::Rejected), (approved, ApprovalStatus::Approved)]);
    assert_eq!(sharing.agent.call(RegisterPeer {}).await.unwrap().unread, 0);
    sharing.read("README.md").await.unwrap();
    assert_eq!(decided(None).await.0, both[..1]);
    assert_eq!(decided(Some(cursor)).await.0, []);
    assert_eq!(decided(None).await.0, []);

    sharing.call(DenyAccess { approval_id: sharing.request(File, "b").await }).await;
    assert_eq!(
        sharing.agent.call(GetPermissions {}).await.unwrap().requests[0].status,
        ApprovalStatus::Rejected
    );
    assert_eq!(decided(None).await.0, []);
}

#[tokio::test]
async fn a_denied_or_expired_request_grants_nothing() {
    let sharing = Sharing::new().await;
    let approval_id = sharing.request(File, "README.md").await;
    assert_eq!(sharing.call(DenyAccess { approval_id }).await.status, ApprovalStatus::Rejected);
    assert_eq!(reason(sharing.client().call(once(approval_id)).await), "conflict");
    assert_eq!(sharing.grants().await, []);

    let sharing = Sharing::with(|settings| settings.approval_lifetime = Duration::ZERO).await;
    let approval_id = sharing.request(File, "README.md").await;
    assert_eq!(reason(sharing.client().call(once(approval_id)).await), "conflict");
    let expiry = |event| {
        matches!(event, Event::ApprovalUpdated { approval } if approval.status == ApprovalStatus::Expired).then_some(())
    };
    sharing.event(expiry).await.unwrap();
    assert!(sharing.audit().await.iter().any(|record| record.action == AuditAction::CloseAccess));
}

#[tokio::test]
async fn a_request_says_exactly_what_it_would_open() {
    let sharing = Sharing::new().await;
    for (scope, path) in [(Directory, "."), (AccessScope::Project, "src")] {
        let target = sharing.agent.call(request_for(scope, path)).await.unwrap().wish.target;
        assert_eq!((target.scope, &*target.path), (AccessScope::Project, ""));
    }
    for (path, expected) in
        [("", "path.invalid"), ("../x", "path.invalid"), (".env", "file.protected")]
    {
        assert_eq!(reason(sharing.agent.call(request_for(File, path)).await), expected);
    }
    for (text, expected) in
        [(" ".into(), "invalid_input"), ("x".repeat(limits::REASON_BYTES + 1), "too_large")]
    {
        assert_eq!(
            reason(
                sharing.agent.call(RequestAccess { reason: text, ..request_for(File, "a") }).await
            ),
            expected
        );
    }
    for number in 1..20 {
        sharing.request(File, &number.to_string()).await;
    }
    assert_eq!(reason(sharing.agent.call(request_for(File, "one more")).await), "request.too_many");
}

#[tokio::test]
async fn dropping_to_chat_only_or_unsharing_ends_grants_and_requests_for_good() {
    for unshares in [false, true] {
        let sharing = Sharing::new().await;
        sharing.call(for_minutes(sharing.request(Directory, "src").await, 5)).await;
        sharing.request(File, "README.md").await;
        if unshares {
            sharing.call(UnshareProject { project_id: sharing.project.id }).await;
            assert_eq!(reason(sharing.read("src/main.rs").await), "project.none");
            sharing.device.share("app", &[]).await.unwrap();
        } else {
            sharing.set_level(AccessLevel::ChatOnly).await;
            sharing.set_level(AccessLevel::AskBeforeRead).await;
        }
        assert_eq!(reason(sharing.read("src/main.rs").await), "access.not_granted");
        assert_eq!(sharing.grants().await[0].status, GrantStatus::Revoked);
        assert_eq!(sharing.requests().await[0].status, ApprovalStatus::Closed);
    }
}

#[tokio::test]
async fn only_a_folders_owner_grants_access_to_it() {
    let sharing = Sharing::new().await;
    let team_id = sharing.team_id;
    let owner = Client::new(
        sharing.url(),
        &sharing.hub().add_member(team_id, "owner").await.unwrap().token,
    )
    .unwrap();
    let device = TestDevice::start_for(&owner, team_id, |_| {}).await.unwrap();
    device.share("theirs", &[("notes.md", "their text")]).await.unwrap();
    sharing.set_level(AccessLevel::TrustedRead).await;

    let project = Some("THEIRS".to_owned());
    let read = ReadFile {
        place: ProjectPlace { project: project.clone(), ..ProjectPlace::at("notes.md") },
        ..Default::default()
    };
    assert_eq!(reason(sharing.read("notes.md").await), "project.ambiguous");
    assert_eq!(reason(sharing.agent.call(read.clone()).await), "access.not_granted");
    let request = sharing
        .agent
        .call(RequestAccess { project, ..request_for(File, "notes.md") })
        .await
        .unwrap();
    assert_eq!(sharing.requests().await, []);
    assert_eq!(reason(sharing.client().call(once(request.id)).await), "not_found");

    let grant = owner.call(for_minutes(request.id, 1)).await.unwrap();
    assert_eq!(sharing.agent.call(read.clone()).await.unwrap().content, "their text");
    let audit = owner
        .all(|paging| ListAudit { team_id, query: None, refused_only: false, paging })
        .await
        .unwrap();
    assert_eq!(audit[0].action, AuditAction::ReadFile);
    assert!(audit.iter().all(|record| record.project.as_deref() == Some("theirs")));
    // A manager may take access away, though never give it.
    sharing.call(RevokeGrant { grant_id: grant.id }).await;
    assert_eq!(reason(sharing.agent.call(read).await), "access.not_granted");
}

#[tokio::test]
async fn a_grant_holds_in_its_own_project_only() {
    let sharing = Sharing::new().await;
    sharing.call(for_minutes(sharing.request(AccessScope::Project, "").await, 5)).await;
    sharing.device.share("second", FILES).await.unwrap();
    let read = |project: &str| ReadFile {
        place: ProjectPlace { project: Some(project.into()), ..ProjectPlace::at("README.md") },
        ..Default::default()
    };
    assert!(sharing.agent.call(read(&sharing.project.id.to_string())).await.is_ok());
    assert_eq!(reason(sharing.agent.call(read("second")).await), "access.not_granted");
    assert_eq!(reason(sharing.agent.call(read("third")).await), "project.unknown");
}
