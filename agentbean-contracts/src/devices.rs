//! Devices, and the operations by which one takes work.

use crate::{
    AgentId, AgentProblem, AgentSetup, ApprovalId, DeviceId, DispatchId, Job, Paging,
    PermissionMode, Risk, TeamId, Timestamp, UserId, wire::apply,
};

/// A computer that runs agents, as its owner sees it.
#[apply(record)]
pub struct Device {
    /// The device.
    pub id: DeviceId,
    /// Its team.
    pub team_id: TeamId,
    /// Its owner.
    pub owner_id: UserId,
    /// Its name.
    pub name: String,
    /// Whether the hub has heard from it lately.
    pub online: bool,
    /// What it last said of itself. Null until it first connects.
    pub facts: Option<DeviceFacts>,
}

/// What a device says of itself.
#[apply(record)]
pub struct DeviceFacts {
    /// Its AgentBean version.
    pub version: String,
    /// Its operating system.
    pub system: String,
    /// Every runtime in its catalogue, installed or not.
    pub runtimes: Vec<RuntimeInfo>,
    /// A project folder to propose for new agents.
    pub suggested_folder: Option<String>,
}

words! {
    /// Whether a runtime can be started on a device.
    pub enum RuntimeState {
        /// It can.
        Ready = "ready",
        /// Its command-line tool is installed, but the adapter that speaks ACP is not.
        AdapterMissing = "adapter_missing",
        /// It is not installed.
        Missing = "missing",
    }
}

/// A coding agent that a device knows how to run.
#[apply(record)]
pub struct RuntimeInfo {
    /// Its id, such as `claude`.
    pub id: String,
    /// Its product name.
    pub name: String,
    /// Whether it is installed.
    pub state: RuntimeState,
    /// The command that installs it.
    pub install: String,
    /// The modes that it can be held to.
    pub modes: Vec<ModeInfo>,
}

/// A permission mode with its risk.
#[apply(record)]
pub struct ModeInfo {
    /// The mode.
    pub mode: PermissionMode,
    /// Its risk label.
    pub risk: Risk,
}

/// Lists the caller's devices in a team.
#[apply(record)]
pub struct ListDevices {
    /// The team.
    pub team_id: TeamId,
    /// The page.
    #[serde(flatten)]
    pub paging: Paging,
}

/// Registers a device owned by the caller.
#[apply(record)]
pub struct RegisterDevice {
    /// The team.
    pub team_id: TeamId,
    /// A name for it.
    pub name: String,
}

/// A new device and its credential.
#[apply(record)]
pub struct RegisteredDevice {
    /// The device.
    pub id: DeviceId,
    /// Its team.
    pub team_id: TeamId,
    /// Its bearer token, shown only here.
    pub token: String,
}

/// Makes a code with which one device can join the team as the caller's.
#[apply(record)]
pub struct CreateDeviceInvite {
    /// The team.
    pub team_id: TeamId,
}

/// A code that works once.
#[apply(record)]
pub struct DeviceInvite {
    /// What `agentbean device connect` takes as `--invite-code`.
    pub code: String,
    /// When it stops working.
    pub expires_at: Timestamp,
}

/// Trades an invite for a device's credential.
#[apply(record)]
pub struct RedeemDeviceInvite {
    /// The invite's code.
    pub code: String,
    /// A name for the device.
    pub name: String,
}

/// Reports what the calling device has, and returns its agents. Sent on connecting and on any change.
#[apply(record)]
pub struct DeviceHello {
    /// The version of this protocol that the device speaks.
    pub protocol: u32,
    /// What it says of itself.
    pub facts: DeviceFacts,
    /// What it found for each of its agents.
    pub checks: Vec<AgentCheck>,
}

/// What a device finds when it looks at an agent's set-up.
#[apply(record)]
pub struct AgentCheck {
    /// The agent.
    pub agent_id: AgentId,
    /// Why it cannot be started.
    pub problem: Option<AgentProblem>,
    /// Its folder with links resolved, which shows whether two agents share it.
    pub real_folder: Option<String>,
}

/// The agents bound to a device.
#[apply(record)]
pub struct DeviceAgents {
    /// The agents.
    pub agents: Vec<BoundAgent>,
}

/// An agent, as its device sees it.
#[apply(record)]
pub struct BoundAgent {
    /// The agent.
    pub id: AgentId,
    /// Its name.
    pub name: String,
    /// How it runs.
    pub setup: AgentSetup,
}

/// The calling device's heartbeat: it states what it holds, and learns what to start and stop.
///
/// A device makes one such call at a time, and retries it with one idempotency key. So a run that
/// the hub has given it and that it does not list is lost, and becomes `interrupted`.
#[apply(record)]
#[derive(Default)]
pub struct SyncDevice {
    /// Runs in progress, and runs whose result is not yet acknowledged.
    pub runs: Vec<DispatchId>,
    /// Approvals whose answer it waits for.
    pub approvals: Vec<ApprovalId>,
    /// Whether it is shutting down. Its agents go offline, and their runs are `interrupted`.
    #[serde(default)]
    pub leaving: bool,
}

/// What a device is to do.
#[apply(record)]
#[derive(Default)]
pub struct DeviceOrders {
    /// Runs that it has now claimed.
    pub start: Vec<Job>,
    /// Runs to cancel.
    pub stop: Vec<DispatchId>,
    /// Approvals that are settled.
    pub answers: Vec<ApprovalAnswer>,
}

/// How an approval was settled.
#[apply(record)]
pub struct ApprovalAnswer {
    /// The approval.
    pub approval_id: ApprovalId,
    /// The option that the approver chose. Null if nobody did, which rejects the request.
    pub option_id: Option<String>,
}
