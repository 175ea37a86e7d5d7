//! The instructions that a test puts in a prompt.

use std::fmt;

/// An instruction to the scripted model. Its `Display` form is what goes in the prompt.
///
/// Arguments are trimmed, and cannot hold `{{` or `}}`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marker {
    /// `{{say TEXT}}`
    Say(String),
    /// `{{write PATH with TEXT}}`
    Write {
        /// The file, handed to the agent's tool as it stands.
        path: String,
        /// What the file is to hold.
        text: String,
    },
    /// `{{run COMMAND}}`
    Run(String),
    /// `{{call TOOL JSON}}`
    Call {
        /// An MCP tool's name, without the prefix that the agent gives it.
        tool: String,
        /// Its arguments.
        input: serde_json::Value,
    },
    /// `{{hold}}`
    Hold,
    /// `{{recall WORD}}`
    Recall(String),
    /// `{{fail STATUS}}`
    Fail(u16),
}

impl Marker {
    /// Streams `text`, word by word.
    pub fn say(text: impl Into<String>) -> Self {
        Self::Say(text.into())
    }

    /// Has the agent write `text` to the file at `path`.
    pub fn write(path: impl AsRef<std::path::Path>, text: impl Into<String>) -> Self {
        Self::Write { path: path.as_ref().display().to_string(), text: text.into() }
    }

    /// Has the agent run `command` in its shell.
    pub fn run(command: impl Into<String>) -> Self {
        Self::Run(command.into())
    }

    /// Has the agent call an MCP tool, then says what it returned. `input` is a flat JSON object.
    pub fn call(tool: impl Into<String>, input: serde_json::Value) -> Self {
        Self::Call { tool: tool.into(), input }
    }

    /// Streams a sentence, then keeps the reply open until it is released or the agent hangs up.
    pub fn hold() -> Self {
        Self::Hold
    }

    /// Answers whether an earlier exchange holds `word`. The newest prompt does not count, so
    /// context quoted in it cannot pass for a continued session.
    pub fn recall(word: impl Into<String>) -> Self {
        Self::Recall(word.into())
    }

    /// Answers with the HTTP `status`, from 400 to 599. Agents may retry 429 and 5xx.
    ///
    /// Claude and CodeBuddy join a failed prompt to the next, so give that one a marker of its own.
    pub fn fail(status: u16) -> Self {
        Self::Fail(status)
    }

    /// The last well-formed marker in `text`.
    pub fn last_in(text: &str) -> Option<Self> {
        let (_, marked) = text.split_once("{{")?;
        marked.rsplit("{{").find_map(|rest| Self::parse(rest.split_once("}}")?.0.trim()))
    }

    fn parse(inside: &str) -> Option<Self> {
        if inside == "hold" {
            return Some(Self::Hold);
        }
        let (verb, argument) = inside.split_once(char::is_whitespace)?;
        let argument = argument.trim();
        match verb {
            "say" => Some(Self::say(argument)),
            "write" => argument
                .split_once(" with ")
                .map(|(path, text)| Self::write(path.trim(), text.trim())),
            "run" => Some(Self::run(argument)),
            "call" => {
                let (tool, input) = argument.split_once(' ')?;
                Some(Self::call(tool, serde_json::from_str(input).ok()?))
            }
            "recall" => Some(Self::recall(argument)),
            "fail" => {
                argument.parse().ok().filter(|code| (400..600).contains(code)).map(Self::Fail)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inside = match self {
            Self::Say(text) => format!("say {text}"),
            Self::Write { path, text } => format!("write {path} with {text}"),
            Self::Run(command) => format!("run {command}"),
            Self::Call { tool, input } => format!("call {tool} {input}"),
            Self::Hold => "hold".to_owned(),
            Self::Recall(word) => format!("recall {word}"),
            Self::Fail(status) => format!("fail {status}"),
        };
        // An argument's own closing brace must not join the marker's.
        let gap = if inside.ends_with('}') { " " } else { "" };
        write!(out, "{{{{{inside}{gap}}}}}")
    }
}
