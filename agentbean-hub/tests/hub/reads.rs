//! What happens between the hub's two decisions on a read.

use std::time::Duration;

use agentbean_client::Client;
use agentbean_contracts::*;
use futures_util::future::join_all;

use crate::{sharing::*, world::World};

struct Race {
    world: World,
    device: PlayedDevice,
    project: Project,
    agent: Client,
    pairing: Pairing,
    grant: Grant,
}

impl Race {
    async fn new(approval: fn(ApprovalId) -> ApproveAccess) -> Self {
        let world = World::new().await;
        let mut device = PlayedDevice::connect(&world.device, world.team_id).await;
        let project = device.share(world.client(), world.device_id, "/work/app").await;
        let (agent, secret) = world.pair("codex", AccessLevel::AskBeforeRead).await.unwrap();
        let request = agent.call(request_for(AccessScope::Project, "")).await.unwrap();
        let grant = world.call(approval(request.id)).await;
        Self { world, device, project, agent, pairing: secret.pairing, grant }
    }
}

fn text() -> ReadOutcome {
    let (path, content) = ("a".into(), "file text".into());
    ReadOutcome::Text(FileText {
        path,
        content,
        start_line: 1,
        end_line: 1,
        total_lines: 1,
        next_cursor: None,
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn of_64_readers_with_one_use_exactly_one_is_answered() {
    let Race { agent, mut device, world: _world, .. } = Race::new(once).await;
    let all_at_once = async {
        let mut orders = Vec::new();
        while orders.len() < 64 {
            orders.push(device.order().await);
        }
        join_all(orders.iter().map(|order| device.answer(order, text()))).await;
    };
    let (results, ()) =
        tokio::join!(join_all((0..64).map(|_| agent.call(read_of("a")))), all_at_once);
    let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(reason).collect();
    assert_eq!(refusals, ["access.not_granted"; 63]);
}

#[tokio::test]
async fn whatever_ends_access_during_a_read_withholds_its_outcome() {
    let missing = ReadOutcome::Refused(
        ApiError::new(ErrorCode::NotFound, "no file").because("path.not_found"),
    );
    for (change, outcome, expected) in [
        ("grant:revoke", text(), "access.not_granted"),
        ("grant:revoke", missing, "access.not_granted"),
        ("expiry", text(), "access.not_granted"),
        ("access:set-level", text(), "access.chat_only"),
        ("project:unshare", text(), "project.none"),
        ("pairing:rotate", text(), "unauthenticated"),
        ("pairing:revoke", text(), "unauthenticated"),
        ("agent:remove", text(), "unauthenticated"),
        ("gateway:disconnect", text(), "gateway.disconnected"),
    ] {
        let Race { world, mut device, project, agent, pairing, grant } =
            Race::new(|id| for_minutes(id, 5)).await;
        let meanwhile = async {
            let order = device.order().await;
            if change == "expiry" {
                rusqlite::Connection::open(world.database())
                    .unwrap()
                    .execute("UPDATE grants SET expires_at = 1", [])
                    .unwrap();
            } else {
                let input = serde_json::json!({
                    "grantId": grant.id, "agentId": pairing.agent_id, "level": "chat_only", "projectId": project.id,
                    "clientId": pairing.client_id, "teamId": world.team_id,
                });
                assert!(
                    world.client().call_json(change, input.to_string().into()).await.unwrap().ok
                );
            }
            device.answer(&order, outcome).await;
        };
        assert_eq!(
            reason(tokio::join!(agent.call(read_of("a")), meanwhile).0),
            expected,
            "{change}"
        );
    }
}

#[tokio::test]
async fn a_read_like_the_last_is_still_decided_in_full() {
    let sharing = Sharing::new().await;
    let grant = sharing.call(for_minutes(sharing.request(AccessScope::Project, "").await, 5)).await;
    let read_twice = async || {
        [sharing.read("README.md").await.unwrap(), sharing.read("README.md").await.unwrap()]
    };
    read_twice().await;
    let second = sharing.device.share("second", &[("README.md", "second text")]).await.unwrap();
    assert_eq!(reason(sharing.read("README.md").await), "project.ambiguous");
    sharing.call(UnshareProject { project_id: second.id }).await;
    read_twice().await;
    sharing.call(RevokeGrant { grant_id: grant.id }).await;
    assert_eq!(reason(sharing.read("README.md").await), "access.not_granted");

    sharing.set_level(AccessLevel::TrustedRead).await;
    read_twice().await;
    sharing.call(UnshareProject { project_id: sharing.project.id }).await;
    sharing.device.share("second", &[]).await.unwrap();
    assert_eq!(read_twice().await, ["second text"; 2]);
    let reads =
        sharing.audit().await.into_iter().filter(|record| record.action == AuditAction::ReadFile);
    assert_eq!(reads.count(), 10);
}

#[tokio::test]
async fn a_read_whose_caller_leaves_is_audited_and_spends_nothing() {
    let Race { world, mut device, agent, .. } = Race::new(once).await;
    tokio::select! {
        result = agent.call(read_of(&format!("{}a", "./".repeat(300)))) => unreachable!("{result:?}"),
        _ = device.order() => {}
    }
    let refusals = ListAudit {
        team_id: world.team_id,
        query: None,
        refused_only: true,
        paging: Paging::default(),
    };
    let recorded = async {
        loop {
            if let Some(record) = world.call(refusals.clone()).await.items.pop() {
                break record;
            }
        }
    };
    let record = tokio::time::timeout(Duration::from_secs(15), recorded).await.unwrap();
    assert_eq!((&*record.target, record.reason.as_deref()), ("a", Some("read.abandoned")));
    assert_eq!(agent.call(GetPermissions {}).await.unwrap().grants.len(), 1);
}

#[tokio::test]
async fn only_the_sharing_device_can_answer_a_read() {
    let Race { world, mut device, agent, .. } = Race::new(once).await;
    let other = world.call(RegisterDevice { team_id: world.team_id, name: "other".into() }).await;
    let answers = async {
        let order = device.order().await;
        let forged = ReadOutcome::Refused(ApiError::new(ErrorCode::Forbidden, "forged"));
        let forged = AnswerRead { read_id: order.read_id, outcome: forged };
        Client::new(world.url(), &other.token).unwrap().call(forged).await.unwrap();
        device.answer(&order, text()).await;
    };
    assert_eq!(tokio::join!(agent.call(read_of("a")), answers).0.unwrap().content, "file text");
}

#[tokio::test]
async fn an_absent_device_fails_the_read_and_spends_nothing() {
    let mut sharing = Sharing::new().await;
    sharing.call(once(sharing.request(AccessScope::Project, "").await)).await;
    sharing.device.stop().await.unwrap();
    assert_eq!(reason(sharing.read("README.md").await), "device.offline");
    assert!(!sharing.agent.call(RegisterPeer {}).await.unwrap().projects[0].online);
    sharing.device.restart().await.unwrap();
    assert!(sharing.read("README.md").await.is_ok());

    let world = World::with(|settings| settings.read_patience = Duration::from_millis(1)).await;
    let _silent = PlayedDevice::connect(&world.device, world.team_id).await;
    let share = ShareProject { device_id: world.device_id, folder: "/work".into(), name: None };
    assert_eq!(reason(world.client().call(share).await), "device.silent");
}

#[tokio::test]
async fn sharing_checks_the_folder_and_keeps_names_apart() {
    let sharing = Sharing::new().await;
    let share = |folder: &std::path::Path, name: Option<&str>| {
        let (folder, name) = (folder.display().to_string(), name.map(String::from));
        sharing.client().call(ShareProject { device_id: sharing.device.id(), folder, name })
    };
    let app = sharing.device.folder_of("app");
    assert!(share(&app.join("missing"), None).await.is_err());
    assert!(share(sharing.device.state_folder(), None).await.is_err());
    assert_eq!(reason(share("app".as_ref(), None).await), "invalid_input");
    assert_eq!(reason(share(&app.join("src"), Some("APP")).await), "conflict");
    let renamed = share(&app, Some("Main")).await.unwrap();
    assert_eq!((renamed.id, &*renamed.name), (sharing.project.id, "Main"));
    assert_eq!(sharing.device.share("lib@2", &[]).await.unwrap().name, "lib-2");
    let projects = sharing.client().all(|paging| ListProjects { team_id: sharing.team_id, paging });
    assert_eq!(projects.await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_query_past_a_limit_is_refused() {
    let sharing = Sharing::new().await;
    sharing.set_level(AccessLevel::TrustedRead).await;
    let read = ReadFile { max_bytes: Some(limits::READ_BYTES + 1), ..read_of("README.md") };
    assert_eq!(reason(sharing.agent.call(read).await), "too_large");
    let search = SearchProject { query: "x".repeat(1 << 20), ..SearchProject::default() };
    assert_eq!(reason(sharing.agent.call(search).await), "too_large");
    assert_eq!(reason(sharing.read(&"x/".repeat(1 << 19)).await), "path.invalid");
}
