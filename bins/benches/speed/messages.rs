//! Sending messages, and reading history.

use std::time::Instant;

use agentbean_contracts::*;
use futures_util::{SinkExt, StreamExt, future::join_all};

use crate::{
    baseline,
    load::{Target, varied_message},
    machine,
    measure::{Samples, cpu_time, report, resident_memory},
    start,
    support::Running,
};

const SENDERS: u32 = 32;
const SENDS: u32 = 64_000;
const STORED: u32 = 1_000_000;

#[derive(Clone, Copy)]
enum Transport {
    Http,
    Socket,
}

pub async fn send() {
    let machine = machine();
    let hub = machine.server(0).await;
    let (target, channels) = (Target::of(&machine, &hub), channels(&hub).await);
    let (bare, _process) = baseline::start(&machine).await;
    let bare = send_many(&bare, &channels, SENDERS, SENDS, Transport::Http).await;
    report(
        "Send, 32 senders, HTTP",
        send_many(&target, &channels, SENDERS, SENDS, Transport::Http).await,
        "9,000/s; 75 µs CPU; a third of the baseline",
        bare,
    );
    report(
        "Send, 32 senders, WebSocket",
        send_many(&target, &channels, SENDERS, SENDS, Transport::Socket).await,
        "9,000/s; 75 µs CPU",
        "",
    );
    report(
        "Send, 320 senders, HTTP",
        send_many(&target, &channels, 10 * SENDERS, SENDS, Transport::Http).await,
        "",
        "",
    );

    let (mut http, mut random) = (target.http().await, fastrand::Rng::new());
    let alone = Samples::take(2000, async || {
        http.post(SendMessage::NAME, &json(&varied_message(&mut random, channels[0]))).await
    });
    report("Send, one sender, HTTP", alone.await, "", "");

    let nested = ["@admin\n\n", &"- ".repeat(65_000), &"a\n".repeat(65_000)].concat();
    for (shape, body) in [
        ("prose with mentions", "ask @admin about `this`, ".repeat(10_000)),
        ("lists nested without end", nested),
    ] {
        let input = json(&SendMessage::new(channels[0], body));
        report(
            &format!("Send 250 KB of {shape}"),
            Samples::take(20, async || http.post(SendMessage::NAME, &input).await).await,
            "",
            "",
        );
    }
}

pub async fn with_a_million_stored() {
    let machine = machine();
    let hub = machine.server(0).await;
    let (target, channels) = (Target::of(&machine, &hub), channels(&hub).await);
    let first = send_many(&target, &channels, SENDERS, SENDS, Transport::Http).await;
    send_many(&target, &channels, 256, STORED - SENDS, Transport::Socket).await;
    let later = send_many(&target, &channels, SENDERS, SENDS, Transport::Http).await;
    report(
        "Send, 32 senders, 1M stored",
        later,
        "Within 20% of an empty hub",
        format!("Empty: {first}"),
    );

    let (mut http, mut random) = (target.http().await, fastrand::Rng::new());
    for (work, depths) in [
        ("History page of 50, newest", u64::MAX - 1..u64::MAX),
        ("History page of 50, any depth of 1M", 2000..STORED.into()),
    ] {
        let pages = Samples::take(3000, async || {
            let paging =
                Paging { cursor: Some(random.u64(depths.clone()).to_string()), limit: Some(50) };
            let channel = channels[random.usize(..channels.len())];
            http.post(
                ChannelHistory::NAME,
                &json(&ChannelHistory { paging, ..ChannelHistory::new(channel) }),
            )
            .await;
        });
        let pages = pages.await;
        assert_eq!(
            serde_json::from_slice::<Ack<Page<Message>>>(&http.body)
                .unwrap()
                .into_result()
                .unwrap()
                .items
                .len(),
            50
        );
        report(work, pages, "0.3 ms", "");
    }
    report("Hub memory after that load", resident_memory(target.pid), "", "");
    report(
        "Restart to healthy after `kill -9`, 1M stored",
        start::restarts(&machine, hub).await,
        "50 ms",
        "",
    );
}

async fn channels(hub: &Running) -> Vec<ChannelId> {
    let mut channels = vec![hub.channel];
    for (name, private) in [("design", false), ("releases", false), ("security", true)] {
        channels.push(
            hub.client
                .call(CreateChannel { team_id: hub.team_id, name: name.into(), private })
                .await
                .unwrap()
                .id,
        );
    }
    channels
}

/// Each sender waits for one acknowledgement before it sends again.
async fn send_many(
    target: &Target,
    channels: &[ChannelId],
    senders: u32,
    sends: u32,
    transport: Transport,
) -> String {
    let sender = async |number: u32| {
        let mut random = fastrand::Rng::new();
        let messages = (number..sends).step_by(senders as usize).map(|_| {
            let channel = channels[random.usize(..channels.len())];
            varied_message(&mut random, channel)
        });
        match transport {
            Transport::Http => {
                let mut http = target.http().await;
                for message in messages {
                    http.post(SendMessage::NAME, &json(&message)).await;
                }
            }
            Transport::Socket => {
                let mut socket = target.socket().await;
                for input in messages {
                    let frame = CallFrame {
                        id: 1,
                        operation: SendMessage::NAME.into(),
                        input,
                        idempotency_key: None,
                    };
                    socket.send(serde_json::to_string(&frame).unwrap().into()).await.unwrap();
                    let answer = loop {
                        match socket.next().await.unwrap().unwrap() {
                            ping if ping.is_ping() => {}
                            answer => break answer,
                        }
                    };
                    assert!(answer.to_text().unwrap().contains(r#""ok":true"#), "{answer}");
                }
            }
        }
    };
    let (start, cpu_before) = (Instant::now(), cpu_time(target.pid));
    join_all((0..senders).map(sender)).await;
    let (rate, cpu) = (
        f64::from(sends) / start.elapsed().as_secs_f64(),
        (cpu_time(target.pid) - cpu_before) / sends,
    );
    format!("{rate:.0}/s; {} µs CPU", cpu.as_micros())
}

pub fn json(input: &impl Operation) -> String {
    serde_json::to_string(input).unwrap()
}
