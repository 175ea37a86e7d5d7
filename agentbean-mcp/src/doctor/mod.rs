//! Checking the path from a host to a shared folder, and proving the gateway's safety rules.

mod checks;
mod probe;
mod rules;
mod throwaway;

pub use checks::{JoinedHub, check};
pub use throwaway::verify;

/// How a check came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// All is well.
    Good,
    /// Nothing is wrong, but something is not set up.
    Note,
    /// Something is wrong.
    Bad,
}

/// One thing that was checked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// How it came out.
    pub verdict: Verdict,
    /// What was checked.
    pub subject: String,
    /// What was found, and the fix if one is needed. It can hold names that others chose.
    pub detail: String,
}

impl Finding {
    fn of(subject: impl Into<String>, outcome: Result<String, String>) -> Self {
        let verdict = if outcome.is_ok() { Verdict::Good } else { Verdict::Bad };
        Self { verdict, subject: subject.into(), detail: outcome.unwrap_or_else(|fault| fault) }
    }

    fn note(subject: &str, detail: impl Into<String>) -> Self {
        Self { verdict: Verdict::Note, subject: subject.to_owned(), detail: detail.into() }
    }
}

/// A command with none of this process's variables but the one that Windows needs for sockets.
fn bare_command(program: &std::path::Path) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(program);
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command
}
