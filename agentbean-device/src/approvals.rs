//! Requests that wait for a person's answer to come back from the hub.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use agentbean_acp::PermissionRequest;
use agentbean_client::{Connection, Error};
use agentbean_contracts::{
    ApprovalAnswer, ApprovalId, ApprovalOption, DispatchId, Id, RequestApproval, ToolCall,
};
use tokio::sync::oneshot;

type Waiting = HashMap<ApprovalId, oneshot::Sender<Option<String>>>;

#[derive(Default)]
pub(crate) struct Approvals(Mutex<Waiting>);

impl Approvals {
    /// Puts a request to its approver, and passes their choice to the agent. Anything else, an error
    /// or dropping this future included, rejects it.
    pub(crate) async fn ask(
        &self,
        hub: &Connection,
        dispatch_id: DispatchId,
        request: PermissionRequest,
    ) -> Result<(), Error> {
        let (tool_call, options) = (request.tool_call().clone(), request.options().to_vec());
        if let Some(option_id) = self.choose(hub, dispatch_id, tool_call, options).await? {
            request.answer(&option_id);
        }
        Ok(())
    }

    /// The option that the approver chooses, if they choose one in time.
    pub(crate) async fn choose(
        &self,
        hub: &Connection,
        dispatch_id: DispatchId,
        tool_call: ToolCall,
        options: Vec<ApprovalOption>,
    ) -> Result<Option<String>, Error> {
        let approval_id = ApprovalId::from_uuid(uuid::Uuid::now_v7());
        let (answer, answered) = oneshot::channel();
        self.waiting().insert(approval_id, answer);
        hub.call(RequestApproval { approval_id, dispatch_id, tool_call, options }).await?;
        Ok(answered.await.ok().flatten())
    }

    /// The approvals that some run still waits for.
    pub(crate) fn open(&self) -> Vec<ApprovalId> {
        let mut waiting = self.waiting();
        waiting.retain(|_, answer| !answer.is_closed());
        waiting.keys().copied().collect()
    }

    pub(crate) fn settle(&self, answer: ApprovalAnswer) {
        self.waiting().remove(&answer.approval_id).map(|waiting| waiting.send(answer.option_id));
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
