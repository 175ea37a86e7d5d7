//! Halves of surrogate pairs in JSON, such as `"\ud83d"`. JavaScript writes one wherever it has cut
//! a string through an emoji, and Rust's parsers refuse the whole text for it.

const ESCAPE_BYTES: usize = 6;

/// Calls `change` with the bytes of each such escape.
pub(crate) fn for_each_lone(json: &mut [u8], change: impl Fn(&mut [u8])) {
    let mut at = 0;
    while let Some(gap) = json.get(at..).and_then(|rest| rest.iter().position(|b| *b == b'\\')) {
        at += gap;
        at += match unit(json, at) {
            Some(0xd800..0xdc00)
                if matches!(unit(json, at + ESCAPE_BYTES), Some(0xdc00..0xe000)) =>
            {
                2 * ESCAPE_BYTES
            }
            Some(0xd800..0xe000) => {
                change(&mut json[at..at + ESCAPE_BYTES]);
                ESCAPE_BYTES
            }
            _ => 2,
        };
    }
}

/// Turns each into U+FFFD.
pub(crate) fn replace_lone(json: &mut [u8]) {
    for_each_lone(json, |escape| escape.copy_from_slice(br"\ufffd"));
}

fn unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn pairs_and_escaped_backslashes_stay() {
        let mut json = *br"\ud83d\ud83d\ude00\uDE00 \\ud83d \u4ee4 \ud8 \";
        super::replace_lone(&mut json);
        assert_eq!(&json, br"\ufffd\ud83d\ude00\ufffd \\ud83d \u4ee4 \ud8 \");
    }
}
