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

mod addresses;
mod assignments;
mod bytes;
mod content;
mod formats;
mod labels;
mod names;
mod private_keys;
mod randomness;
mod runs;
mod spelling;
mod style;
mod values;

pub use content::{Finding, find_credential};
pub(crate) use names::is_for_secrets;
pub use names::{Protection, protected_name};
