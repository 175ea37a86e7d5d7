//! Finds the write, shell or MCP tool among those an agent offers, and fills in its arguments.

use serde_json::{Value, json};

/// A tool that a request offers.
pub(super) struct Tool<'a> {
    pub name: &'a str,
    /// The JSON schema of its arguments.
    pub schema: &'a Value,
}

impl Tool<'_> {
    /// Whichever of `names` this tool calls its argument.
    fn argument(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.schema["properties"].get(name).is_some())
    }
}

pub(super) struct ToolCall {
    pub name: String,
    /// An object of arguments, or a string for a free-form tool.
    pub input: Value,
}

pub(super) fn write(tools: &[Tool<'_>], path: &str, text: &str) -> Option<ToolCall> {
    tools.iter().find_map(|tool| {
        let input = match tool.name {
            "Write" | "write" | "write_file" => {
                json!({ tool.argument(&["file_path", "filePath", "path"])?: path, "content": text })
            }
            "apply_patch" if tool.schema.is_null() => {
                let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
                json!(format!("*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"))
            }
            _ => return None,
        };
        Some(ToolCall { name: tool.name.to_owned(), input })
    })
}

pub(super) fn shell(tools: &[Tool<'_>], command: &str) -> Option<ToolCall> {
    const NAMES: [&str; 6] =
        ["Bash", "bash", "run_shell_command", "exec_command", "exec", "terminal"];
    tools.iter().filter(|tool| NAMES.contains(&tool.name)).find_map(|tool| {
        let input = json!({ tool.argument(&["command", "cmd"])?: command });
        Some(ToolCall { name: tool.name.to_owned(), input })
    })
}

/// Agents put the server's name before an MCP tool's.
pub(super) fn mcp(tools: &[Tool<'_>], name: &str, input: Value) -> Option<ToolCall> {
    let tool = tools.iter().find(|tool| tool.name.ends_with(name))?;
    Some(ToolCall { name: tool.name.to_owned(), input })
}

/// Claude offers an MCP tool only once it has been searched for.
pub(super) fn search(tools: &[Tool<'_>], name: &str) -> Option<ToolCall> {
    mcp(tools, "ToolSearch", json!({ "query": name }))
}
