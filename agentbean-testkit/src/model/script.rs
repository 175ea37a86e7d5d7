//! Decides the reply to a conversation, whatever its dialect.

use super::tools::{self, Tool, ToolCall};
use super::{Marker, Turn};

/// The reply when there is no marker.
pub const GREETING: &str = "Hello! I am ready to help.";
/// Said before the write tool is called.
pub const WRITING: &str = "I will write the file now. ";
/// Said before the shell tool is called.
pub const RUNNING: &str = "I will run the command now. ";
/// Said before an agent is asked to load an MCP tool that it has not offered yet.
pub const SEARCHING: &str = "I will look for the tool. ";
/// Said before an MCP tool is called.
pub const CALLING: &str = "I will call the tool now. ";
/// Said before the result of an MCP tool.
pub const RETURNED: &str = "It returned: ";
/// Said before the result of an MCP tool that the agent took for an error.
pub const FAILED: &str = "It failed: ";
/// Said after a tool call that succeeded.
pub const DONE: &str = "The work is done.";
/// Said after a tool call that was refused or went wrong.
pub const REFUSED: &str = "I was not allowed to do that.";
/// Said when the request offers no tool for the job.
pub const NO_TOOL: &str = "I have no tool for that.";
/// Said before a reply is held.
pub const HOLDING: &str = "I am working on it. ";
/// Said after a held reply is released.
pub const RELEASED: &str = "Now I have finished.";
/// An earlier reply of the model holds the word, so the session was continued.
pub const RECALL_SAID: &str = "I remember saying that.";
/// An earlier prompt holds the word, but no reply does.
pub const RECALL_HEARD: &str = "I remember being told that.";
/// No earlier exchange holds the word.
pub const RECALL_UNKNOWN: &str = "That is new to me.";

#[derive(Default)]
pub(super) struct Reply {
    pub text: String,
    /// Said after `text`, once the test releases the reply.
    pub held_text: Option<&'static str>,
    pub call: Option<ToolCall>,
}

impl Reply {
    fn saying(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    fn calling(text: &str, call: Option<ToolCall>) -> Self {
        match call {
            Some(_) => Self { call, ..Self::saying(text) },
            None => Self::saying(NO_TOOL),
        }
    }

    pub fn whole_text(&self) -> String {
        format!("{}{}", self.text, self.held_text.unwrap_or_default())
    }
}

/// The reply to `turns`, or the HTTP status to fail with.
pub(super) fn decide(turns: &[Turn], offered: &[Tool<'_>]) -> Result<Reply, u16> {
    if offered.is_empty() {
        return Ok(Reply::saying(GREETING));
    }
    let marker = match turns.last() {
        _ if last_said(turns, SEARCHING) => {
            return Ok(after_search(turns, offered).unwrap_or_else(|| Reply::saying(NO_TOOL)));
        }
        Some(Turn::ToolResult { text, failed }) if last_said(turns, CALLING) => {
            return Ok(Reply::saying(&[if *failed { FAILED } else { RETURNED }, text].concat()));
        }
        Some(Turn::ToolResult { failed: true, .. }) => return Ok(Reply::saying(REFUSED)),
        Some(Turn::ToolResult { failed: false, .. }) => return Ok(Reply::saying(DONE)),
        Some(Turn::User { text }) => Marker::last_in(text),
        Some(Turn::Assistant { .. }) | None => None,
    };
    Ok(match marker {
        None => Reply::saying(GREETING),
        Some(Marker::Say(text)) => Reply::saying(&text),
        Some(Marker::Write { path, text }) => {
            Reply::calling(WRITING, tools::write(offered, &path, &text))
        }
        Some(Marker::Run(command)) => Reply::calling(RUNNING, tools::shell(offered, &command)),
        Some(Marker::Call { tool, input }) => match tools::mcp(offered, &tool, input) {
            None => Reply::calling(SEARCHING, tools::search(offered, &tool)),
            call => Reply::calling(CALLING, call),
        },
        Some(Marker::Hold) => Reply { held_text: Some(RELEASED), ..Reply::saying(HOLDING) },
        Some(Marker::Recall(word)) => Reply::saying(recall(turns, &word)),
        Some(Marker::Fail(status)) => return Err(status),
    })
}

fn last_said(turns: &[Turn], words: &str) -> bool {
    let newest = turns.iter().rfind(|turn| matches!(turn, Turn::Assistant { .. }));
    matches!(newest, Some(Turn::Assistant { text }) if text.trim() == words.trim())
}

/// The agent may have added a user message of its own to the search's result.
fn after_search(turns: &[Turn], offered: &[Tool<'_>]) -> Option<Reply> {
    let marker = turns.iter().rev().find_map(|turn| match turn {
        Turn::User { text } => Marker::last_in(text),
        _ => None,
    });
    let Marker::Call { tool, input } = marker? else { return None };
    Some(Reply::calling(CALLING, tools::mcp(offered, &tool, input)))
}

/// The answers do not repeat `word` and an earlier question does not count, so asking twice
/// proves no more than asking once.
fn recall(turns: &[Turn], word: &str) -> &'static str {
    let question = Marker::recall(word).to_string();
    let earlier = turns.iter().rev().skip_while(|turn| !matches!(turn, Turn::Assistant { .. }));
    let mut answer = RECALL_UNKNOWN;
    for turn in earlier {
        match turn {
            Turn::Assistant { text } if text.contains(word) => return RECALL_SAID,
            Turn::User { text } if text.replace(&question, "").contains(word) => {
                answer = RECALL_HEARD
            }
            _ => {}
        }
    }
    answer
}
