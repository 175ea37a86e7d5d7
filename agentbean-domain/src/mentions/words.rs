//! Where a name may end.

use unicode_normalization::char::is_combining_mark;

use super::SIGNS;

/// These join two words into one name, so that `@claude-2` never reaches `claude`.
pub(super) const JOINERS: [char; 2] = ['-', '_'];

/// Scripts that put no space after a name.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' // Han, kana
        | '\u{ff66}'..='\u{ffdc}' // half-width kana and Hangul
    )
}

/// Whether `c` is part of the letter before it: an accent, a Hangul vowel or a voicing mark.
fn continues_letter(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || continues_letter(c) || JOINERS.contains(&c)
}

/// Whether `c` is a letter or digit of a script that separates words by spaces.
pub(super) fn is_spaced_letter(c: char) -> bool {
    (c.is_alphanumeric() || continues_letter(c)) && !is_unspaced(c)
}

/// The offsets at which a name that starts `text` may end. No name holds an `@`, so they stop at one.
pub(super) fn boundaries(text: &str) -> impl Iterator<Item = usize> {
    let letters = text.char_indices().take_while(|(_, c)| !SIGNS.contains(c));
    letters.filter_map(|(offset, last)| {
        let end = offset + last.len_utf8();
        let mut after = text.get(end..)?.chars();
        let goes_on = match after.next() {
            Some(next) if continues_letter(next) => true,
            Some(next) if JOINERS.contains(&next) => after.next().is_some_and(is_spaced_letter),
            Some(next) => is_spaced_letter(next) && !is_unspaced(last),
            None => false,
        };
        (!goes_on).then_some(end)
    })
}
