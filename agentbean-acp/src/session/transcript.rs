//! Turns an agent's updates into steps, and judges how its turn ended.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{
    self as acp, ContentBlock, PlanEntryStatus, PromptResponse, SessionUpdate, ToolCallId,
    ToolCallUpdate,
};
use serde::Deserialize;
use serde_json::Value;

use super::{StopReason, tools::KnownCall};
use crate::{Error, PlanEntry, Step, StepStatus, Usage, clip, error::DETAIL_BYTES};

const ID_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Transcript {
    tools: HashMap<String, KnownCall>,
    ids_reused: u64,
    usage: Usage,
    /// The start of the last chunk of the answer that was not blank.
    last_words: String,
    /// Whether Codex has marked the turn as failed. It gives the cause as its answer.
    system_error: bool,
    rejected: bool,
}

impl Transcript {
    pub fn record(&mut self, update: SessionUpdate) -> Option<Step> {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let text = text(chunk.content)?;
                if !text.trim().is_empty() {
                    clip::head(text.trim(), DETAIL_BYTES).clone_into(&mut self.last_words);
                }
                Some(Step::Text { text })
            }
            SessionUpdate::AgentThoughtChunk(chunk) => {
                Some(Step::Thought { text: text(chunk.content)? })
            }
            SessionUpdate::ToolCall(call) => {
                Some(Step::Tool(self.announce(call.into()).call.clone()))
            }
            // An untitled update to an unknown call is late news of an earlier turn.
            SessionUpdate::ToolCallUpdate(call)
                if call.fields.title.is_some()
                    || self.tools.contains_key(key(&call.tool_call_id)) =>
            {
                Some(Step::Tool(self.tool(call).call.clone()))
            }
            SessionUpdate::Plan(plan) => {
                let mut entries = plan.entries.into_iter().map(plan_entry).collect();
                clip::plan(&mut entries);
                Some(Step::Plan { entries })
            }
            SessionUpdate::UsageUpdate(usage) => {
                self.usage.context_tokens = Some(usage.used);
                self.usage.context_size = Some(usage.size);
                Some(Step::Usage(self.usage))
            }
            SessionUpdate::SessionInfoUpdate(info) => {
                self.system_error |=
                    info.meta?.get("codex")?["threadStatus"]["type"] == "systemError";
                None
            }
            _ => None,
        }
    }

    /// As [`tool`](Self::tool), for a call that is about to happen. Some models give every call one
    /// id, and a new call must not pass for the harmless one that has finished.
    pub fn announce(&mut self, update: ToolCallUpdate) -> &KnownCall {
        let id = key(&update.tool_call_id);
        if let Some(known) = self
            .tools
            .get_mut(id)
            .filter(|known| matches!(known.call.status, StepStatus::Completed | StepStatus::Failed))
        {
            self.ids_reused += 1;
            *known = KnownCall::new(format!("{id}#{}", self.ids_reused));
        }
        self.tool(update)
    }

    /// Merges news of a tool call with what came before.
    fn tool(&mut self, update: ToolCallUpdate) -> &KnownCall {
        let id = key(&update.tool_call_id).to_owned();
        let known = self.tools.entry(id).or_insert_with_key(|id| KnownCall::new(id.clone()));
        known.merge(update.fields);
        known
    }

    /// Notes that a call was rejected, which not every agent goes on to report.
    pub fn reject(&mut self, call_id: &ToolCallId) -> Option<Step> {
        self.rejected = true;
        let call = &mut self.tools.get_mut(key(call_id))?.call;
        call.status = StepStatus::Failed;
        Some(Step::Tool(call.clone()))
    }

    /// The tokens in the answer to a prompt. That field is not yet stable in ACP.
    pub fn final_usage(&self, answer: &Value) -> Option<Step> {
        let usage = Usage {
            input_tokens: answer["usage"]["inputTokens"].as_u64(),
            output_tokens: answer["usage"]["outputTokens"].as_u64(),
            ..self.usage
        };
        (usage != self.usage).then_some(Step::Usage(usage))
    }

    pub fn ending(&self, answer: &Value) -> Result<StopReason, Error> {
        match PromptResponse::deserialize(answer).map_err(Error::protocol)?.stop_reason {
            acp::StopReason::Cancelled if self.rejected => Ok(StopReason::Rejected),
            acp::StopReason::Cancelled => Ok(StopReason::Cancelled),
            acp::StopReason::MaxTokens | acp::StopReason::MaxTurnRequests => Ok(StopReason::Limit),
            acp::StopReason::Refusal => Ok(StopReason::Refusal),
            _ if self.system_error => Err(Error::reported(None, &self.last_words)),
            // Some agents end this way when their model fails.
            _ if self.last_words.is_empty() && self.tools.is_empty() => {
                Err(Error::Agent { detail: "it ended its turn with no output".to_owned() })
            }
            _ => Ok(StopReason::EndTurn),
        }
    }
}

fn key(id: &ToolCallId) -> &str {
    clip::head(&id.0, ID_BYTES)
}

pub(super) fn text(content: ContentBlock) -> Option<String> {
    let text = match content {
        ContentBlock::Text(block) => block.text,
        ContentBlock::ResourceLink(link) => link.uri,
        _ => return None,
    };
    (!text.is_empty()).then_some(text)
}

fn plan_entry(entry: acp::PlanEntry) -> PlanEntry {
    let status = match entry.status {
        PlanEntryStatus::InProgress => StepStatus::InProgress,
        PlanEntryStatus::Completed => StepStatus::Completed,
        _ => StepStatus::Pending,
    };
    PlanEntry { text: entry.content, status }
}
