use agentbean_contracts::*;

use crate::world::*;

#[tokio::test]
async fn a_dm_with_an_agent_needs_no_mention_and_takes_no_third() {
    let world = World::new().await;
    let open = OpenDm { team_id: world.team_id, user_id: None, agent_id: Some(world.bot.id) };
    let dm = world.call(open.clone()).await;
    assert_eq!(world.call(open.clone()).await, dm);
    let other = world.call(new_agent(world.device_id, "other", "/work/other")).await;
    assert_eq!(
        world.refusal(AddChannelAgent { channel_id: dm.id, agent_id: other.id }).await,
        ErrorCode::InvalidInput
    );

    for body in ["hello", "ask @other and @nobody"] {
        assert_eq!(world.call(SendMessage::new(dm.id, body)).await.dispatch_ids.len(), 1);
        let job = world.claim().await;
        assert_eq!((job.agent_id, bodies(&job.requests)), (world.bot.id, vec![body]));
        assert_eq!(world.answer(&job, "done").await.channel_id, dm.id);
    }
    assert_eq!(code(world.member("teammate").await.call(open).await), ErrorCode::Forbidden);
    world.call(RemoveAgent { agent_id: world.bot.id }).await;
    assert_eq!(world.refusal(SendMessage::new(dm.id, "still there?")).await, ErrorCode::Conflict);
}

#[tokio::test]
async fn two_people_share_one_dm_that_even_a_manager_cannot_see() {
    let world = World::new().await;
    let team_id = world.team_id;
    let [first, second] = [world.member("first").await, world.member("second").await];
    let [first_id, second_id] = [
        first.call(WhoAmI {}).await.unwrap().user_id,
        second.call(WhoAmI {}).await.unwrap().user_id,
    ];
    let with = |id| OpenDm { team_id, user_id: Some(id), agent_id: None };
    let dm = first.call(with(second_id)).await.unwrap();
    assert_eq!(second.call(with(first_id)).await.unwrap(), dm);
    assert_eq!(code(first.call(with(first_id)).await), ErrorCode::InvalidInput);
    let outsider = world.hub().add_team("Rivals", "outsider").await.unwrap().user_id;
    assert_eq!(code(first.call(with(outsider)).await), ErrorCode::NotFound);

    first.call(SendMessage::new(dm.id, "hello")).await.unwrap();
    assert_eq!(second.call(ChannelHistory::new(dm.id)).await.unwrap().items[0].body, "hello");
    assert_eq!(world.refusal(ChannelHistory::new(dm.id)).await, ErrorCode::NotFound);
}
