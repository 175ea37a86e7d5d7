//! Real coding agents on the scripted model, through `agentbean up` and the API.
//!
//! They run only where they cannot call home: `scripts/isolated cargo test --workspace --test real_agents`.

#![expect(clippy::unwrap_used, clippy::expect_used, reason = "helpers of tests")]

mod support;

use agentbean_client::{Events, Update};
use agentbean_contracts::*;
use agentbean_testkit::{
    hub::next_update,
    model::{self, Marker, ModelServer},
    real::{self, RealAgent},
};
use support::{Machine, Running, next_approval};

struct Bench {
    machine: Machine,
    model: ModelServer,
    hub: Running,
    name: &'static str,
}

impl Bench {
    async fn new(agent: RealAgent) -> Self {
        let (mut machine, model) = (Machine::new(), ModelServer::start().await.unwrap());
        let environment = real::prepare(&machine.folder("home"), model.url(), &[agent]).unwrap();
        machine.environment =
            environment.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { hub: machine.up().await, machine, model, name: agent.id() }
    }

    async fn mention(&self, marker: Marker) -> (DispatchId, Events) {
        let mut events = self.hub.client.connect(self.hub.team_id, None).1;
        events.connected().await.unwrap();
        (self.hub.send(&format!("@{} {marker}", self.name)).await, events)
    }

    async fn answer(&self, marker: Marker) -> String {
        self.hub.answer_to(self.mention(marker).await.0).await.body
    }

    /// Asks for a file, chooses an option, and returns how the run ended.
    async fn write(&self, file: &str, choice: OptionKind) -> Message {
        let (id, mut events) = self.mention(Marker::write(file, "hello")).await;
        let approval = next_approval(&mut events).await;
        assert!(!self.machine.folder("project").join(file).exists());
        assert!(
            matches!(&*approval.tool_call.diffs, [diff] if diff.path.ends_with(file) && diff.new_text.trim() == "hello"),
            "{approval:?}"
        );
        let option_id =
            approval.options.into_iter().find(|option| option.kind == choice).unwrap().option_id;
        self.hub.client.call(ReplyApproval { approval_id: approval.id, option_id }).await.unwrap();
        self.hub.answer_to(id).await
    }

    /// Returns while the model is still holding the rest of its answer.
    async fn hold(&self) -> DispatchId {
        let ((id, mut events), mut live) = (self.mention(Marker::hold()).await, Trace::default());
        let streamed = next_update(&mut events, |update| {
            let Update::Progress(progress) = update else { return None };
            live.extend(progress.steps);
            live.answer().contains(model::HOLDING.trim()).then_some(())
        });
        streamed.await.unwrap();
        id
    }
}

async fn the_main_job(agent: RealAgent) {
    let mut bench = Bench::new(agent).await;
    let project = bench.machine.folder("project");

    let held = bench.hold().await;
    bench.model.release();
    assert_eq!(bench.hub.answer_to(held).await.body, [model::HOLDING, model::RELEASED].concat());

    let approved = bench.write("approved.txt", OptionKind::AllowOnce).await;
    assert!(approved.body.ends_with(model::DONE), "{approved:?}");
    assert_eq!(std::fs::read_to_string(project.join("approved.txt")).unwrap().trim(), "hello");

    let rejected = bench.write("rejected.txt", OptionKind::RejectOnce).await;
    assert!(
        !rejected.body.contains(model::DONE) && !project.join("rejected.txt").exists(),
        "{rejected:?}"
    );

    // The hub never repeats an agent's own answers to it, so only its session can hold this word.
    assert_eq!(bench.answer(Marker::say("walrus")).await, "walrus");
    assert_eq!(bench.answer(Marker::recall("walrus")).await, model::RECALL_SAID);

    let cancelled = bench.hold().await;
    bench
        .hub
        .client
        .call(CancelDispatch { dispatch_id: Some(cancelled), channel_id: None })
        .await
        .unwrap();
    bench.model.until_none_held().await;
    assert_eq!(bench.answer(Marker::recall("walrus")).await, model::RECALL_SAID);

    bench.hub.process.kill().await.unwrap();
    bench.hub = bench.machine.up().await;
    assert_eq!(bench.answer(Marker::recall("walrus")).await, model::RECALL_SAID);
    // It still asks, so its mode was set again.
    bench.write("restarted.txt", OptionKind::RejectOnce).await;
    assert!(!project.join("restarted.txt").exists());
    assert!(bench.hub.history().await.iter().all(|message| message.notice.is_none()));
}

#[tokio::test]
async fn claude() {
    the_main_job(RealAgent::Claude).await;
}

#[tokio::test]
async fn codebuddy() {
    the_main_job(RealAgent::CodeBuddy).await;
}

#[tokio::test]
async fn gemini() {
    the_main_job(RealAgent::Gemini).await;
}
