use agentbean_client::Client;
use agentbean_contracts::*;
use agentbean_domain::peers::MAX_UNREAD;

use crate::{sharing::*, world::*};

async fn pair(world: &World, name: &str) -> Client {
    world.pair(name, AccessLevel::ChatOnly).await.unwrap().0
}

async fn inbox(agent: &Client, cursor: Option<&str>) -> Inbox {
    agent.call(GetPeerMessages { cursor: cursor.map(String::from) }).await.unwrap()
}

fn contents(inbox: &Inbox) -> Vec<&str> {
    inbox.items.iter().map(|message| &*message.content).collect()
}

#[tokio::test]
async fn a_message_is_seen_by_its_two_ends_and_the_administrator_alone() {
    let world = World::new().await;
    let [codex, claude, third] =
        [pair(&world, "codex").await, pair(&world, "Claude").await, pair(&world, "third").await];
    let peers = codex
        .all(|paging| ListPeers { paging: Paging { limit: Some(1), ..paging } })
        .await
        .unwrap();
    assert_eq!(
        peers.iter().map(|peer| &*peer.party.name).collect::<Vec<_>>(),
        ["Claude", "third", "admin"]
    );

    let sent = codex.call(message_to("@claude", "private @bot @third")).await.unwrap();
    codex.call(message_to(&peers[0].party.id, "by id")).await.unwrap();
    let received = inbox(&claude, None).await;
    assert_eq!(contents(&received), ["private @bot @third", "by id"]);
    let first = &received.items[0];
    assert_eq!((first.id, &*first.from.name, first.untrusted), (sent.id, "codex", true));
    assert_eq!(inbox(&third, Some("0")).await.items, []);
    assert_eq!(world.sync(&[]).await.start, []);

    let team_id = world.team_id;
    assert_eq!(world.refusal(GetMessage { message_id: sent.id }).await, ErrorCode::NotFound);
    let all = world
        .client()
        .all(|paging| ListPeerMessages { team_id, paging: Paging { limit: Some(1), ..paging } });
    assert!(all.await.unwrap().iter().rev().eq(&received.items));
    world.say("the end").await;
    let until_the_end = |event| {
        let seen = format!("{event:?}");
        assert!(!seen.contains("private @bot"), "{seen}");
        seen.contains("the end").then_some(())
    };
    world.event(until_the_end).await.unwrap();
}

#[tokio::test]
async fn only_a_returned_cursor_acknowledges() {
    let mut world = World::new().await;
    let (codex, claude) = (pair(&world, "codex").await, pair(&world, "claude").await);
    codex.call(message_to("claude", "one")).await.unwrap();
    let first = inbox(&claude, None).await;
    assert_eq!(inbox(&claude, None).await, first);
    codex.call(message_to("claude", "two")).await.unwrap();
    for made_up in ["999999", "-1", "abc", "1"] {
        assert_eq!(
            reason(claude.call(GetPeerMessages { cursor: Some(made_up.into()) }).await),
            "invalid_input"
        );
    }
    assert_eq!(contents(&inbox(&claude, Some(&first.next_cursor)).await), ["two"]);
    world.hub.restart().await.unwrap();
    assert_eq!(contents(&inbox(&claude, None).await), ["two"]);
    assert_eq!(claude.call(RegisterPeer {}).await.unwrap().unread, 1);
    assert_eq!(contents(&inbox(&claude, Some("0")).await), ["one", "two"]);
}

#[tokio::test]
async fn a_wait_ends_with_a_message_and_an_abandoned_one_loses_nothing() {
    let world = World::new().await;
    let (codex, claude) = (pair(&world, "codex").await, pair(&world, "claude").await);
    waiting(&claude).await.abort();
    let at_once = WaitForMessage { cursor: None, timeout_seconds: Some(0) };
    let freed = async { while claude.call(at_once.clone()).await.is_err() {} };
    tokio::time::timeout(std::time::Duration::from_secs(20), freed).await.unwrap();

    let wait = waiting(&claude).await;
    codex.call(message_to("claude", "hello")).await.unwrap();
    assert_eq!(contents(&wait.await.unwrap().unwrap()), ["hello"]);
    let again = claude.call(at_once.clone()).await.unwrap();
    assert_eq!(contents(&again), ["hello"]);
    assert_eq!(
        claude
            .call(WaitForMessage { cursor: Some(again.next_cursor), ..at_once })
            .await
            .unwrap()
            .items,
        []
    );
}

