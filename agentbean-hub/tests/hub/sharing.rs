//! A hub with a shared folder, on a real device or on one that the test plays by hand.

use std::{fmt::Debug, ops::Deref, time::Duration};

use agentbean_client::{Client, Connection, Error, Events, Update};
use agentbean_contracts::*;
use agentbean_hub::Settings;
use agentbean_testkit::hub::{TestDevice, TestHub, next_update};

pub const FILES: &[(&str, &str)] = &[
    ("README.md", "readme text\n"),
    ("src/main.rs", "fn main() {}\n// source text\n"),
    ("src-old/main.rs", "old text\n"),
    (".env", "hidden text\n"),
];

/// The project `app` on a real device, and the agent `codex` at `ask_before_read`.
pub struct Sharing {
    pub hub: TestHub,
    pub team_id: TeamId,
    pub device: TestDevice,
    pub project: Project,
    pub agent: Client,
    pub identity: PairingSecret,
}

impl Deref for Sharing {
    type Target = TestHub;

    fn deref(&self) -> &TestHub {
        &self.hub
    }
}

impl Sharing {
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let hub = TestHub::start_with(|settings| {
            settings.tick = Duration::from_millis(10);
            adjust(settings);
        });
        let hub = hub.await.unwrap();
        let device = TestDevice::start(&hub).await.unwrap();
        let project = device.share("app", FILES).await.unwrap();
        let (agent, identity) = hub.pair("codex", AccessLevel::AskBeforeRead).await.unwrap();
        Self { team_id: hub.admin().team_id, hub, device, project, agent, identity }
    }

    pub async fn call<O: Operation>(&self, input: O) -> O::Output {
        self.client().call(input).await.unwrap()
    }

    pub async fn set_level(&self, level: AccessLevel) {
        self.call(SetAccessLevel { agent_id: self.identity.pairing.agent_id, level }).await;
    }

    pub async fn request(&self, scope: AccessScope, path: &str) -> ApprovalId {
        self.agent.call(request_for(scope, path)).await.unwrap().id
    }

    pub async fn read(&self, path: &str) -> Result<String, Error> {
        Ok(self.agent.call(read_of(path)).await?.content)
    }

    /// Oldest first.
    pub async fn audit(&self) -> Vec<AuditEvent> {
        let page =
            |paging| ListAudit { team_id: self.team_id, query: None, refused_only: false, paging };
        self.client().all(page).await.unwrap().into_iter().rev().collect()
    }

    pub async fn grants(&self) -> Vec<Grant> {
        let page = |paging| ListGrants { team_id: self.team_id, active_only: false, paging };
        self.client().all(page).await.unwrap()
    }

    pub async fn requests(&self) -> Vec<AccessRequest> {
        self.client()
            .all(|paging| ListAccessRequests { team_id: self.team_id, paging })
            .await
            .unwrap()
    }
}

/// A device whose reads take exactly as long as the test wants.
pub struct PlayedDevice {
    connection: Connection,
    events: Events,
}

impl PlayedDevice {
    pub async fn connect(device: &Client, team: TeamId) -> Self {
        // An event from the log shows that the hub has begun to pass on what happens now.
        let (connection, mut events) = device.connect(team, Some(0));
        next_update(&mut events, |update| matches!(update, Update::Event { .. }).then_some(()))
            .await
            .unwrap();
        Self { connection, events }
    }

    pub async fn share(&mut self, owner: &Client, device_id: DeviceId, folder: &str) -> Project {
        let sharing = owner.call(ShareProject { device_id, folder: folder.into(), name: None });
        let listing = async {
            let order = self.order().await;
            self.answer(&order, ReadOutcome::Folder(folder.into())).await;
        };
        tokio::join!(sharing, listing).0.unwrap()
    }

    pub async fn order(&mut self) -> ReadOrder {
        let order = |update| if let Update::Read(order) = update { Some(order) } else { None };
        next_update(&mut self.events, order).await.unwrap()
    }

    pub async fn answer(&self, order: &ReadOrder, outcome: ReadOutcome) {
        self.connection.call(AnswerRead { read_id: order.read_id, outcome }).await.unwrap();
    }
}

pub fn request_for(scope: AccessScope, path: &str) -> RequestAccess {
    RequestAccess { project: None, scope, path: Some(path.into()), reason: "to help".into() }
}

pub fn read_of(path: &str) -> ReadFile {
    ReadFile { place: ProjectPlace::at(path), ..ReadFile::default() }
}

pub fn once(approval_id: ApprovalId) -> ApproveAccess {
    ApproveAccess { approval_id, once: Some(true), minutes: None }
}

pub fn for_minutes(approval_id: ApprovalId, minutes: u32) -> ApproveAccess {
    ApproveAccess { approval_id, once: None, minutes: Some(minutes) }
}

pub fn message_to(to: &str, content: impl Into<String>) -> SendPeerMessage {
    SendPeerMessage { to: to.into(), content: content.into() }
}

/// A refusal's finest code.
pub fn reason<T: Debug>(result: Result<T, Error>) -> String {
    match result.unwrap_err() {
        Error::Refused(error) => error.reason.unwrap_or(error.code.to_string()),
        other => other.to_string(),
    }
}

/// Starts a wait, and returns once the hub holds it.
pub async fn waiting(agent: &Client) -> tokio::task::JoinHandle<Result<Inbox, Error>> {
    let is_refused = |result: &Result<Inbox, Error>| {
        result.as_ref().is_err_and(|error| error.code() == Some(ErrorCode::Conflict))
    };
    let waiter = agent.clone();
    let wait = tokio::spawn(async move {
        loop {
            match waiter.call(WaitForMessage::default()).await {
                refused if is_refused(&refused) => {}
                result => return result,
            }
        }
    });
    while !is_refused(&agent.call(WaitForMessage { cursor: None, timeout_seconds: Some(0) }).await)
    {
        assert!(!wait.is_finished(), "the wait ended at once");
    }
    wait
}
