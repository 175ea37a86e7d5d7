use std::time::Duration;

use agentbean_acp::*;
use agentbean_testkit::agent::Action;

use crate::rig::*;

#[tokio::test]
async fn a_resumed_session_has_its_mode_again_and_replays_nothing() {
    let rig = Rig::new(PermissionMode::Plan, &[]).into_runtime("loads-unknown-sessions = true");
    let mut first = rig.start().await;
    assert_eq!(first.origin(), Origin::New);
    play(&mut first, &[Action::say("history")]).await;
    let id = first.id().to_owned();
    first.close().await;

    let mut second = rig.builder().resume(&id).start().await.unwrap();
    assert_eq!((second.origin(), second.id()), (Origin::Loaded, id.as_str()));
    assert_echoes(&mut second).await;
    assert_eq!(rig.methods(), "initialize new set_mode prompt initialize load set_mode prompt");
    assert_eq!((rig.log()[6].mode(), rig.log()[7].session_id()), (Some("plan"), Some(id.as_str())));
}

#[tokio::test]
async fn a_session_that_cannot_be_loaded_is_lost_and_the_new_one_has_the_mode() {
    let plan = |flags| Rig::new(PermissionMode::Plan, flags);
    for rig in [
        plan(&[]),
        plan(&["--crash", "session/load"]),
        plan(&["--load-any"]).into_runtime("loads-unknown-sessions = true"),
    ] {
        let mut session = rig.builder().resume("unknown").start().await.unwrap();
        assert_eq!(session.origin(), Origin::Lost);
        assert_ne!(session.id(), "unknown");
        assert_echoes(&mut session).await;
        assert!(rig.methods().ends_with("new set_mode prompt"), "{}", rig.methods());
    }
}

#[tokio::test]
async fn models_are_listed_checked_and_set_by_either_method() {
    for (flags, methods, key) in [
        (&[][..], "initialize new set_model set_mode", "modelId"),
        (&["--config-options"], "initialize new set_config_option set_config_option", "value"),
    ] {
        let mut rig = Rig::new(PermissionMode::Default, flags);
        rig.setup.model = Some("large".into());
        let session = rig.start().await;
        let ids: Vec<_> = session.models().iter().map(|model| model.id.as_str()).collect();
        assert_eq!(ids, ["small", "large"]);
        assert_eq!(rig.methods(), methods);
        assert_eq!(rig.log()[2].params[key], "large");

        rig.setup.model = Some("huge".into());
        let failure = rig.builder().start().await.unwrap_err().failure();
        assert_eq!(failure.kind, FailureKind::BadSetup);
        assert!(failure.detail.unwrap().ends_with("use one of: small, large"));
    }
}

#[tokio::test]
async fn an_agent_that_dies_or_stalls_while_starting_is_reported() {
    let crashing = Rig::new(PermissionMode::Default, &["--crash", "initialize"]);
    let failure = crashing.builder().resume("any").start().await.unwrap_err().failure();
    assert_eq!(failure.kind, FailureKind::AgentExited);
    assert!(failure.detail.unwrap().contains("crashed on initialize"));

    let stalling = Rig::new(PermissionMode::Default, &["--stall", "initialize"]);
    let started = stalling.builder().start_timeout(Duration::from_millis(50)).start().await;
    assert!(matches!(started, Err(Error::Unresponsive { .. })));
}

#[test]
fn the_types_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    fn sent(_: impl Send) {}
    shared::<(Catalogue, Session, PermissionRequest, Error)>();
    sent(async {
        let mut session = Rig::plain().start().await;
        session.prompt(["hi"]).next().await.unwrap();
        session.close().await;
    });
}
