//! Finding credentials: first tokens that announce themselves, then the rest by what stands beside them.

use std::{ops::Range, sync::LazyLock};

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
    let style = Style::of(file_name);
    let (offset, kind) = formats::find(text, style).or_else(|| find_by_context(text, style))?;
    let line_ends = memchr::memchr2_iter(b'\n', b'\r', &text[..offset])
        .filter(|&end| !text[end..].starts_with(b"\r\n"));
    Some(Finding { kind, line: line_ends.count() + 1 })
}

/// Stands in for a finding if a search cannot be set up, so that screening fails closed.
pub(super) const UNSCREENED: (usize, &str) = (0, "text that could not be screened");

/// Parts of the names that credentials are given.
const NAME_PARTS: [&str; 8] =
    ["pass", "pwd", "_pw", "secret", "token", "key", "auth", "credential"];

/// Says what kind of credential, if any, a mark at this range of the text belongs to.
type Check = fn(&[u8], Range<usize>, Style) -> Option<&'static str>;

/// Text that stands beside a credential in one syntax.
const MARKS: [(&str, Check); 11] = [
    ("private key", private_keys::check_block),
    ("private-lines:", private_keys::check_putty_key),
    ("\"d\":", private_keys::check_web_key),
    ("://", addresses::check_url),
    ("@tcp(", addresses::check_data_source),
    ("&sig=", addresses::check_signature),
    ("curl ", addresses::check_curl),
    ("mysql", addresses::check_mysql),
    ("bearer ", assignments::check_bearer),
    ("identified by", assignments::check_sql_password),
    ("密码", assignments::check_chinese_label),
];

/// Two searches, because the vector search slows sharply past eight or so words.
static SEARCHES: LazyLock<Option<[AhoCorasick; 2]>> = LazyLock::new(|| {
    let search = |words: &[&str]| {
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
    };
    Some([search(&MARKS.map(|(mark, _)| mark))?, search(&NAME_PARTS)?])
});

fn find_by_context(text: &[u8], style: Style) -> Option<(usize, &'static str)> {
    let Some([marks, name_parts]) = &*SEARCHES else { return Some(UNSCREENED) };
    // A copy in one case is much faster than a search that ignores case, which uses no vectors.
    let lower: Vec<u8> = text.iter().map(u8::to_ascii_lowercase).collect();
    let marked = marks.find_iter(&lower).find_map(|mark| {
        let (_, check) = MARKS[mark.pattern().as_usize()];
        Some((mark.start(), check(text, mark.range(), style)?))
    });
    marked.or_else(|| {
        let mut name_end = 0;
        name_parts.find_iter(&lower).find_map(|part| {
            if part.start() < name_end {
                return None;
            }
            name_end = assignments::name_end(text, part.end());
            Some((part.start(), assignments::check(text, name_end, style)?))
        })
    })
}
