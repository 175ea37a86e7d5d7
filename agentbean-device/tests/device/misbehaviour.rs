use agentbean_acp::FRAME_BYTES;

use crate::*;

#[tokio::test]
async fn noise_on_both_streams_harms_neither_the_turn_nor_another_agent() {
    let rig = Rig::new().await;
    rig.device.add_agent("quiet", &[]).await.unwrap();
    let noisy = rig
        .play(&[
            Action::Noise,
            Action::say("be"),
            Action::FloodStderr(5_000_000),
            Action::Noise,
            wait_for_release(),
            Action::say("an"),
        ])
        .await;
    assert_eq!(rig.answer_to("@quiet hello").await, "echo: @quiet hello");
    rig.release();
    assert_eq!(rig.answer(noisy).await.body, "bean");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frame_under_the_limit_passes_and_one_over_ends_that_run_alone() {
    let rig = Rig::new().await;
    assert_eq!(
        rig.answer(rig.play(&[Action::Frame(FRAME_BYTES - 1), Action::say("fits")]).await)
            .await
            .body,
        "fits"
    );
    let over = rig.answer(rig.play(&[Action::Frame(FRAME_BYTES + 1)]).await).await;
    assert_eq!(ending(&over), (DispatchStatus::Failed, Some(FailureKind::OutputTooLarge)));
    assert!(over.body.contains("32 MiB"), "{}", over.body);
    assert_eq!(rig.answer_to("@bot next").await, "echo: @bot next");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_never_stops_talking_is_ended_at_its_limit() {
    let rig = Rig::new().await;
    let message = rig.answer(rig.play(&vec![Action::RepeatText(1 << 20); 200]).await).await;
    assert_eq!(ending(&message), (DispatchStatus::Failed, Some(FailureKind::OutputTooLarge)));
    assert!(message.run.unwrap().truncated);
}

#[tokio::test]
async fn poison_keeps_its_readable_text_and_blocks_nothing() {
    let mut rig = Rig::new().await;
    let answer = rig.answer(rig.play(&[Action::Poison]).await).await;
    let words: Vec<_> = answer
        .body
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    assert_eq!(
        (words, answer.body.contains('\0')),
        (vec!["before", "nul", "bytes", "surrogate", "after"], false)
    );
    assert_eq!(rig.answer_to("@bot next").await, "echo: @bot next");
    rig.device.stop().await.unwrap();
    assert_eq!(std::fs::read_dir(rig.device.state_folder().join("outbox")).unwrap().count(), 0);
}
