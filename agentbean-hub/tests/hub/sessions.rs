use agentbean_contracts::*;

use crate::world::*;

/// Answers whatever was just asked, and returns the job as the device saw it.
async fn serve(world: &World) -> Job {
    let job = world.claim().await;
    world.answer(&job, "an answer").await;
    job
}

fn session_begun_by(job: &Job) -> Option<String> {
    Some(format!("session of {}", job.dispatch_id))
}

#[tokio::test]
async fn context_is_what_the_session_has_not_seen_and_never_the_request() {
    let world = World::new().await;
    for number in 0..25 {
        world.say(&number.to_string()).await;
    }
    world.say("@bot first").await;
    let first = serve(&world).await;
    assert_eq!(
        bodies(&first.context),
        (5..25).map(|number| number.to_string()).collect::<Vec<_>>()
    );
    assert_eq!((bodies(&first.requests), &first.session_id), (vec!["@bot first"], &None));

    for body in ["aside", "@bot second", "between", "@bot third", "after"] {
        world.say(body).await;
    }
    let second = serve(&world).await;
    assert_eq!(
        (bodies(&second.context), bodies(&second.requests)),
        (vec!["aside", "between"], vec!["@bot second", "@bot third"])
    );
    assert_eq!(second.session_id, session_begun_by(&first));
}

#[tokio::test]
async fn a_thread_under_the_agents_work_continues_its_session_and_no_other_conversation_does() {
    let world = World::new().await;
    let request = world.say("@bot first").await.message.id;
    let first = serve(&world).await;
    for root in [request, world.answer_to(first.dispatch_id).await.unwrap().id] {
        world.reply(root, "a follow-up").await;
        let job = serve(&world).await;
        assert_eq!((job.session_id, job.context), (session_begun_by(&first), vec![]));
    }

    world.reply(world.say("another topic").await.message.id, "@bot your view?").await;
    let in_thread = serve(&world).await;
    assert_eq!((bodies(&in_thread.context), &in_thread.session_id), (vec!["another topic"], &None));

    let channel_id = world.new_channel("other", false).await;
    world.call(AddChannelAgent { channel_id, agent_id: world.bot.id }).await;
    world.call(SendMessage::new(channel_id, "@bot elsewhere")).await;
    let elsewhere = serve(&world).await;
    assert_eq!((elsewhere.session_id, elsewhere.context), (None, vec![]));
}

#[tokio::test]
async fn a_fresh_session_starts_with_nothing() {
    let world = World::new().await;
    world.say("@bot first").await;
    let reset =
        ResetSession { agent_id: world.bot.id, channel_id: world.channel(), thread_id: None };
    let job = world.claim().await;
    assert_eq!(world.refusal(reset.clone()).await, ErrorCode::Conflict);
    world.answer(&job, "an answer").await;

    world.call(reset).await;
    assert_eq!(world.history().await.pop().unwrap().notice, Some(Notice::SessionReset));
    world.say("@bot again").await;
    let job = serve(&world).await;
    assert_eq!((job.session_id, job.context), (None, vec![]));
}

#[tokio::test]
async fn neither_a_late_report_nor_a_lost_session_undoes_a_reset() {
    let world = World::new().await;
    let dispatch_id = world.running().await;
    world.call(CancelDispatch { dispatch_id: Some(dispatch_id), channel_id: None }).await;
    world
        .call(ResetSession { agent_id: world.bot.id, channel_id: world.channel(), thread_id: None })
        .await;
    let last = SaveRun { session_id: Some("old".into()), ..stretch(dispatch_id, 0, "late") };
    world.device.call(FinishRun { last, outcome: RunOutcome::Cancelled }).await.unwrap();
    world.say("@bot afresh").await;
    assert_eq!(serve(&world).await.session_id, None);

    let history =
        world.device.call(RestartSession { dispatch_id: world.running().await }).await.unwrap();
    assert_eq!(bodies(&history.context), ["@bot afresh", "an answer"]);
}
