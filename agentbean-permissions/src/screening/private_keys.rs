//! Private keys written out as text. Code that only names their markers is no key.

use std::ops::Range;

use super::{
    bytes::{
        after, before, holds_any, is_base64, is_base64_url, is_line_end, split_while, strip_any,
    },
    randomness::looks_random,
    style::Style,
    values::is_placeholder,
};

const KIND: &str = "private key";
/// Room for headers such as `DEK-Info`, or quotes and indentation, and then one line of the key.
const BODY_BYTES: usize = 320;

/// The words `PRIVATE KEY`, if they open a block that has a key in it.
pub(super) fn check_block(text: &[u8], words: Range<usize>, _: Style) -> Option<&'static str> {
    let dashes = strip_any(after(text, words.end, BODY_BYTES), &["--", " --", " BLOCK--"])?;
    let body = split_while(dashes, |byte| byte == b'-').1;
    (holds_any(before(text, words.start, 24), &["BEGIN "]) && is_key(body)).then_some(KIND)
}

/// PuTTY's `Private-Lines:`.
pub(super) fn check_putty_key(text: &[u8], mark: Range<usize>, _: Style) -> Option<&'static str> {
    is_key(after(text, mark.end, BODY_BYTES)).then_some(KIND)
}

/// The member `"d"`, which is the private part of a JSON Web Key, and also an SVG path.
pub(super) fn check_web_key(text: &[u8], mark: Range<usize>, _: Style) -> Option<&'static str> {
    let value = after(text, mark.end, 96).trim_ascii_start().strip_prefix(b"\"")?;
    let (value, rest) = split_while(value, is_base64_url);
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_base64 =
        value.len() >= 42 && capitals * 8 >= value.len() && matches!(rest, [] | [b'"' | b'=', ..]);
    (is_base64 && looks_random(value)).then_some(KIND)
}

/// Whether base64 follows a marker: inside a string, or as the whole of the next line.
fn is_key(rest: &[u8]) -> bool {
    let body = &rest[..memchr::memmem::find(rest, b"----").unwrap_or(rest.len())];
    let is_line = || {
        let line = split_while(body.trim_ascii_start(), |byte| !is_line_end(byte)).0;
        line.len() >= 4 && line.iter().copied().all(is_base64) && !is_placeholder(line)
    };
    // DER starts with `MII`, and with enough zeros that its first line may not look random.
    let is_data =
        |run: &[u8]| run.len() >= 24 && (looks_random(run) || holds_any(&run[..4], &["MII"]));
    (body.first().copied().is_some_and(is_line_end) && is_line())
        || body.split(|&byte| !is_base64(byte)).any(is_data)
}
