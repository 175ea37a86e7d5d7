//! Private keys written out as text. Code that only names their markers is no key.

use super::{
    bytes::{after, before, holds_any, is_base64, is_base64_url, is_line_end, split_while, strip_any},
    randomness::looks_random,
    values::is_placeholder,
};

/// Room for headers such as `DEK-Info`, or quotes and indentation, and then one line of the key.
const BODY_BYTES: usize = 320;

/// Whether the words `PRIVATE KEY` at `start..end` open a block that has a key in it.
pub(super) fn is_block(text: &[u8], start: usize, end: usize) -> bool {
    let Some(rest) = strip_any(after(text, end, 16), &["--", " --", " BLOCK--"]) else { return false };
    holds_any(before(text, start, 24), &["BEGIN "]) && {
        let marker_end = end + after(text, end, 16).len() - split_while(rest, |byte| byte == b'-').1.len();
        has_body(text, marker_end)
    }
}

/// Whether base64 follows `start`: in a string, or as the whole of the next line.
pub(super) fn has_body(text: &[u8], start: usize) -> bool {
    let rest = after(text, start, BODY_BYTES);
    let body = &rest[..memchr::memmem::find(rest, b"----").unwrap_or(rest.len())];
    let is_whole_line = |line: &[u8]| line.len() >= 4 && line.iter().copied().all(is_base64);
    let next_line = body.trim_ascii_start().split(|&byte| is_line_end(byte)).next().unwrap_or_default();
    (body.first().copied().is_some_and(is_line_end) && is_whole_line(next_line) && !is_placeholder(next_line))
        || body.split(|&byte| !is_base64(byte)).any(|run| run.len() >= 24 && (looks_random(run) || holds_any(&run[..4], &["MII"])))
}

/// Whether the value of a member `"d"` is the private part of a JSON Web Key.
pub(super) fn is_web_key(text: &[u8], start: usize) -> bool {
    let value = after(text, start, 96).trim_ascii_start().strip_prefix(b"\"").unwrap_or_default();
    let (value, rest) = split_while(value, is_base64_url);
    value.len() >= 42 && matches!(rest, [] | [b'"' | b'=', ..]) && value.iter().any(u8::is_ascii_uppercase) && value.iter().filter(|byte| byte.is_ascii_alphabetic()).count() * 5 >= value.len() * 3 && looks_random(value)
}
