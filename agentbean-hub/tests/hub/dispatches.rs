use std::time::Duration;

use agentbean_contracts::{DispatchStatus::*, limits::MESSAGE_BYTES, *};

use crate::world::*;

fn cancel(dispatch_id: DispatchId) -> CancelDispatch {
    CancelDispatch { dispatch_id: Some(dispatch_id), channel_id: None }
}

#[tokio::test]
async fn a_run_ends_as_one_message_however_often_it_is_reported() {
    let world = World::new().await;
    let id = world.running().await;
    assert_eq!(
        (world.dispatch(id).await.status, world.agents().await[0].status),
        (Running, AgentStatus::Busy)
    );
    for _ in 0..2 {
        world.device.call(stretch(id, 0, "one ")).await.unwrap();
    }
    assert_eq!(code(world.device.call(stretch(id, 5, "a gap")).await), ErrorCode::Conflict);
    for _ in 0..2 {
        world
            .device
            .call(FinishRun { last: stretch(id, 1, "answer"), outcome: RunOutcome::Succeeded })
            .await
            .unwrap();
    }
    let [_, answer] = world.history().await.try_into().unwrap();
    assert_eq!(
        (&*answer.body, answer.sender_kind, &*answer.sender_name),
        ("one answer", SenderKind::Agent, "bot")
    );
    assert_eq!(
        (world.dispatch(id).await.answer_id, world.agents().await[0].status),
        (Some(answer.id), AgentStatus::Online)
    );
}

#[tokio::test]
async fn an_offline_agents_request_waits_with_the_reason_and_survives_a_restart() {
    let mut world = World::new().await;
    world.device.call(SyncDevice { leaving: true, ..SyncDevice::default() }).await.unwrap();
    let id = world.say("@bot later").await.dispatch_ids[0];
    assert_eq!(
        (world.dispatch(id).await.waiting, world.agents().await[0].status),
        (Some(WaitReason::DeviceOffline), AgentStatus::Offline)
    );
    world.hub.restart().await.unwrap();
    assert_eq!(world.claim().await.dispatch_id, id);
    assert_eq!(world.sync(&[id]).await, DeviceOrders::default());
}

#[tokio::test]
async fn a_device_that_leaves_has_no_running_turn() {
    let world = World::new().await;
    let id = world.running().await;
    world
        .device
        .call(SyncDevice { runs: vec![id], approvals: Vec::new(), leaving: true })
        .await
        .unwrap();
    assert_eq!(world.dispatch(id).await.status, Interrupted);
}

#[tokio::test]
async fn a_request_that_waits_too_long_expires_and_says_so() {
    let world = World::with(|settings| settings.queue_lifetime = Duration::ZERO).await;
    let notice = world.answer_to(world.say("@bot never").await.dispatch_ids[0]).await.unwrap();
    assert_eq!(
        (notice.sender_kind, &*notice.body),
        (SenderKind::System, FailureKind::Expired.explanation())
    );
    assert_eq!(world.sync(&[]).await.start, []);
}

#[tokio::test]
async fn one_writer_holds_a_folder_until_its_device_lets_go() {
    let world = World::new().await;
    world.call(new_agent(world.device_id, "second", "/work/bot/src")).await;
    let first = world.running().await;
    let second = world.say("@second work").await.dispatch_ids[0];
    assert_eq!(
        world.dispatch(second).await.waiting,
        Some(WaitReason::FolderBusy { agent_id: world.bot.id })
    );

    world.call(cancel(first)).await;
    assert_eq!(
        world.sync(&[first]).await,
        DeviceOrders { stop: vec![first], ..DeviceOrders::default() }
    );
    assert_eq!(world.claim().await.dispatch_id, second);
}

#[tokio::test]
async fn a_sender_past_the_rate_waits_and_loses_nothing() {
    let world = World::with(|settings| settings.runs_per_minute = 2).await;
    for _ in 0..2 {
        world.say("@bot quick").await;
        world.answer(&world.claim().await, "ok").await;
    }
    let third = world.say("@bot quick").await.dispatch_ids[0];
    assert_eq!(
        (world.sync(&[]).await.start.len(), world.dispatch(third).await.waiting),
        (0, Some(WaitReason::RateLimited))
    );

    let a_minute_passes = "UPDATE dispatches SET started_at = started_at - 60000";
    rusqlite::Connection::open(world.database()).unwrap().execute_batch(a_minute_passes).unwrap();
    assert_eq!(world.claim().await.dispatch_id, third);
}

