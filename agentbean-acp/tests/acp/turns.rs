use agentbean_acp::*;
use agentbean_testkit::agent::{self, Action};
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn steps_arrive_in_order_with_whole_tool_calls() {
    let rig = Rig::new(PermissionMode::BypassPermissions, &[]);
    let script = [
        Action::Think("hm".into()),
        Action::Plan(vec!["look".into()]),
        Action::Run("ls".into()),
        Action::Usage { input: 7, output: 3 },
    ];
    let steps = play(&mut rig.start().await, &script).await.steps;
    let call = ToolCall {
        id: "call-0".into(),
        title: "Run ls".into(),
        tool_kind: ToolKind::Execute,
        command: Some("ls".into()),
        ..ToolCall::default()
    };
    let context =
        Usage { context_tokens: Some(10), context_size: Some(200_000), ..Usage::default() };
    let expected = [
        Step::Thought { text: "hm".into() },
        Step::Plan {
            entries: vec![PlanEntry { text: "look".into(), status: StepStatus::InProgress }],
        },
        Step::Tool(call.clone()),
        Step::Tool(call.clone()),
        Step::Tool(ToolCall { status: StepStatus::Completed, ..call }),
        Step::Text { text: "ran".into() },
        Step::Usage(context),
        Step::Usage(Usage { input_tokens: Some(7), output_tokens: Some(3), ..context }),
    ];
    assert_eq!(steps, expected);
}

#[tokio::test]
async fn a_tool_call_survives_real_agents_habits() {
    let text = |text: &str| json!([{"type": "content", "content": {"type": "text", "text": text}}]);
    let script = [
        Action::Update(
            json!({"sessionUpdate": "tool_call_update", "toolCallId": "old", "status": "failed"}),
        ),
        Action::Update(json!({
            "sessionUpdate": "tool_call", "toolCallId": "1", "title": "Bash", "kind": "execute",
            "content": text(r#"{"command": "ls"}"#),
        })),
        Action::Update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": ""})),
        Action::Ask(json!({"toolCallId": "1"})),
    ];
    let steps = play(&mut Rig::plain().start().await, &script).await.steps;
    let call = ToolCall {
        id: "1".into(),
        title: "Bash".into(),
        tool_kind: ToolKind::Execute,
        command: Some("ls".into()),
        ..ToolCall::default()
    };
    let rejected = ToolCall { status: StepStatus::Failed, ..call.clone() };
    assert_eq!(steps[..4], [call.clone(), call.clone(), call, rejected].map(Step::Tool));
}

#[tokio::test]
async fn endings_are_told_apart_and_leave_the_session_usable() {
    let stop = |reason: &str| Action::Stop(reason.into());
    let fail = |code, message: &str| Action::Fail { code, message: message.into() };
    let system_error = Action::Update(json!({
        "sessionUpdate": "session_info_update",
        "_meta": {"codex": {"threadStatus": {"type": "systemError"}}},
    }));
    let rig = Rig::plain();
    let mut session = rig.start().await;
    for (script, expected) in [
        (vec![stop("max_tokens")], Ok(StopReason::Limit)),
        (vec![stop("refusal")], Ok(StopReason::Refusal)),
        (vec![Action::Run("ls".into()), stop("cancelled")], Ok(StopReason::Rejected)),
        (vec![stop("cancelled")], Ok(StopReason::Cancelled)),
        (vec![stop("bored")], Err(FailureKind::AgentError)),
        (vec![Action::Think("hm".into()), Action::say("\n")], Err(FailureKind::AgentError)),
        (vec![system_error.clone(), Action::say("400")], Err(FailureKind::AgentError)),
        (vec![Action::say("Usage limit reached"), system_error], Err(FailureKind::Quota)),
        (vec![fail(-32000, "Sign in")], Err(FailureKind::LoginRequired)),
        (vec![fail(-32603, "429 rate_limit_error")], Err(FailureKind::Quota)),
        (vec![fail(-32603, &"令".repeat(9999))], Err(FailureKind::AgentError)),
    ] {
        let ending = play(&mut session, &script).await.ending.map_err(|error| error.failure());
        assert!(
            ending
                .as_ref()
                .err()
                .is_none_or(|failure| failure.detail.as_ref().unwrap().len() < 1024)
        );
        assert_eq!(ending.map_err(|failure| failure.kind), expected, "{script:?}");
        assert_echoes(&mut session).await;
    }
}

#[tokio::test]
async fn an_exit_keeps_the_text_and_says_why() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let script = [Action::say("partial"), Action::FloodStderr(99_999), Action::Exit(3)];
    let played = play(&mut session, &script).await;
    assert_eq!(played.text(), "partial");
    let Failure { kind, detail } = played.ending.unwrap_err().failure();
    let detail = detail.unwrap();
    assert_eq!(kind, FailureKind::AgentExited);
    assert!(detail.contains(": 3\n") && detail.ends_with("exiting as scripted"), "{detail}");
    assert!(!session.is_alive());
    assert_eq!(play(&mut session, &[]).await.ending, Err(Error::Ended));
}

#[tokio::test]
async fn a_cancel_is_sent_once_and_the_session_can_be_resumed() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let mut turn = reach(&mut session, &[Action::Hang]).await;
    turn.cancel();
    turn.cancel();
    assert_eq!(finish(turn, drop).await.ending, Ok(StopReason::Cancelled));
    assert_eq!(rig.methods(), "initialize new set_mode prompt cancel");
    assert!(!session.is_alive());
    let resumed = rig.builder().resume(session.id()).start().await.unwrap();
    assert_eq!(resumed.origin(), Origin::Loaded);
}

#[tokio::test]
async fn an_approval_after_a_cancel_does_nothing() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let mut turn = session.prompt([agent::script(&[Action::write("a.txt", "hi")])]);
    let request = loop {
        if let TurnEvent::Permission(request) = turn.next().await.unwrap() {
            break request;
        }
    };
    turn.cancel();
    request.allow();
    assert_eq!(finish(turn, drop).await.ending, Ok(StopReason::Cancelled));
    assert!(!rig.file("a.txt").exists());
}

#[tokio::test]
async fn a_dropped_turn_leaks_nothing_into_the_next() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    drop(reach(&mut session, &[Action::Stream { chunks: 99_999, per_second: 0 }]).await);
    assert!(!session.is_alive());
    let next = play(&mut session, &[Action::say("next")]).await;
    assert_eq!((next.steps, next.ending), (vec![], Err(Error::Ended)));
    session.close().await;
}

#[tokio::test]
async fn abandoning_next_loses_no_event() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let mut turn =
        session.prompt([agent::script(&[Action::Stream { chunks: 50, per_second: 1000 }])]);
    let (mut steps, mut abandoned) = (0, 0);
    loop {
        tokio::select! {
            event = turn.next() => match event.unwrap() {
                TurnEvent::Ended(_) => break,
                _ => steps += 1,
            },
            () = tokio::task::yield_now() => abandoned += 1,
        }
    }
    assert!(steps == 50 && abandoned > 0);
    assert!(matches!(turn.next().await, Ok(TurnEvent::Ended(StopReason::EndTurn))));
}
