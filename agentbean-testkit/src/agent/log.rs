//! Files of JSON lines: the log of what the agent received, and its saved sessions.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

/// A request or notification that the agent received.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Received {
    /// The agent's process.
    pub pid: u32,
    /// The ACP method, such as `session/prompt`.
    pub method: String,
    /// Its parameters, as sent.
    pub params: Value,
}

impl Received {
    /// The session that it names.
    pub fn session_id(&self) -> Option<&str> {
        self.params["sessionId"].as_str()
    }

    /// The mode that it sets.
    pub fn mode(&self) -> Option<&str> {
        self.params["modeId"].as_str()
    }

    /// The text blocks of a prompt.
    pub fn blocks(&self) -> Vec<&str> {
        let blocks = self.params["prompt"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str()).collect()
    }
}

/// What agents started with `--log FILE` have received so far, in order.
pub fn read_log(file: impl AsRef<Path>) -> io::Result<Vec<Received>> {
    match read(file.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        result => result,
    }
}

pub(super) fn read<T: DeserializeOwned>(file: &Path) -> io::Result<Vec<T>> {
    let bytes = fs::read(file)?;
    // A line without its newline is still being written.
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    lines.map(|line| Ok(serde_json::from_slice(line)?)).collect()
}

pub(super) fn append(file: &Path, entry: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    fs::File::options().create(true).append(true).open(file)?.write_all(&line)
}
