use crate::*;

async fn notice_after(rig: &Rig, seq: u64) -> (Message, ChainId) {
    let stop = rig.hub.event(|event| match event {
        Event::MessageCreated {
            message: message @ Message { notice: Some(Notice::ChainStopped { chain_id, .. }), .. },
        } if message.seq > seq => Some((message, chain_id)),
        _ => None,
    });
    stop.await.unwrap()
}

async fn answers_notices_and_open(rig: &Rig) -> (usize, usize, usize) {
    let open = rig
        .hub
        .client()
        .all(|paging| ListDispatches { team_id: rig.hub.admin().team_id, paging })
        .await
        .unwrap();
    let history = rig.history().await;
    let count = |kind| history.iter().filter(|message| message.sender_kind == kind).count();
    (count(SenderKind::Agent), count(SenderKind::System), open.len())
}

#[tokio::test]
async fn a_reply_loop_stops_with_one_notice_stays_stopped_and_goes_on_only_for_a_person() {
    let mut rig = Rig::new().await;
    rig.device.add_agent("A", &["--reply", "Thanks, @B!"]).await.unwrap();
    rig.device.add_agent("B", &["--reply", "Thank you, @A!"]).await.unwrap();
    rig.ask("@A begin").await;
    let (notice, chain_id) = notice_after(&rig, 0).await;

    rig.hub.restart().await.unwrap();
    rig.device.restart().await.unwrap();
    assert_eq!(answers_notices_and_open(&rig).await, (12, 1, 0));
    assert_eq!(rig.history().await[12].mentions[0].outcome, MentionOutcome::Held);

    rig.hub.client().call(ContinueChain { chain_id }).await.unwrap();
    notice_after(&rig, notice.seq).await;
    assert_eq!(answers_notices_and_open(&rig).await, (24, 2, 0));
    assert_eq!(
        rig.history().await[13].notice,
        Some(Notice::ChainStopped { chain_id, continued: true })
    );
}

#[tokio::test]
async fn a_five_hop_hand_off_passes() {
    let rig = Rig::new().await;
    for hop in 1..5 {
        rig.device
            .add_agent(&format!("hop{hop}"), &["--reply", &format!("Over to @hop{}.", hop + 1)])
            .await
            .unwrap();
    }
    rig.device.add_agent("hop5", &["--reply", "Finished."]).await.unwrap();
    rig.ask("@hop1 begin").await;
    rig.hub
        .event(|event| {
            matches!(event, Event::MessageCreated { message } if message.body == "Finished.")
                .then_some(())
        })
        .await
        .unwrap();
    assert_eq!(answers_notices_and_open(&rig).await, (5, 0, 0));
    let last_prompt = rig.device.received("hop5").unwrap().pop().unwrap();
    assert_eq!(last_prompt.blocks().last(), Some(&"The agent hop4 writes:\nOver to @hop5."));
}
