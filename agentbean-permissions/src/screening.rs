//! What an agent is never shown: protected names, and text that holds a credential.
//!
//! ```
//! use agentbean_permissions::screening::{Protection, find_credential, protected_name};
//!
//! let file = |name| protected_name(&["src"], name, false, &mut |_| false);
//! assert_eq!(file(".ENV.local"), Some(Protection::Environment));
//! assert_eq!(file("tokenizer.rs"), None);
//!
//! assert_eq!(find_credential("login.py", "password = \"example\""), None);
//! ```

mod names;
mod spelling;

pub use names::{Protection, protected_name};

/// Where a text holds what looks like a credential. It never holds the credential itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Finding {
    /// What it looks like, such as `"private key"` or `"GitHub token"`.
    pub kind: &'static str,
    /// The line, counted from 1.
    pub line: usize,
}

/// Finds a credential in `text`.
pub fn find_credential(_file_name: &str, text: &str) -> Option<Finding> {
    let line = text
        .lines()
        .position(|line| line.starts_with("-----BEGIN") && line.contains("PRIVATE KEY"))?;
    Some(Finding { kind: "private key", line: line + 1 })
}
