//! A hub with one agent, whose device the test plays by hand.

use std::{fmt::Debug, ops::Deref, time::Duration};

use agentbean_client::{Client, Error};
use agentbean_contracts::*;
use agentbean_hub::Settings;
use agentbean_testkit::hub::TestHub;

pub struct World {
    pub hub: TestHub,
    pub team_id: TeamId,
    pub device: Client,
    pub device_id: DeviceId,
    pub bot: Agent,
}

impl Deref for World {
    type Target = TestHub;

    fn deref(&self) -> &TestHub {
        &self.hub
    }
}

impl World {
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let hub = TestHub::start_with(|settings| {
            settings.tick = Duration::from_millis(10);
            adjust(settings);
        });
        let hub = hub.await.unwrap();
        let team_id = hub.admin().team_id;
        let registered =
            hub.client().call(RegisterDevice { team_id, name: "laptop".into() }).await.unwrap();
        let device = Client::new(hub.url(), &registered.token).unwrap();
        device.call(SyncDevice::default()).await.unwrap();
        let bot = hub.client().call(new_agent(registered.id, "bot", "/work/bot")).await.unwrap();
        Self { hub, team_id, device, device_id: registered.id, bot }
    }

    pub async fn call<O: Operation>(&self, input: O) -> O::Output {
        self.client().call(input).await.unwrap()
    }

    pub async fn refusal<O: Operation<Output: Debug>>(&self, input: O) -> ErrorCode {
        code(self.client().call(input).await)
    }

    pub async fn member(&self, name: &str) -> Client {
        Client::new(self.url(), &self.hub.hub().add_member(self.team_id, name).await.unwrap().token)
            .unwrap()
    }

    pub async fn new_channel(&self, name: &str, private: bool) -> ChannelId {
        self.call(CreateChannel { team_id: self.team_id, name: name.into(), private }).await.id
    }

    pub async fn say(&self, body: &str) -> SentMessage {
        self.send(body).await.unwrap()
    }

    pub async fn reply(&self, thread: MessageId, body: &str) -> SentMessage {
        self.call(SendMessage { thread_id: Some(thread), ..SendMessage::new(self.channel(), body) })
            .await
    }

    pub async fn sync(&self, runs: &[DispatchId]) -> DeviceOrders {
        self.device.call(SyncDevice { runs: runs.to_vec(), ..SyncDevice::default() }).await.unwrap()
    }

    /// The one job that an idle device is given.
    pub async fn claim(&self) -> Job {
        let [job] = self.sync(&[]).await.start.try_into().unwrap();
        job
    }

    /// Asks the bot something, and claims the run.
    pub async fn running(&self) -> DispatchId {
        self.say("@bot work").await;
        self.claim().await.dispatch_id
    }

    /// Ends a run with this text, in the session that it was given or else a new one.
    pub async fn answer(&self, job: &Job, text: &str) -> Message {
        let session_id =
            job.session_id.clone().or_else(|| Some(format!("session of {}", job.dispatch_id)));
        let last = SaveRun { session_id, ..stretch(job.dispatch_id, 0, text) };
        self.device.call(FinishRun { last, outcome: RunOutcome::Succeeded }).await.unwrap();
        self.answer_to(job.dispatch_id).await.unwrap()
    }

    pub async fn dispatch(&self, dispatch_id: DispatchId) -> Dispatch {
        self.call(GetDispatch { dispatch_id }).await.dispatch
    }

    /// Oldest first.
    pub async fn history(&self) -> Vec<Message> {
        let page = |paging| ChannelHistory {
            paging,
            oldest_first: true,
            ..ChannelHistory::new(self.channel())
        };
        self.client().all(page).await.unwrap()
    }

    pub async fn agents(&self) -> Vec<Agent> {
        self.client()
            .all(|paging| ListAgents { team_id: self.team_id, channel_id: None, paging })
            .await
            .unwrap()
    }

    pub async fn ask_approval(&self, dispatch_id: DispatchId, number: u128) -> ApprovalId {
        let approval_id = ApprovalId::from_u128(number);
        let option =
            |id: &str, kind| ApprovalOption { option_id: id.into(), kind, name: id.into() };
        let options =
            vec![option("yes", OptionKind::AllowOnce), option("no", OptionKind::RejectOnce)];
        self.device
            .call(RequestApproval {
                approval_id,
                dispatch_id,
                tool_call: ToolCall::default(),
                options,
            })
            .await
            .unwrap();
        approval_id
    }
}

pub fn new_agent(device_id: DeviceId, name: &str, folder: &str) -> CreateAgent {
    let launch = Launch::Command { command: vec!["secret-command".into()] };
    let setup =
        AgentSetup { launch, folder: folder.into(), mode: PermissionMode::Default, model: None };
    CreateAgent { device_id, name: name.into(), setup, offered: false }
}

pub fn stretch(dispatch_id: DispatchId, from: u64, text: &str) -> SaveRun {
    let steps = vec![Step::Text { text: text.into() }];
    SaveRun { progress: Progress { dispatch_id, from, to: from + 1, steps }, session_id: None }
}

pub fn code<T: Debug>(result: Result<T, Error>) -> ErrorCode {
    result.unwrap_err().code().unwrap()
}

pub fn bodies(utterances: &[Utterance]) -> Vec<&str> {
    utterances.iter().map(|utterance| utterance.body.as_str()).collect()
}

/// A request with no help from the typed client.
pub fn post(hub: &TestHub, operation: &str) -> reqwest::RequestBuilder {
    reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .post(format!("{}/api/v1/{operation}", hub.url()))
}

/// The status and the `Ack` of a raw request.
pub async fn outcome(request: reqwest::RequestBuilder) -> (u16, serde_json::Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), serde_json::from_slice(&response.bytes().await.unwrap()).unwrap())
}
