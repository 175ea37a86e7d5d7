use std::time::Duration;

use agentbean_client::Client;
use agentbean_contracts::*;

use crate::{sharing::*, world::*};

fn client_of(sharing: &Sharing, secret: &PairingSecret) -> Client {
    Client::paired(sharing.url(), secret.pairing.client_id, &secret.client_secret).unwrap()
}

#[tokio::test]
async fn an_identity_needs_its_own_id_and_secret_together() {
    let mut sharing = Sharing::new().await;
    let (mine, theirs) = (
        sharing.identity.clone(),
        sharing.pair("other", AccessLevel::TrustedRead).await.unwrap().1,
    );
    let id = mine.pairing.client_id;
    for _ in 0..2 {
        for (id, secret) in [
            (id, ""),
            (id, &theirs.client_secret),
            (id, &sharing.admin().token),
            (theirs.pairing.client_id, &mine.client_secret),
            (ClientId::from_u128(1), &mine.client_secret),
        ] {
            let impostor = Client::paired(sharing.url(), id, secret).unwrap();
            assert_eq!(code(impostor.call(RegisterPeer {}).await), ErrorCode::Unauthenticated);
        }
        let input =
            serde_json::json!({ "agentId": theirs.pairing.agent_id, "name": "other" }).to_string();
        assert_eq!(
            sharing.agent.call_json("peer:register", input.into()).await.unwrap().data.unwrap()["name"],
            "codex"
        );
        sharing.hub.restart().await.unwrap();
    }
    assert_eq!(
        code(sharing.agent.connect(sharing.team_id, None).1.connected().await),
        ErrorCode::Unauthenticated
    );
}

#[tokio::test]
async fn rotating_ends_the_old_secret_and_its_wait_and_keeps_the_grants() {
    let sharing = Sharing::new().await;
    sharing.call(for_minutes(sharing.request(AccessScope::Project, "").await, 5)).await;
    sharing.read("README.md").await.unwrap();
    let wait = waiting(&sharing.agent).await;
    let rotated =
        sharing.call(RotatePairing { client_id: sharing.identity.pairing.client_id }).await;
    assert_eq!(code(wait.await.unwrap()), ErrorCode::Unauthenticated);
    for _ in 0..2 {
        assert_eq!(code(sharing.read("README.md").await), ErrorCode::Unauthenticated);
        assert!(client_of(&sharing, &rotated).call(read_of("README.md")).await.is_ok());
    }
}

#[tokio::test]
async fn a_revoked_identity_can_be_paired_again_with_its_messages_and_no_access() {
    let sharing = Sharing::new().await;
    let (Pairing { client_id, agent_id, .. }, team_id) =
        (sharing.identity.pairing.clone(), sharing.team_id);
    let pair = |name: &str| sharing.client().call(CreatePairing { team_id, name: name.into() });
    for taken in ["CODEX", "admin"] {
        assert_eq!(code(pair(taken).await), ErrorCode::Conflict);
    }
    sharing.call(for_minutes(sharing.request(AccessScope::Project, "").await, 5)).await;
    sharing.read("README.md").await.unwrap();
    let other = sharing.pair("other", AccessLevel::ChatOnly).await.unwrap().0;
    let wait = waiting(&sharing.agent).await;

    assert!(sharing.call(RevokePairing { client_id }).await.revoked);
    assert_eq!(code(wait.await.unwrap()), ErrorCode::Unauthenticated);
    assert_eq!(reason(other.call(message_to("codex", "hello")).await), "peer.unknown");
    assert_eq!(code(sharing.client().call(RotatePairing { client_id }).await), ErrorCode::Conflict);
    let raise = SetAccessLevel { agent_id, level: AccessLevel::TrustedRead };
    assert_eq!(code(sharing.client().call(raise).await), ErrorCode::Conflict);
    sharing.send("@codex for later").await.unwrap();

    let again = pair("Codex").await.unwrap();
    assert_eq!(code(sharing.agent.call(RegisterPeer {}).await), ErrorCode::Unauthenticated);
    let agent = client_of(&sharing, &again);
    let status = agent.call(RegisterPeer {}).await.unwrap();
    assert_eq!(
        (status.agent_id, status.level, status.unread),
        (agent_id, AccessLevel::ChatOnly, 1)
    );
    assert_eq!(agent.call(GetPermissions {}).await.unwrap().grants, []);

    sharing.call(RemoveAgent { agent_id }).await;
    assert_eq!(code(agent.call(RegisterPeer {}).await), ErrorCode::Unauthenticated);
    assert_ne!(pair("codex").await.unwrap().pairing.agent_id, agent_id);
}

#[tokio::test]
async fn a_paired_agent_is_online_while_it_calls() {
    let world = World::with(|settings| settings.peer_silence = Duration::from_millis(1)).await;
    let (agent, secret) = world.pair("codex", AccessLevel::ChatOnly).await.unwrap();
    agent.call(RegisterPeer {}).await.unwrap();
    let mut statuses = Vec::new();
    let third_status = |event| {
        if let Event::AgentUpdated { agent } = event
            && agent.id == secret.pairing.agent_id
        {
            assert_eq!((agent.device_id, agent.level), (None, Some(AccessLevel::ChatOnly)));
            statuses.push(agent.status);
        }
        (statuses.len() == 3).then_some(())
    };
    world.event(third_status).await.unwrap();
    assert_eq!(statuses, [AgentStatus::Offline, AgentStatus::Online, AgentStatus::Offline]);
}
