//! Where operating systems differ.

use std::io;

/// Whether `name` can only mean the entry that is spelled so, letter case aside.
///
/// File systems give entries further spellings: short names (`GIT~1`), streams (`a::$DATA`),
/// trailing dots, folded or ignored Unicode. Linux and macOS mount such file systems too, so on
/// every system a name that is not plain is opened only if its folder lists it.
pub(crate) fn is_plain(name: &str) -> bool {
    name.is_ascii() && !name.contains('~') && !is_special_on_windows(name)
}

/// Whether opening a listed name reaches the entry that was listed.
pub(crate) fn is_openable(name: &str) -> bool {
    !(cfg!(windows) && is_special_on_windows(name))
}

fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');
    let is_one_of = |text: &str, names: &[&str]| names.iter().any(|n| n.eq_ignore_ascii_case(text));
    let is_port = stem.split_at_checked(3).is_some_and(|(kind, number)| {
        is_one_of(kind, &["COM", "LPT"])
            && (matches!(number.as_bytes(), [b'0'..=b'9']) || matches!(number, "¹" | "²" | "³"))
    });
    is_port
        || is_one_of(stem, &["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"])
        || name.ends_with(['.', ' '])
        || name.contains(|c| c < ' ' || matches!(c, '\\' | ':' | '<' | '>' | '"' | '|' | '?' | '*'))
}

/// Whether an error is the machine's, and says nothing of the entry that was asked for.
pub(crate) fn is_system_fault(error: &io::Error) -> bool {
    // ERROR_TOO_MANY_OPEN_FILES, ERROR_NO_SYSTEM_RESOURCES; or EIO, ENFILE, EMFILE.
    const CODES: &[i32] = if cfg!(windows) { &[4, 1450] } else { &[5, 23, 24] };
    error.kind() == io::ErrorKind::OutOfMemory
        || error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}

/// What Git records of a file beyond its size and modification time.
#[cfg(feature = "git")]
pub(crate) struct GitFacts {
    pub is_executable: bool,
    /// When the inode last changed, in seconds and nanoseconds.
    pub changed: (u32, u32),
}

#[cfg(all(feature = "git", unix))]
pub(crate) fn git_facts(metadata: &cap_std::fs::Metadata) -> Option<GitFacts> {
    use cap_std::fs::MetadataExt;
    let changed = (metadata.ctime() as u32, metadata.ctime_nsec() as u32);
    Some(GitFacts { is_executable: metadata.mode() & 0o100 != 0, changed })
}

#[cfg(all(feature = "git", not(unix)))]
pub(crate) fn git_facts(_: &cap_std::fs::Metadata) -> Option<GitFacts> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_aliases_are_never_plain() {
        let special = [
            "NUL",
            "aux.c",
            "Con .txt",
            "COM1",
            "lpt².log",
            "CONIN$",
            ".env.",
            ".env ",
            "C:",
            ".env::$DATA",
            "..\\up",
            "a*",
            "a\nb",
        ];
        for name in special {
            assert!(is_special_on_windows(name) && !is_plain(name), "{name}");
        }
        for name in ["GIT~1", ".\u{17f}sh", ".g\u{200c}it"] {
            assert!(!is_special_on_windows(name) && !is_plain(name), "{name}");
        }
        for name in ["auxiliary.c", "com10", "common.rs", ".gitignore", "a b.txt"] {
            assert!(is_plain(name), "{name}");
        }
    }
}
