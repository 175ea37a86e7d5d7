use std::{cell::RefCell, collections::HashSet};

use agentbean_client::Update;
use agentbean_contracts::*;
use agentbean_testkit::{
    agent::{Action, read_log, script},
    hub::{next_event, next_update},
};
use futures_util::future::join_all;

use crate::support::Machine;

#[tokio::test]
async fn kill_9_under_load_loses_and_doubles_no_acknowledged_message() {
    let machine = Machine::new();
    let acknowledged = RefCell::new(Vec::new());
    for _ in 0..3 {
        let hub = machine.server(0).await;
        let (client, channel) = (hub.client.clone(), hub.channel);
        let (enough, before) = (tokio::sync::Notify::new(), acknowledged.borrow().len());
        let sender = async |sender| {
            for number in 0.. {
                let Ok(sent) = client
                    .call(SendMessage::new(channel, format!("{before} {sender} {number}")))
                    .await
                else {
                    return;
                };
                acknowledged.borrow_mut().push(sent.message);
                if acknowledged.borrow().len() == before + 500 {
                    enough.notify_one();
                }
            }
        };
        tokio::join!(join_all((0..32).map(sender)), async {
            enough.notified().await;
            hub.kill().await;
        });
    }

    let hub = machine.server(0).await;
    let (history, acknowledged) = (hub.history().await, acknowledged.take());
    assert!(
        acknowledged.len() >= 1500 && acknowledged.iter().all(|message| history.contains(message))
    );
    assert_eq!(
        history.iter().map(|message| &message.body).collect::<HashSet<_>>().len(),
        history.len()
    );
    // Each message's event was committed with it.
    let mut events = hub.client.connect(hub.team_id, Some(0)).1;
    for message in history {
        let logged = next_event(&mut events, |event| {
            if let Event::MessageCreated { message } = event { Some(message) } else { None }
        });
        assert_eq!(logged.await.unwrap(), message);
    }
}

#[tokio::test]
async fn after_kill_9_the_active_run_is_interrupted_and_the_queued_one_continues_its_session() {
    let machine = Machine::new();
    let hub = machine.up().await;
    let (state, log) = (machine.folder("sessions"), machine.folder("logs").join("bot"));
    machine
        .add_scripted_agent(
            "bot",
            &["--state", state.to_str().unwrap(), "--log", log.to_str().unwrap()],
        )
        .await;
    machine.succeed(&["ask", "bot", "first"]).await;

    let mut events = hub.client.connect(hub.team_id, None).1;
    events.connected().await.unwrap();
    let active = hub.send(&format!("@bot {}", script(&[Action::say("half"), Action::Hang]))).await;
    next_update(&mut events, |update| matches!(update, Update::Progress(_)).then_some(()))
        .await
        .unwrap();
    while hub.client.call(GetTrace { dispatch_id: active, from: 0 }).await.unwrap().progress.to == 0
    {
    }
    let queued = hub.send("@bot queued").await;
    hub.kill().await;

    let hub = machine.up().await;
    let partial = hub.answer_to(active).await;
    assert_eq!(
        (&*partial.body, partial.run.unwrap().status),
        ("half", DispatchStatus::Interrupted)
    );
    assert_eq!(hub.answer_to(queued).await.body, "echo: @bot queued");
    let log = read_log(log).unwrap();
    let prompted: Vec<_> = log
        .iter()
        .filter(|received| received.method == "session/prompt")
        .map(|prompt| prompt.session_id())
        .collect();
    assert_eq!(prompted, [prompted[0]; 3]);
}
