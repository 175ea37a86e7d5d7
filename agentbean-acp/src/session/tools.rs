//! Builds one whole tool call from the pieces that an agent sends.

use std::collections::HashSet;

use agent_client_protocol::v1::schema::{
    self as acp, ToolCallContent, ToolCallStatus, ToolCallUpdateFields,
};
use serde_json::Value;

use super::transcript;
use crate::{FileDiff, StepStatus, ToolCall, ToolKind, clip};

/// What agents' tools call their arguments.
const PATH_KEYS: [&str; 5] = ["file_path", "filePath", "filepath", "notebook_path", "path"];
const OLD_TEXT_KEYS: [&str; 2] = ["old_string", "oldString"];
const NEW_TEXT_KEYS: [&str; 3] = ["new_string", "newString", "content"];

#[derive(Default)]
pub(super) struct KnownCall {
    pub call: ToolCall,
    /// Whether it touches files that `call.paths` had no room for.
    pub paths_cut: bool,
    /// Whether the diffs are the agent's own, which beat those made from its arguments.
    own_diffs: bool,
    has_input: bool,
}

impl KnownCall {
    pub fn new(id: String) -> Self {
        Self { call: ToolCall { id, ..ToolCall::default() }, ..Self::default() }
    }

    pub fn merge(&mut self, news: ToolCallUpdateFields) {
        let call = &mut self.call;
        let name = news.name.filter(|_| call.title.is_empty());
        if let Some(title) = news.title.filter(|title| !title.is_empty()).or(name) {
            call.title = title;
        }
        // A repeated announcement that leaves these out arrives with their defaults.
        call.tool_kind = news.kind.and_then(kind).unwrap_or(call.tool_kind);
        call.status = news.status.and_then(status).unwrap_or(call.status);
        let locations = news.locations.into_iter().flatten();
        call.paths.extend(locations.map(|location| location.path.display().to_string()));

        if let Some(output) = news.raw_output {
            let text = output.as_str().or(output["text"].as_str());
            call.output = Some(text.map_or_else(|| output.to_string(), Into::into));
        }
        self.merge_content(news.content.unwrap_or_default());
        let input = news.raw_input.filter(|input| *input != serde_json::json!({}));
        if let Some(input) = input.or_else(|| self.arguments_in_output()) {
            self.merge_input(&input);
        }

        let call = &mut self.call;
        let shown = match call.tool_kind {
            ToolKind::Execute => call.command.is_some(),
            ToolKind::Edit => !call.diffs.is_empty(),
            _ => false,
        };
        call.input.take_if(|_| shown);
        let mut seen = HashSet::new();
        call.paths.retain(|path| !path.is_empty() && seen.insert(path.clone()));
        self.paths_cut |= !clip::tool_call(call);
    }

    fn merge_content(&mut self, content: Vec<ToolCallContent>) {
        let (mut texts, mut diffs) = (Vec::new(), Vec::new());
        for item in content {
            match item {
                ToolCallContent::Content(item) => texts.extend(transcript::text(item.content)),
                ToolCallContent::Diff(diff) => diffs.push(FileDiff {
                    path: diff.path.display().to_string(),
                    old_text: diff.old_text,
                    new_text: diff.new_text,
                }),
                _ => {}
            }
        }
        if !texts.is_empty() {
            self.call.output = Some(texts.join("\n"));
        }
        if !diffs.is_empty() {
            self.call.paths.extend(diffs.iter().map(|diff| diff.path.clone()));
            self.call.diffs = diffs;
            self.own_diffs = true;
        }
    }

    fn is_running(&self) -> bool {
        matches!(self.call.status, StepStatus::Pending | StepStatus::InProgress)
    }

    /// Kimi gives the arguments nowhere else until the call is approved.
    fn arguments_in_output(&mut self) -> Option<Value> {
        let output = self.call.output.as_ref().filter(|_| self.is_running() && !self.has_input)?;
        let arguments = serde_json::from_str(output).map(Value::Object).ok()?;
        self.call.output = None;
        Some(arguments)
    }

    fn merge_input(&mut self, input: &Value) {
        self.has_input = true;
        let running = self.is_running();
        let call = &mut self.call;
        let first = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str()).map(Into::into);
        let arguments = input.to_string();
        // CodeBuddy streams the arguments as output until they are complete.
        call.output.take_if(|output| running && arguments.ends_with(output.as_str()));
        call.input = Some(arguments);
        call.command =
            command(&input["command"]).or(command(&input["cmd"])).or(call.command.take());
        call.paths.extend(PATH_KEYS.iter().filter_map(|key| input[key].as_str()).map(Into::into));
        if let (Some(path), Some(new_text)) = (first(&PATH_KEYS), first(&NEW_TEXT_KEYS))
            && !self.own_diffs
        {
            call.diffs = vec![FileDiff { path, old_text: first(&OLD_TEXT_KEYS), new_text }];
        }
    }
}

/// A command line, given whole or as words.
fn command(value: &Value) -> Option<String> {
    let show = |word: &Value| match word.as_str() {
        Some(word) if !word.is_empty() && !word.contains(char::is_whitespace) => word.to_owned(),
        _ => word.to_string(),
    };
    match value {
        Value::String(line) => Some(line.clone()),
        Value::Array(words) => Some(words.iter().map(show).collect::<Vec<_>>().join(" ")),
        _ => None,
    }
}

fn kind(kind: acp::ToolKind) -> Option<ToolKind> {
    Some(match kind {
        acp::ToolKind::Read => ToolKind::Read,
        acp::ToolKind::Edit => ToolKind::Edit,
        acp::ToolKind::Delete => ToolKind::Delete,
        acp::ToolKind::Move => ToolKind::Move,
        acp::ToolKind::Search => ToolKind::Search,
        acp::ToolKind::Execute => ToolKind::Execute,
        acp::ToolKind::Think => ToolKind::Think,
        acp::ToolKind::Fetch => ToolKind::Fetch,
        acp::ToolKind::Other => return None,
        _ => ToolKind::Other,
    })
}

fn status(status: ToolCallStatus) -> Option<StepStatus> {
    match status {
        ToolCallStatus::InProgress => Some(StepStatus::InProgress),
        ToolCallStatus::Completed => Some(StepStatus::Completed),
        ToolCallStatus::Failed => Some(StepStatus::Failed),
        _ => None,
    }
}