#[tokio::test]
async fn silence_interrupts_a_run_and_a_late_result_completes_the_same_message() {
    let world = World::with(|settings| settings.device_silence = Duration::from_secs(1)).await;
    let id = world.running().await;
    world.device.call(stretch(id, 0, "half ")).await.unwrap();
    let partial = world.answer_to(id).await.unwrap();
    assert_eq!((&*partial.body, partial.run.unwrap().status), ("half ", Interrupted));
    assert_eq!(world.agents().await[0].status, AgentStatus::Offline);
    world
        .device
        .call(FinishRun { last: stretch(id, 1, "and half"), outcome: RunOutcome::Succeeded })
        .await
        .unwrap();
    let [_, whole] = world.history().await.try_into().unwrap();
    assert_eq!(
        (whole.id, &*whole.body, world.dispatch(id).await.status),
        (partial.id, "half and half", Succeeded)
    );
}

#[tokio::test]
async fn a_device_that_comes_back_with_its_run_resumes_it_unless_it_was_retried() {
    let world = World::new().await;
    let id = world.running().await;
    world.sync(&[]).await;
    assert_eq!(
        (world.sync(&[id]).await, world.dispatch(id).await.status),
        (DeviceOrders::default(), Running)
    );
    world.call(cancel(id)).await;
    let [_, answer] = world.history().await.try_into().unwrap();
    assert_eq!((answer.run.unwrap().status, world.sync(&[id]).await.stop), (Cancelled, vec![id]));

    let id = world.running().await;
    world.sync(&[]).await;
    world.call(RetryDispatch { dispatch_id: id }).await;
    assert_eq!(world.sync(&[id]).await, DeviceOrders { stop: vec![id], ..DeviceOrders::default() });
}

#[tokio::test]
async fn a_late_result_never_completes_a_cancelled_run() {
    let world = World::new().await;
    let id = world.running().await;
    assert_eq!(world.call(cancel(id)).await.dispatch_ids, [id]);
    assert_eq!(world.call(cancel(id)).await.dispatch_ids, []);
    world
        .device
        .call(FinishRun { last: stretch(id, 0, "too late"), outcome: RunOutcome::Succeeded })
        .await
        .unwrap();
    let [_, notice] = world.history().await.try_into().unwrap();
    assert_eq!(
        (notice.sender_kind, world.dispatch(id).await.status),
        (SenderKind::System, Cancelled)
    );
}

#[tokio::test]
async fn a_lost_turn_is_never_replayed_but_can_be_retried_once() {
    let world = World::new().await;
    let ids =
        [world.say("@bot one").await.dispatch_ids[0], world.say("@bot two").await.dispatch_ids[0]];
    world.claim().await;
    assert_eq!(world.refusal(RetryDispatch { dispatch_id: ids[0] }).await, ErrorCode::Conflict);

    // The device comes back without the run.
    assert_eq!(world.sync(&[]).await.start, []);
    let joined = world.call(GetDispatch { dispatch_id: ids[1] }).await;
    assert_eq!(
        (joined.dispatch.status, joined.dispatch.joined_to, joined.retry.allowed),
        (Interrupted, Some(ids[0]), true)
    );

    assert_eq!(world.call(RetryDispatch { dispatch_id: ids[1] }).await.dispatch_ids.len(), 2);
    assert_eq!(bodies(&world.claim().await.requests), ["@bot one", "@bot two"]);
    assert_eq!(world.refusal(RetryDispatch { dispatch_id: ids[0] }).await, ErrorCode::Conflict);
}

#[tokio::test]
async fn cancelling_a_channel_ends_its_running_and_queued_work() {
    let world = World::new().await;
    let ids = [world.running().await, world.say("@bot next").await.dispatch_ids[0]];
    assert_eq!(
        world
            .call(CancelDispatch { dispatch_id: None, channel_id: Some(world.channel()) })
            .await
            .dispatch_ids,
        ids
    );
    assert_eq!(world.sync(&[]).await.start, []);
}

#[tokio::test]
async fn an_answer_longer_than_a_message_is_cut_at_a_character_and_kept_whole_in_the_trace() {
    let world = World::new().await;
    let (dispatch_id, piece) = (world.running().await, "令".repeat(40_000));
    for from in 0..11 {
        world.device.call(stretch(dispatch_id, from, &piece)).await.unwrap();
    }
    world
        .device
        .call(FinishRun { last: stretch(dispatch_id, 11, &piece), outcome: RunOutcome::Succeeded })
        .await
        .unwrap();
    let answer = world.answer_to(dispatch_id).await.unwrap();
    assert!(answer.run.unwrap().truncated && answer.body.len() == MESSAGE_BYTES - 1);

    let first = world.call(GetTrace { dispatch_id, from: 0 }).await;
    let rest = world.call(GetTrace { dispatch_id, from: first.progress.to }).await;
    assert_eq!((first.more, rest.more), (true, false));
    assert_eq!(
        Trace::from_iter([first.progress.steps, rest.progress.steps].concat()).answer(),
        piece.repeat(12)
    );
}
