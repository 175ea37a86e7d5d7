use std::time::Duration;

use agentbean_contracts::*;
use futures_util::future::join_all;

use crate::world::*;

fn reply(approval_id: ApprovalId, option_id: &str) -> ReplyApproval {
    ReplyApproval { approval_id, option_id: option_id.into() }
}

async fn open(world: &World) -> Vec<ApprovalId> {
    let approvals = world
        .client()
        .all(|paging| ListApprovals { team_id: world.team_id, paging })
        .await
        .unwrap();
    approvals.iter().map(|approval| approval.id).collect()
}

async fn answers(world: &World, run: DispatchId, approvals: &[ApprovalId]) -> Vec<Option<String>> {
    let sync = SyncDevice { runs: vec![run], approvals: approvals.to_vec(), leaving: false };
    world
        .device
        .call(sync)
        .await
        .unwrap()
        .answers
        .into_iter()
        .map(|answer| answer.option_id)
        .collect()
}

#[tokio::test]
async fn approvals_survive_a_restart_and_each_is_answered_once() {
    let mut world = World::new().await;
    let run = world.running().await;
    let ids = [world.ask_approval(run, 1).await, world.ask_approval(run, 2).await];
    world.hub.restart().await.unwrap();
    assert_eq!((open(&world).await, answers(&world, run, &ids).await), (ids.to_vec(), vec![]));
    assert_eq!(world.refusal(reply(ids[0], "maybe")).await, ErrorCode::InvalidInput);

    let race = join_all(
        ["yes", "no", "yes", "no"].map(|option| world.client().call(reply(ids[0], option))),
    )
    .await;
    let [winner] = race.into_iter().flatten().collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(world.dispatch(run).await.status, DispatchStatus::WaitingApproval);
    assert_eq!(world.call(reply(ids[1], "no")).await.status, ApprovalStatus::Rejected);
    assert_eq!(world.dispatch(run).await.status, DispatchStatus::Running);
    assert_eq!(answers(&world, run, &ids).await, [winner.chosen_option_id, Some("no".into())]);
}

#[tokio::test]
async fn an_approval_is_refused_after_its_time_even_before_the_timer_has_noticed() {
    let world = World::with(|settings| {
        (settings.approval_lifetime, settings.tick) = (Duration::ZERO, Duration::from_secs(3600))
    })
    .await;
    let id = world.ask_approval(world.running().await, 1).await;
    assert_eq!(world.refusal(reply(id, "yes")).await, ErrorCode::Conflict);
}

#[tokio::test]
async fn an_approval_closes_with_its_run() {
    let world = World::new().await;
    let run = world.running().await;
    let id = world.ask_approval(run, 1).await;
    world.call(CancelDispatch { dispatch_id: Some(run), channel_id: None }).await;
    assert_eq!((open(&world).await, answers(&world, run, &[id]).await), (vec![], vec![None]));
    assert_eq!(world.refusal(reply(id, "yes")).await, ErrorCode::Conflict);
}
