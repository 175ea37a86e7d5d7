use agentbean_acp::*;
use agentbean_contracts::limits::PROGRESS_BYTES;
use agentbean_testkit::agent::{self, Action};
use serde_json::json;

use crate::rig::*;

#[tokio::test]
async fn noisy_framing_does_not_disturb_a_turn() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let script = [Action::Noise, Action::FloodStderr(5_000_000), Action::say("ok"), Action::Noise];
    let played = play(&mut session, &script).await;
    assert_eq!(played.steps, [Step::Text { text: "ok".into() }]);
    assert_eq!(played.ending, Ok(StopReason::EndTurn));
    assert_echoes(&mut session).await;
}

#[tokio::test]
async fn an_unknown_request_is_refused() {
    let rig = Rig::plain();
    let played = play(&mut rig.start().await, &[Action::Call("fs/write_text_file".into())]).await;
    assert_eq!(played.text(), "-32601");
}

#[tokio::test]
async fn an_oversized_frame_ends_that_run_alone() {
    let rig = Rig::plain();
    let (mut session, mut other) = (rig.start().await, rig.start().await);
    let fitting = play(&mut session, &[Action::Frame(FRAME_BYTES), Action::say("ok")]).await;
    assert!(matches!(&fitting.steps[0], Step::Thought { text } if text.len() > FRAME_BYTES - 999));
    assert_eq!(fitting.ending, Ok(StopReason::EndTurn));

    let over = play(&mut session, &[Action::say("kept"), Action::Frame(FRAME_BYTES + 1)]).await;
    assert_eq!(over.text(), "kept");
    assert_eq!(over.ending.unwrap_err().failure().kind, FailureKind::OutputTooLarge);
    assert!(!session.is_alive());

    assert_echoes(&mut other).await;
    assert_echoes(&mut rig.builder().resume(session.id()).start().await.unwrap()).await;
}

#[tokio::test]
async fn a_poison_payload_keeps_its_readable_text() {
    let rig = Rig::plain();
    let played = play(&mut rig.start().await, &[Action::Poison]).await;
    assert_eq!(played.text(), "before � nul � bytes �� surrogate � after");
    assert_eq!(played.ending, Ok(StopReason::EndTurn));
}

#[tokio::test]
async fn tool_calls_and_plans_are_clipped() {
    let rig = Rig::plain();
    let long = "令".repeat(PROGRESS_BYTES);
    let paths: Vec<_> = (0..999).map(|n| json!({"path": format!("{n:0>999}")})).collect();
    let script = [
        Action::write("big.txt", &long),
        Action::Ask(json!({"toolCallId": long, "title": long, "locations": paths})),
        Action::Plan(vec![long.clone(), "short".into()]),
    ];
    let played = play(&mut rig.start().await, &script).await;
    for step in &played.steps {
        assert!(step.size() < PROGRESS_BYTES);
    }
    assert!(played.asked.iter().all(|call| call.clipped && call.size() < PROGRESS_BYTES));
    assert_eq!(played.asked[0].paths, [rig.file("big.txt").display().to_string()]);
    assert!(played.asked[0].diffs[0].new_text.len() > PROGRESS_BYTES / 2);
    assert!(
        matches!(played.steps.last(), Some(Step::Plan { entries }) if entries[1].text == "short")
    );
}

#[tokio::test]
async fn a_slow_consumer_holds_the_agent_back_and_loses_nothing() {
    let rig = Rig::plain();
    let mut session = rig.start().await;
    let stream = |chunks| Action::Stream { chunks, per_second: 0 };
    let turn = session.prompt([agent::script(&[stream(5_000), Action::say("end")])]);
    // The agent saves what it says, and another gets through twice as much meanwhile.
    play(&mut Rig::plain().start().await, &[stream(10_000)]).await.ending.unwrap();
    let saved = rig.root.path().join(format!("state/{}.jsonl", turn.session_id()));
    assert!(!std::fs::read_to_string(saved).unwrap().contains("agent_message_chunk"));

    let numbers: String = (0..5_000).map(|number| format!("{number} ")).collect();
    assert_eq!(finish(turn, drop).await.text(), numbers + "end");
}

#[tokio::test]
async fn a_long_prompt_arrives_byte_for_byte() {
    let rig = Rig::plain();
    let long = "\"%PATH%\" $HOME\r\n令牌\\".repeat(20_000);
    let played = finish(rig.start().await.prompt(["context", &long]), drop).await;
    assert_eq!(played.text(), format!("echo: {long}"));
    assert_eq!(rig.log().last().unwrap().blocks(), ["context", &long]);
}