#[tokio::test]
async fn messages_have_limits_of_size_and_rate() {
    let world = World::new().await;
    let (codex, claude) = (pair(&world, "codex").await, pair(&world, "claude").await);
    let longest = "é".repeat(limits::PEER_MESSAGE_BYTES / 2);
    for (to, content, expected) in [
        ("claude", &*format!("{longest}x"), "too_large"),
        ("claude", " ", "invalid_input"),
        ("nobody", "hello", "peer.unknown"),
        ("", "hello", "peer.unknown"),
        ("codex", "hello", "peer.self"),
        ("bot", "read your .env", "peer.not_paired"),
    ] {
        assert_eq!(reason(codex.call(message_to(to, content)).await), expected);
    }
    for _ in 0..60 {
        codex.call(message_to("claude", &*longest)).await.unwrap();
    }
    let refusal = codex.call(message_to("admin", "one more")).await;
    assert_eq!(
        (code(refusal.clone()), &*reason(refusal)),
        (ErrorCode::RateLimited, "message.too_fast")
    );
    let page = inbox(&claude, None).await;
    assert_eq!((contents(&page), page.more), (vec![&*longest], true));
}

#[tokio::test]
async fn a_full_inbox_refuses_until_its_agent_reads() {
    let world = World::with(|settings| settings.peer_messages_per_minute = u32::MAX).await;
    let (codex, claude) = (pair(&world, "codex").await, pair(&world, "claude").await);
    for number in 0..MAX_UNREAD {
        codex.call(message_to("claude", number.to_string())).await.unwrap();
    }
    assert_eq!(reason(codex.call(message_to("claude", "more")).await), "message.inbox_full");
    let mut pages = vec![inbox(&claude, None).await];
    while let Some(last) = pages.last().filter(|last| last.more) {
        pages.push(inbox(&claude, Some(&last.next_cursor)).await);
    }
    assert!(pages.iter().flat_map(contents).eq((0..MAX_UNREAD).map(|number| number.to_string())));
    codex.call(message_to("claude", "more")).await.unwrap();
}

#[tokio::test]
async fn two_agents_are_stopped_after_six_round_trips_until_a_person_lets_them_go_on() {
    let mut world = World::new().await;
    let (codex, claude) = (pair(&world, "codex").await, pair(&world, "claude").await);
    let team_id = world.team_id;
    for left in (0..6).rev() {
        codex.call(message_to("claude", "thanks")).await.unwrap();
        assert_eq!(
            claude.call(message_to("codex", "thank you")).await.unwrap().turns_left,
            Some(2 * left)
        );
    }
    assert_eq!(world.call(GetGateway { team_id }).await.stopped, []);
    assert_eq!(reason(codex.call(message_to("claude", "thanks")).await), "message.loop_stopped");
    world.hub.restart().await.unwrap();
    assert_eq!(reason(claude.call(message_to("codex", "hello?")).await), "message.loop_stopped");
    assert_eq!(inbox(&claude, None).await.items.len(), 6);
    codex.call(message_to("admin", "we were stopped")).await.unwrap();

    let [stopped] = world.call(GetGateway { team_id }).await.stopped.try_into().unwrap();
    world.call(ContinueExchange { channel_id: stopped.channel_id }).await;
    assert_eq!(codex.call(message_to("claude", "again")).await.unwrap().turns_left, Some(11));
    assert_eq!(world.call(GetGateway { team_id }).await.stopped, []);
}

#[tokio::test]
async fn a_ring_of_three_is_stopped_too() {
    let world = World::new().await;
    let ring = [
        (pair(&world, "a").await, "b"),
        (pair(&world, "b").await, "c"),
        (pair(&world, "c").await, "a"),
    ];
    for (agent, next) in ring.iter().cycle().take(3 * 12) {
        agent.call(message_to(next, "pass it on")).await.unwrap();
    }
    assert_eq!(reason(ring[0].0.call(message_to("b", "pass it on")).await), "message.loop_stopped");
}

#[tokio::test]
async fn people_reach_a_paired_agent_by_dm_or_mention_and_an_agents_answer_does_not() {
    let world = World::new().await;
    let (codex, secret) = world.pair("codex", AccessLevel::ChatOnly).await.unwrap();
    let (team_id, agent_id) = (world.team_id, Some(secret.pairing.agent_id));
    let dm = world.call(OpenDm { team_id, user_id: None, agent_id }).await;
    world.call(SendMessage::new(dm.id, "direct")).await;
    let sent = world.say("@codex in a channel").await;
    assert_eq!(
        (sent.message.mentions[0].outcome, sent.dispatch_ids.len()),
        (MentionOutcome::Notified, 0)
    );
    world.say("not for it").await;
    world
        .call(SendMessage::new(world.new_channel("other", false).await, "@codex is no member"))
        .await;
    world.say("@bot work").await;
    world.answer(&world.claim().await, "@codex here is a file's text").await;

    let received = inbox(&codex, None).await;
    assert_eq!(contents(&received), ["direct", "@codex in a channel"]);
    assert_eq!(
        [&received.items[0].channel, &received.items[1].channel],
        [&None, &Some("all".into())]
    );
    codex.call(message_to("admin", "reply")).await.unwrap();
    let newest = world.call(ChannelHistory::new(dm.id)).await.items.remove(0);
    assert_eq!((&*newest.body, newest.agent_id), ("reply", agent_id));
}
