//! One message to many subscribers.

use agentbean_contracts::*;
use futures_util::{SinkExt, StreamExt};

use crate::{
    baseline,
    load::{Socket, Target, varied_message},
    machine,
    measure::{Samples, cpu_time, millis, report, resident_memory},
    messages::json,
};

pub async fn run() {
    for (subscribers, rounds, target) in
        [(1_000, 300, "8 ms CPU; 1.5× the baseline"), (10_000, 30, "300 MiB")]
    {
        let machine = machine();
        let hub = machine.server(0).await;
        let subscribe = Subscribe { team_id: hub.team_id, cursor: None };
        let subscribe = CallFrame {
            id: 1,
            operation: Subscribe::NAME.into(),
            input: subscribe,
            idempotency_key: None,
        };
        let mut sockets = Vec::new();
        let ours = Target::of(&machine, &hub);
        for _ in 0..subscribers {
            let mut socket = ours.socket().await;
            socket.send(serde_json::to_string(&subscribe).unwrap().into()).await.unwrap();
            receive(&mut socket).await;
            sockets.push(socket);
        }
        let measured = broadcast(&ours, SendMessage::NAME, hub.channel, sockets, rounds).await;
        let channel = hub.channel;
        hub.kill().await;

        let (bare, _process) = baseline::start(&machine).await;
        let mut sockets = Vec::new();
        for _ in 0..subscribers {
            sockets.push(bare.socket().await);
        }
        let bare = broadcast(&bare, "broadcast", channel, sockets, rounds).await;
        report(&format!("One message to {subscribers} subscribers"), measured, target, bare);
    }
}

/// Times each message until the last subscriber has it.
async fn broadcast(
    target: &Target,
    operation: &str,
    channel: ChannelId,
    mut sockets: Vec<Socket>,
    rounds: u32,
) -> String {
    let (mut http, mut random) = (target.http().await, fastrand::Rng::new());
    let mut round = async || {
        http.post(operation, &json(&varied_message(&mut random, channel))).await;
        for socket in &mut sockets {
            receive(socket).await;
        }
    };
    round().await;
    let cpu_before = cpu_time(target.pid);
    let times = Samples::take(rounds as usize, round).await;
    let cpu = (cpu_time(target.pid) - cpu_before) / rounds;
    format!("{times}; {} CPU; {}", millis(cpu), resident_memory(target.pid))
}

async fn receive(socket: &mut Socket) {
    while !socket.next().await.unwrap().unwrap().is_text() {}
}
