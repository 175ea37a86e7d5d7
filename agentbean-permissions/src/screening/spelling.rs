//! The other spellings under which a file, or a copy of it, can be reached.

/// Calls `judge` with `name` as the most forgiving file system compares it: in lower case, and
/// without ignorable characters or trailing dots and spaces.
pub(super) fn with_folded<T>(name: &str, judge: impl FnOnce(&str) -> T) -> T {
    let trimmed = |name: &str| judge(name.trim_end_matches(['.', ' ']));
    if !name.is_ascii() {
        return trimmed(&fold_unicode(name));
    }
    if !name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return trimmed(name);
    }
    // File systems allow 255 bytes, so real names stay off the heap.
    let mut buffer = [0; 255];
    let Some(lower) = buffer.get_mut(..name.len()) else {
        return trimmed(&name.to_ascii_lowercase());
    };
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    trimmed(str::from_utf8(lower).unwrap_or(name))
}

/// Rules are ASCII, so only characters that fold to ASCII, or to nothing, need to change.
fn fold_unicode(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for character in name.chars().filter(|&character| !is_ignorable(character)) {
        match character {
            '\u{212A}' => folded.push('k'),
            'ſ' => folded.push('s'),
            'ı' | 'İ' => folded.push('i'),
            'ß' | 'ẞ' => folded.push_str("ss"),
            'ﬀ'..='ﬆ' => folded.extend(character.to_uppercase().flat_map(char::to_lowercase)),
            other => folded.push(other.to_ascii_lowercase()),
        }
    }
    folded
}

/// Unicode's default ignorable code points. HFS+ skips some, and case-folding ext4 has skipped all.
fn is_ignorable(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
            | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F
            | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFF8 | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A
            | 0xE0000..=0xE0FFF
    )
}

/// The folded `name` with one mark of a backup or copy taken off, if it has one.
pub(super) fn original(name: &str) -> Option<&str> {
    if let Some(rest) = name.strip_suffix(['~', '#']).or_else(|| name.strip_prefix('#')) {
        return Some(rest);
    }
    if let Some(rest) = name.strip_prefix(".#") {
        return Some(rest);
    }
    let cut = name.bytes().rposition(|byte| matches!(byte, b'.' | b'-' | b'_' | b' '))?;
    let (rest, mark) = (name[..cut].trim_end_matches([' ', '-']), &name[cut + 1..]);
    let word = mark.trim_matches(|c: char| c.is_ascii_digit() || matches!(c, '(' | ')' | '~'));
    let is_mark = matches!(
        word,
        "" | "bak"
            | "bk"
            | "bkp"
            | "backup"
            | "old"
            | "orig"
            | "original"
            | "save"
            | "saved"
            | "copy"
            | "prev"
            | "new"
            | "tmp"
            | "temp"
            | "rej"
            | "disabled"
            | "swp"
            | "swo"
            | "swn"
            | "un"
    );
    (is_mark && !rest.is_empty()).then_some(rest)
}
