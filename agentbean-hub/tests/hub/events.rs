use std::collections::BTreeMap;

use agentbean_client::{Events, Update};
use agentbean_contracts::*;
use agentbean_testkit::hub::{next_event, next_update};
use futures_util::{StreamExt, future::join_all, stream};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::world::*;

async fn next_message(events: &mut Events) -> Message {
    let message =
        |event| if let Event::MessageCreated { message } = event { Some(message) } else { None };
    next_event(events, message).await.unwrap()
}

async fn assert_receives_history(world: &World, events: &mut Events, count: usize) {
    world.say("the end").await;
    let history = world.history().await;
    assert_eq!(history.len(), count + 1);
    for message in history {
        assert_eq!(next_message(events).await, message);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_sent_while_a_client_is_away_arrives_once_and_in_order() {
    let world = World::new().await;
    let cursor = world.client().connect(world.team_id, None).1.connected().await.unwrap();
    join_all((0..120).map(|number| world.send(number.to_string()))).await;
    // Order must not rest on time.
    let database = rusqlite::Connection::open(world.database()).unwrap();
    let same_time = "UPDATE messages SET created_at = 1; UPDATE events SET json = json_replace(json, '$.message.createdAt', 1)";
    database.execute_batch(same_time).unwrap();

    assert_receives_history(
        &world,
        &mut world.client().connect(world.team_id, Some(cursor)).1,
        120,
    )
    .await;
    let mut paged = Vec::new();
    let mut paging = Paging { cursor: None, limit: Some(7) };
    while paged.is_empty() || paging.cursor.is_some() {
        let page = world
            .call(ChannelHistory { paging: paging.clone(), ..ChannelHistory::new(world.channel()) })
            .await;
        paged.extend(page.items);
        paging.cursor = page.next_cursor;
    }
    assert!(paged.into_iter().rev().eq(world.history().await));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_acknowledgement_doubles_nothing() {
    let world = World::new().await;
    // A proxy that cuts the first connection on which the message comes back.
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, hub) =
        (format!("http://{}", listener.local_addr().unwrap()), world.url().replace("http://", ""));
    let (cut, was_cut) = tokio::sync::oneshot::channel();
    tokio::spawn(async move {
        let connect =
            async || (listener.accept().await.unwrap().0, TcpStream::connect(&hub).await.unwrap());
        {
            let (mut client, mut hub) = connect().await;
            let ((mut from_client, mut to_client), (mut from_hub, mut to_hub)) =
                (client.split(), hub.split());
            let until_answered = async {
                let mut buffer = vec![0; 65536];
                loop {
                    let length = from_hub.read(&mut buffer).await.unwrap();
                    if String::from_utf8_lossy(&buffer[..length]).contains("only once") {
                        return cut.send(()).unwrap();
                    }
                    to_client.write_all(&buffer[..length]).await.unwrap();
                }
            };
            tokio::select! { _ = tokio::io::copy(&mut from_client, &mut to_hub) => {}, () = until_answered => {} }
        }
        let (mut client, mut hub) = connect().await;
        tokio::io::copy_bidirectional(&mut client, &mut hub).await
    });

    let (connection, mut events) = agentbean_client::Client::new(&url, &world.admin().token)
        .unwrap()
        .connect(world.team_id, None);
    events.connected().await.unwrap();
    connection.call(SendMessage::new(world.channel(), "only once")).await.unwrap();
    was_cut.await.unwrap();
    assert_receives_history(&world, &mut events, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_stops_reading_slows_nobody_and_then_catches_up() {
    let world = World::new().await;
    let (connection, mut events) = world.client().connect(world.team_id, None);
    events.connected().await.unwrap();
    let mut stalled = crate::transport::socket(&world).await;
    crate::transport::subscribe(&mut stalled, world.team_id).await;

    // More than the queues and the system's socket buffers hold.
    let sends = stream::iter(0..2500)
        .map(|number| connection.call(SendMessage::new(world.channel(), format!("{number:8000}"))));
    assert!(sends.buffer_unordered(32).all(async |sent| sent.is_ok()).await);

    assert_receives_history(&world, &mut events, 2500).await;
    let mut frames = stalled
        .filter_map(async |frame| {
            serde_json::from_slice::<ServerFrame<()>>(&frame.unwrap().into_data()).ok()
        })
        .boxed();
    for message in world.history().await {
        assert_eq!(
            frames.next().await,
            Some(ServerFrame::Event { seq: message.seq, event: Event::MessageCreated { message } })
        );
    }
}

#[tokio::test]
async fn a_stream_goes_on_across_a_restart_and_an_unknown_cursor_is_reset() {
    let mut world = World::new().await;
    let (_, mut events) = world.client().connect(world.team_id, None);
    events.connected().await.unwrap();
    world.say("before").await;
    world.hub.restart().await.unwrap();
    assert_receives_history(&world, &mut events, 1).await;

    let (_, mut lost) = world.client().connect(world.team_id, Some(u64::MAX));
    assert!(matches!(lost.next().await, Ok(Update::Connected { reset: true, .. })));
}

#[tokio::test]
async fn a_private_channels_events_and_live_steps_reach_only_its_people() {
    let world = World::new().await;
    let teammate = world.member("teammate").await;
    let [mut mine, mut live, mut device] = [world.client(), &teammate, &world.device]
        .map(|client| client.connect(world.team_id, None).1);
    for events in [&mut mine, &mut live, &mut device] {
        events.connected().await.unwrap();
    }
    let channel_id = world.new_channel("secret", true).await;
    world.call(AddChannelAgent { channel_id, agent_id: world.bot.id }).await;
    world.call(SendMessage::new(channel_id, "@bot secret")).await;
    assert_eq!(next_message(&mut mine).await.channel_id, channel_id);
    let job = world.claim().await;
    world
        .device
        .call(StreamRun { progress: stretch(job.dispatch_id, 0, "secret").progress })
        .await
        .unwrap();
    next_update(&mut mine, |update| matches!(update, Update::Progress(_)).then_some(()))
        .await
        .unwrap();
    world.ask_approval(job.dispatch_id, 1).await;
    world.answer(&job, "secret").await;
    world.call(new_agent(world.device_id, "last", "/work/last")).await;

    for events in [&mut live, &mut device, &mut teammate.connect(world.team_id, Some(0)).1] {
        let until_the_last = |update| {
            let seen = format!("{update:?}");
            assert!(!seen.contains("secret") && !seen.contains(&channel_id.to_string()), "{seen}");
            (seen.contains("\"last\"") || seen.contains("agents_changed: true")).then_some(())
        };
        next_update(events, until_the_last).await.unwrap();
    }
}

/// What a client knows.
#[derive(Debug, Default, PartialEq)]
struct State {
    channels: BTreeMap<ChannelId, Channel>,
    messages: BTreeMap<MessageId, Message>,
    agents: BTreeMap<AgentId, Agent>,
    dispatches: BTreeMap<DispatchId, Dispatch>,
    approvals: BTreeMap<ApprovalId, Approval>,
}

impl State {
    fn apply(&mut self, event: Event) {
        match event {
            Event::ChannelUpdated { channel } => drop(self.channels.insert(channel.id, channel)),
            Event::MessageCreated { message } | Event::MessageUpdated { message } => {
                drop(self.messages.insert(message.id, message))
            }
            Event::ThreadUpdated { thread_id, reply_count, .. } => {
                self.messages.get_mut(&thread_id).unwrap().reply_count = reply_count
            }
            Event::AgentUpdated { agent } => drop(self.agents.insert(agent.id, agent)),
            Event::AgentRemoved { agent_id } => drop(self.agents.remove(&agent_id)),
            Event::DispatchUpdated { dispatch } => {
                drop(self.dispatches.insert(dispatch.id, dispatch))
            }
            Event::ApprovalUpdated { approval } => {
                drop(self.approvals.insert(approval.id, approval))
            }
            _ => {}
        }
        self.dispatches.retain(|_, dispatch| !dispatch.status.has_ended());
        self.approvals.retain(|_, approval| approval.status == ApprovalStatus::Open);
    }

    async fn fetch(world: &World) -> Self {
        let (client, team_id) = (world.client(), world.team_id);
        let channels = client.all(|paging| ListChannels { team_id, paging }).await.unwrap();
        let dispatches = client.all(|paging| ListDispatches { team_id, paging }).await.unwrap();
        let approvals = client.all(|paging| ListApprovals { team_id, paging }).await.unwrap();
        Self {
            channels: channels.into_iter().map(|item| (item.id, item)).collect(),
            messages: world.history().await.into_iter().map(|item| (item.id, item)).collect(),
            agents: world.agents().await.into_iter().map(|item| (item.id, item)).collect(),
            dispatches: dispatches.into_iter().map(|item| (item.id, item)).collect(),
            approvals: approvals.into_iter().map(|item| (item.id, item)).collect(),
        }
    }
}

/// Seeded random calls, many of them refused. None may fault, and the log must tell all that changed.
#[tokio::test]
async fn the_events_add_up_to_a_fresh_fetch() {
    for seed in 0..4 {
        let world = World::with(|settings| settings.runs_per_minute = 1000).await;
        let mut random = fastrand::Rng::with_seed(seed);
        let (_, mut events) = world.client().connect(world.team_id, Some(0));
        let (mut state, mut runs, mut known) =
            (State::default(), Vec::new(), vec![DispatchId::from_u128(0)]);
        for step in 0..150 {
            let (client, device) = (world.client(), &world.device);
            let name = random.choice(["bot", "second", "third"]).unwrap();
            let among = if runs.is_empty() || random.u8(..4) == 0 { &known } else { &runs };
            let dispatch_id = *random.choice(among).unwrap();
            let agent_id = random.choice(state.agents.keys().copied()).unwrap_or(world.bot.id);
            let result = match random.u8(..20) {
                0..5 => {
                    let thread_id =
                        random.choice(state.messages.keys().copied()).filter(|_| random.bool());
                    let send = SendMessage {
                        thread_id,
                        ..SendMessage::new(world.channel(), format!("@{name} hi"))
                    };
                    client.call(send).await.map(|sent| known.extend(sent.dispatch_ids))
                }
                5..9 => {
                    let sync = SyncDevice {
                        runs: runs.clone(),
                        approvals: Vec::new(),
                        leaving: random.u8(..8) == 0,
                    };
                    device
                        .call(sync)
                        .await
                        .map(|orders| runs.extend(orders.start.iter().map(|job| job.dispatch_id)))
                }
                9..12 => {
                    runs.retain(|&run| run != dispatch_id);
                    let failed = RunOutcome::Failed { failure: FailureKind::Quota.into() };
                    let outcome = random
                        .choice([
                            RunOutcome::Succeeded,
                            RunOutcome::Succeeded,
                            RunOutcome::Cancelled,
                            failed,
                        ])
                        .unwrap();
                    device
                        .call(FinishRun {
                            last: stretch(dispatch_id, 0, &format!("@{name}")),
                            outcome,
                        })
                        .await
                        .map(drop)
                }
                12 | 13 => {
                    let options = vec![ApprovalOption {
                        option_id: "yes".into(),
                        kind: OptionKind::AllowOnce,
                        name: "Yes".into(),
                    }];
                    let approval_id = ApprovalId::from_u128(step);
                    device
                        .call(RequestApproval {
                            approval_id,
                            dispatch_id,
                            tool_call: ToolCall::default(),
                            options,
                        })
                        .await
                        .map(drop)
                }
                14 => {
                    let approval_id = random
                        .choice(state.approvals.keys().copied())
                        .unwrap_or(ApprovalId::from_u128(0));
                    client
                        .call(ReplyApproval { approval_id, option_id: "yes".into() })
                        .await
                        .map(drop)
                }
                15 => client
                    .call(CancelDispatch { dispatch_id: Some(dispatch_id), channel_id: None })
                    .await
                    .map(drop),
                16 => client.call(RetryDispatch { dispatch_id }).await.map(drop),
                17 if random.bool() => client.call(RemoveAgent { agent_id }).await.map(drop),
                17 => {
                    runs.clear();
                    Ok(())
                }
                _ => client
                    .call(new_agent(
                        world.device_id,
                        name,
                        random.choice(["/a", "/a/b", "/c"]).unwrap(),
                    ))
                    .await
                    .map(drop),
            };
            assert!(
                result
                    .as_ref()
                    .err()
                    .is_none_or(|error| error.code().is_some_and(|code| code.http_status() < 500)),
                "{result:?}"
            );

            if step % 5 == 4 {
                let marker = world.new_channel(&format!("step {step}"), false).await;
                while !state.channels.contains_key(&marker) {
                    state.apply(next_event(&mut events, Some).await.unwrap());
                }
                assert_eq!(state, State::fetch(&world).await, "seed {seed}, step {step}");
            }
        }
        let mut answered: Vec<_> = state
            .messages
            .values()
            .filter_map(|message| Some(message.run.as_ref()?.dispatch_id))
            .collect();
        let answers = answered.len();
        answered.sort();
        answered.dedup();
        assert!(answers == answered.len() && answers > 3, "seed {seed}: {answers} answers");
    }
}
