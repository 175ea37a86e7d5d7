//! Bytes as text.

use std::borrow::Cow;

use crate::Refusal;

/// A file's text, without its byte order mark and with every line ending as `\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Refusal> {
    clean(as_utf8(bytes)?)
}

/// The first half of [`decode`]: bytes that are UTF-8 if the file is text at all. It is free for
/// most files, so a search looks at these and cleans only what matches.
pub(crate) fn as_utf8(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Refusal> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            Err(Refusal::Encoding { found: "UTF-32" })
        }
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => Ok(Cow::Borrowed(rest)),
    }
}

/// The second half of [`decode`].
pub(crate) fn clean(bytes: Cow<'_, [u8]>) -> Result<Cow<'_, str>, Refusal> {
    if memchr::memchr(0, &bytes).is_some() {
        return Err(Refusal::Binary);
    }
    let text = match bytes {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
    };
    let text = text.ok_or(Refusal::Encoding {
        found: "not UTF-8 or UTF-16, perhaps a code page such as Windows-1252 or GBK",
    })?;
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return Ok(text);
    }
    Ok(Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, [u8]>, Refusal> {
    let (pairs, odd_byte) = bytes.as_chunks();
    match char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>() {
        Ok(text) if odd_byte.is_empty() => Ok(Cow::Owned(text.into_bytes())),
        _ => Err(Refusal::Encoding { found: "damaged UTF-16" }),
    }
}

/// How many lines end in `text`.
pub(crate) fn line_ends(text: &str) -> u32 {
    // A file is far too small to overflow this.
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}
