//! Slicing that cannot go out of range. Every rule looks at a bounded stretch through these, which
//! keeps screening linear on any input.

/// Up to `limit` bytes from `start` on.
pub(super) fn after(text: &[u8], start: usize, limit: usize) -> &[u8] {
    let rest = text.get(start..).unwrap_or_default();
    &rest[..rest.len().min(limit)]
}

/// Up to `limit` bytes that end at `end`.
pub(super) fn before(text: &[u8], end: usize, limit: usize) -> &[u8] {
    text.get(end.saturating_sub(limit)..end).unwrap_or_default()
}

/// The leading bytes that pass `test`, and the rest.
pub(super) fn split_while(text: &[u8], test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !test(byte)).unwrap_or(text.len()))
}

/// The bytes before the trailing ones that pass `test`, and those.
pub(super) fn rsplit_while(text: &[u8], test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|&byte| !test(byte)).map_or(0, |last| last + 1))
}

/// What follows the first of `prefixes` that starts `text`, in any letter case.
pub(super) fn strip_any<'text>(text: &'text [u8], prefixes: &[&str]) -> Option<&'text [u8]> {
    prefixes.iter().find_map(|prefix| {
        let (start, rest) = text.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
    })
}

/// Whether a short `text` holds any of `parts`, in any letter case.
pub(super) fn holds_any(text: &[u8], parts: &[&str]) -> bool {
    parts.iter().any(|part| {
        text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    })
}

/// Whether `word` is one of `words`, in any letter case.
pub(super) fn is_any(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes()))
}

/// The words of `apiKey`, `API_KEY` or `APIKey2`, last first.
pub(super) fn words_backwards(mut name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let letters = rsplit_while(name, |byte| !byte.is_ascii_alphabetic()).0;
        let start = if letters.last()?.is_ascii_uppercase() {
            rsplit_while(letters, |byte| byte.is_ascii_uppercase()).0.len()
        } else {
            let head = rsplit_while(letters, |byte| byte.is_ascii_lowercase()).0;
            head.len() - usize::from(head.last().is_some_and(u8::is_ascii_uppercase))
        };
        name = &letters[..start];
        Some(&letters[start..])
    })
}

pub(super) fn is_base64_url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether generated tokens use this byte.
pub(super) fn is_in_token(byte: u8) -> bool {
    is_base64(byte) || matches!(byte, b'-' | b'_' | b'.' | b'~')
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}
