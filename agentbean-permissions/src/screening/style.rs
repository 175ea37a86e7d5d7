//! How a kind of file writes its values.

use super::bytes::{is_any, words_backwards};

/// From the kind of file where a word beside `password` is least likely to be one, to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Style {
    /// Code that is full of invented passwords.
    Test,
    /// Only quoted text is a value.
    Code,
    /// Prose, and files of unknown kinds.
    Text,
    /// Any word can be a value.
    Config,
}

#[rustfmt::skip]
const CODE: &[&str] = &[
    "rs", "js", "ts", "py", "go", "c", "h", "tsx", "jsx", "mjs", "cjs", "mts", "cts", "pyi", "java",
    "kt", "kts", "scala", "groovy", "gradle", "cs", "fs", "vb", "cc", "cpp", "cxx", "hpp", "m",
    "mm", "swift", "rb", "php", "pl", "pm", "lua", "r", "dart", "ex", "exs", "erl", "hs", "ml",
    "clj", "zig", "vue", "svelte", "css", "scss", "map", "proto", "tf", "hcl", "nix", "sql",
];

#[rustfmt::skip]
const CONFIG: &[&str] = &[
    "json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "cnf", "conf", "config",
    "properties", "xml", "plist", "service", "txt", "sh", "bash", "zsh", "fish", "bat", "cmd",
];

impl Style {
    pub(super) fn of(file_name: &str) -> Self {
        let name = file_name.rsplit('/').next().unwrap_or(file_name).trim_start_matches('.');
        let Some((stem, extension)) = name.rsplit_once('.') else { return Self::Config };
        let is_test = |word| is_any(word, &["test", "tests", "spec", "conftest"]);
        match extension.as_bytes() {
            extension
                if is_any(extension, CODE) && words_backwards(stem.as_bytes()).any(is_test) =>
            {
                Self::Test
            }
            extension if is_any(extension, CODE) => Self::Code,
            extension if is_any(extension, CONFIG) => Self::Config,
            _ => Self::Text,
        }
    }

    pub(super) fn is_code(self) -> bool {
        self <= Self::Code
    }
}
