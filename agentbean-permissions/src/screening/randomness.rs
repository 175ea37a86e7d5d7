//! Telling generated text from words and identifiers.
//!
//! Entropy cannot do this at the length of a token: `refreshTokenExpiry` repeats as few characters
//! as a random string does. What differs is which characters stand next to each other.

/// For each letter, the letters that follow it in 97% of the pairs in programmers' words.
const FOLLOWERS: [&[u8]; 26] = [
    b"abcdefgiklmnprstuvwy",
    b"abcdefilorsu",
    b"abcdefhiklorstu",
    b"abcdefilorsu",
    b"abcdefgilmnpqrstvwxy",
    b"abcdefilortu",
    b"aeghilnorsu",
    b"aeiort",
    b"abcdefglmnoprstvxz",
    b"e",
    b"eis",
    b"adeilostuy",
    b"abeimopsu",
    b"acdefgiklnostuvy",
    b"abcdfgiklmnoprstuvw",
    b"aehiloprstuy",
    b"u",
    b"acdefgiklmnorstuvy",
    b"acehiklmopstuy",
    b"acdehiloprstuy",
    b"abcdegilmnprst",
    b"aeio",
    b"aehinors",
    b"ceipt",
    b"inpst",
    b"ae",
];

/// Whether `text` looks generated: it has a long hex number, or many neighbours that words lack.
pub(super) fn looks_random(text: &[u8]) -> bool {
    let (mut pairs, mut oddness, mut follows_capital) = (0, 0, false);
    for pair in text.windows(2) {
        if pair.iter().all(u8::is_ascii_alphanumeric) {
            pairs += 1;
            oddness += oddness_of(pair[0], pair[1], follows_capital);
        }
        follows_capital = pair[0].is_ascii_uppercase();
    }
    // Random letters and digits score about 1.6 a pair, and identifiers about 0.2.
    let is_odd = pairs * 2 >= text.len() && oddness * 4 >= pairs * 3;
    (is_odd && text.iter().any(u8::is_ascii_alphabetic))
        || is_hex_number(text)
        || text.split(|byte| !byte.is_ascii_alphanumeric()).any(is_hex_number)
}

/// From 0, for neighbours within a word, to 2.
fn oddness_of(first: u8, second: u8, follows_capital: bool) -> usize {
    match (first, second) {
        (b'0'..=b'9', b'0'..=b'9') => 1,
        (b'0'..=b'9', _) | (_, b'0'..=b'9') => 2,
        // Camel case changes case too, but seldom twice in three letters.
        (b'a'..=b'z', b'A'..=b'Z') => 1 + usize::from(follows_capital),
        (b'A'..=b'Z', b'a'..=b'z') if follows_capital => 2,
        _ => {
            let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
            if followers.contains(&second.to_ascii_lowercase()) { 0 } else { 2 }
        }
    }
}

/// Hex digits, with or without a UUID's dashes.
fn is_hex_number(text: &[u8]) -> bool {
    text.len() >= 16
        && text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-')
        && text.iter().any(u8::is_ascii_digit)
        && text.iter().any(u8::is_ascii_alphabetic)
}
