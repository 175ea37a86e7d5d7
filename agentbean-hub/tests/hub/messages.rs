use agentbean_contracts::{limits::MESSAGE_BYTES, *};
use futures_util::future::join_all;

use crate::world::*;

fn texts(page: &Page<Message>) -> Vec<&str> {
    page.items.iter().map(|message| message.body.as_str()).collect()
}

#[tokio::test]
async fn one_client_id_gives_one_message_and_one_dispatch() {
    let world = World::new().await;
    let send = SendMessage {
        client_message_id: Some("draft-1".into()),
        ..SendMessage::new(world.channel(), "@bot hi")
    };
    let sent = join_all((0..8).map(|_| world.call(send.clone()))).await;
    assert!(sent.iter().all(|again| again == &sent[0]) && sent[0].dispatch_ids.len() == 1);
    assert_eq!(world.history().await, [sent[0].message.clone()]);

    let theirs = world.member("teammate").await.call(send).await.unwrap();
    assert_ne!(theirs.message.id, sent[0].message.id);
}

#[tokio::test]
async fn history_pages_both_ways_and_by_thread() {
    let world = World::new().await;
    let root = world.say("a").await.message;
    let reply = world.reply(root.id, "a1").await.message;
    let middle = world.say("b").await.message;
    assert_eq!(world.reply(reply.id, "a2").await.message.thread_id, Some(root.id));
    world.say("c").await;

    let all = ChannelHistory::new(world.channel());
    let from = |cursor| Paging { cursor, limit: Some(2) };
    let first = world.call(ChannelHistory { paging: from(None), ..all.clone() }).await;
    let second =
        world.call(ChannelHistory { paging: from(first.next_cursor.clone()), ..all.clone() }).await;
    assert_eq!((texts(&first), texts(&second)), (vec!["c", "a2"], vec!["b", "a1"]));
    let newer = world
        .call(ChannelHistory {
            paging: from(Some(middle.seq.to_string())),
            oldest_first: true,
            ..all.clone()
        })
        .await;
    assert_eq!((texts(&newer), &newer.next_cursor), (vec!["a2", "c"], &None));

    let roots = world.call(ChannelHistory { roots_only: true, ..all.clone() }).await;
    assert_eq!((texts(&roots), roots.items[2].reply_count), (vec!["c", "b", "a"], 2));
    assert_eq!(
        texts(&world.call(ChannelHistory { thread_id: Some(root.id), ..all }).await),
        ["a2", "a1"]
    );

    let elsewhere = SendMessage {
        thread_id: Some(root.id),
        ..SendMessage::new(world.new_channel("other", false).await, "x")
    };
    assert_eq!(world.refusal(elsewhere).await, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_page_of_long_messages_ends_early_and_loses_none() {
    let world = World::new().await;
    for _ in 0..9 {
        world.say(&"x".repeat(MESSAGE_BYTES)).await;
    }
    assert_eq!(world.call(ChannelHistory::new(world.channel())).await.items.len(), 4);
    assert_eq!(world.history().await.len(), 9);
}

#[tokio::test]
async fn the_sender_is_told_why_nobody_was_dispatched() {
    let world = World::new().await;
    let channel_id = world.new_channel("design", false).await;
    let send = SendMessage::new(channel_id, "@bot @bott @admin");
    let outcomes = |sent: &SentMessage| {
        sent.message.mentions.iter().map(|mention| mention.outcome).collect::<Vec<_>>()
    };
    let sent = world.call(send.clone()).await;
    assert_eq!(
        outcomes(&sent),
        [MentionOutcome::NotMember, MentionOutcome::Unknown, MentionOutcome::Notified]
    );
    assert_eq!(
        (sent.dispatch_ids.len(), sent.message.mentions[0].agent_id),
        (0, Some(world.bot.id))
    );

    world.call(AddChannelAgent { channel_id, agent_id: world.bot.id }).await;
    assert_eq!(outcomes(&world.call(send).await)[0], MentionOutcome::Dispatched);
}

#[tokio::test]
async fn a_reply_without_a_mention_goes_to_the_last_agent_that_answered() {
    let world = World::new().await;
    let other = world.call(new_agent(world.device_id, "other", "/work/other")).await;
    assert_eq!(world.say("no mention").await.dispatch_ids, []);
    let root = world.say("@bot start").await.message.id;
    assert_eq!(world.answer(&world.claim().await, "done").await.thread_id, None);

    for (reply, expected) in
        [("go on", world.bot.id), ("@other your view?", other.id), ("and then?", other.id)]
    {
        world.reply(root, reply).await;
        let answer = world.answer(&world.claim().await, "done").await;
        assert_eq!((answer.agent_id, answer.thread_id), (Some(expected), Some(root)));
    }
}

#[tokio::test]
async fn channel_names_are_unique_whatever_their_case() {
    let world = World::new().await;
    let named =
        |name: &str| CreateChannel { team_id: world.team_id, name: name.into(), private: false };
    assert_eq!(world.call(named(" #设计 ")).await.name, "设计");
    assert_eq!(world.refusal(named("ALL")).await, ErrorCode::Conflict);
    assert_eq!(world.refusal(named("")).await, ErrorCode::InvalidInput);
    let first = world
        .call(ListChannels {
            team_id: world.team_id,
            paging: Paging { cursor: None, limit: Some(1) },
        })
        .await;
    let rest = world
        .call(ListChannels {
            team_id: world.team_id,
            paging: Paging { cursor: first.next_cursor, limit: None },
        })
        .await;
    assert_eq!(
        (&*first.items[0].name, &*rest.items[0].name, rest.next_cursor),
        ("all", "设计", None)
    );
}
