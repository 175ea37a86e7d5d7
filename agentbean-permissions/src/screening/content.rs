//! One pass for tokens that announce themselves, and one for the words that stand beside the rest.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{addresses, assignments, formats, private_keys, style::Style};

/// Where a text holds what looks like a credential. It never holds the credential itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Finding {
    /// What it looks like, such as `"private key"` or `"GitHub token"`.
    pub kind: &'static str,
    /// The line, counted from 1. LF, CRLF and CR each end a line.
    pub line: usize,
}

/// Finds a credential in `text`, in time linear in its length. Of several, it reports one.
///
/// `file_name` tells code from configuration: `password = maple42` names a variable in one, and is
/// a password in the other.
pub fn find_credential(file_name: &str, text: &str) -> Option<Finding> {
    let text = text.as_bytes();
    let (offset, kind) = formats::find(text).or_else(|| find_by_cue(text, Style::of(file_name)))?;
    let line_ends = memchr::memchr2_iter(b'\n', b'\r', &text[..offset])
        .filter(|&end| !text[end..].starts_with(b"\r\n"));
    Some(Finding { kind, line: line_ends.count() + 1 })
}

/// What a word makes worth a closer look.
#[derive(Clone, Copy)]
enum Cue {
    Name,
    KeyBlock,
    PuttyKey,
    WebKey,
    Url,
    DataSource,
    Bearer,
    SqlPassword,
    UserOption,
}

/// Few and short, so that the search for them uses vector instructions.
const CUES: [(&str, Cue); 19] = [
    ("private key", Cue::KeyBlock),
    ("openvpn static key v1", Cue::KeyBlock),
    ("private-lines:", Cue::PuttyKey),
    ("\"d\":", Cue::WebKey),
    ("://", Cue::Url),
    ("@tcp(", Cue::DataSource),
    ("bearer ", Cue::Bearer),
    ("identified by", Cue::SqlPassword),
    (" -u ", Cue::UserOption),
    (" --user ", Cue::UserOption),
    ("pass", Cue::Name),
    ("pwd", Cue::Name),
    ("_pw", Cue::Name),
    ("secret", Cue::Name),
    ("token", Cue::Name),
    ("key", Cue::Name),
    ("auth", Cue::Name),
    ("credential", Cue::Name),
    ("&sig", Cue::Name),
];

static CUE_FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(CUES.map(|(word, _)| word)).ok()
});

/// Stands in for a finding if a search cannot be set up, so that screening fails closed.
pub(super) const UNSCREENED: (usize, &str) = (0, "text that could not be screened");

fn find_by_cue(text: &[u8], style: Style) -> Option<(usize, &'static str)> {
    let Some(finder) = &*CUE_FINDER else { return Some(UNSCREENED) };
    // A copy in one case is much faster than a search that ignores case, which uses no vectors.
    let lower = text.to_ascii_lowercase();
    let mut name_end = 0;
    finder.find_iter(&lower).find_map(|cue| {
        let (start, end) = (cue.start(), cue.end());
        let kind = match CUES[cue.pattern().as_usize()].1 {
            Cue::Name if start < name_end => None,
            Cue::Name => {
                name_end = assignments::name_end(text, end);
                assignments::check(text, name_end, style)
            }
            Cue::KeyBlock => private_keys::is_block(text, start, end).then_some("private key"),
            Cue::PuttyKey => private_keys::has_body(text, end).then_some("private key"),
            Cue::WebKey => private_keys::is_web_key(text, end).then_some("private key"),
            Cue::Url => addresses::check_url(text, end, style),
            Cue::DataSource => addresses::is_data_source(text, start, style).then_some("password in a connection string"),
            Cue::UserOption => addresses::is_user_option(text, end, style).then_some("password"),
            Cue::Bearer => assignments::is_bearer(text, end).then_some("bearer token"),
            Cue::SqlPassword => assignments::is_sql_password(text, end, style).then_some("password"),
        };
        Some((start, kind?))
    })
}
