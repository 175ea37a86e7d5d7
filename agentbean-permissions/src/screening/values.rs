//! Whether a value is a credential, or only stands where one would.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{
    bytes::{holds_any, is_any, is_in_token, split_while, strip_any, words_backwards},
    labels::Label,
    randomness::looks_random,
    style::Style,
};

/// Long enough that a generated token all but never holds one by chance.
#[rustfmt::skip]
const PLACEHOLDER_MARKS: &[&str] = &[
    "example", "sample", "placeholder", "changeme", "change_me", "change-me", "changeit", "replace",
    "redacted", "dummy", "your_", "your-", "xxxxx", "*****", "00000000", "...", "…",
];

/// These make a value a placeholder when they are one of its words.
#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "your", "test", "testing", "fake", "mock", "todo", "xxx", "here", "invalid", "wrong", "change",
    "foo",
];

/// What documentation, defaults and schemas put in a password's place. A word precedes its prefixes.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "api", "auth",
    "access", "username", "user", "value", "admin", "root", "guest", "my", "some", "new", "old",
    "super", "top", "bar", "baz", "abc", "def", "hunter", "postgres", "mysql", "redis", "default",
    "string", "boolean", "required", "optional", "undefined", "disabled", "enabled", "hidden",
    "prompt", "inherit",
];

/// The words of names: a value made with them tells where a credential is kept.
#[rustfmt::skip]
const NAME_WORDS: &[&str] = &[
    "password", "passwd", "pass", "secret", "secrets", "token", "key", "credentials", "env", "auth",
];

/// Commands, password hashes, digests, encrypted values and paths.
#[rustfmt::skip]
const REFERENCE_STARTS: &[&str] = &[
    "$(", "$2a$", "$2b$", "$2y$", "$argon2", "sha1-", "sha256", "sha384", "sha512", "arn:", "enc[",
    "enc(", "./", "../", "~/",
];

/// Whether `value`, given to a name with this `label`, looks real.
pub(super) fn is_credential(label: Label, value: &[u8], style: Style) -> bool {
    if value.len() < 6 || value.contains(&b' ') || is_reference(value) {
        return false;
    }
    // Only a configuration file is likely to mean such a value.
    if style < Style::Config && value.len() < 16 && is_stock(value) {
        return false;
    }
    match label {
        Label::Key if style == Style::Test => false,
        Label::Key => is_generated(value, 24) && !is_uuid(value) && !value.contains(&b'.'),
        Label::Token => is_generated(value, 16),
        Label::Password | Label::Secret => {
            is_generated(value, 12)
                || is_generated_password(value)
                || (style > Style::Test && is_chosen(label, value, style))
        }
    }
}

/// Whether `value` is a generated token of `least` bytes or more.
pub(super) fn is_generated(value: &[u8], least: usize) -> bool {
    value.len() >= least
        && value.iter().all(|&byte| is_in_token(byte) || matches!(byte, b'%' | b':' | b'|'))
        && looks_random(value)
        && !is_placeholder(value)
}

pub(super) fn is_placeholder(value: &[u8]) -> bool {
    static MARKS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder().ascii_case_insensitive(true).build(PLACEHOLDER_MARKS).ok()
    });
    MARKS.as_ref().is_some_and(|marks| marks.is_match(value))
}

/// Whether part of a token has been struck out.
pub(super) fn is_masked(value: &[u8]) -> bool {
    holds_any(value, &["xxxxx", "00000000"])
}

/// Variables, templates, digests, times, versions and addresses.
fn is_reference(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| {
        name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte))
    };
    let is_version = || {
        let (major, rest) =
            split_while(split_while(value, |byte| b"^~<>=v".contains(&byte)).1, |byte| {
                byte.is_ascii_digit()
            });
        (1..=4).contains(&major.len()) && matches!(rest, [b'.', b'0'..=b'9', ..])
    };
    match value {
        [b'<', .., b'>']
        | [b'{', .., b'}']
        | [b'[', .., b']']
        | [b'%', .., b'%']
        | [b'@', .., b'@']
        | [b'_', b'_', .., b'_', b'_'] => true,
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', ..] => true,
        [b'$', name @ ..] if is_name(name) => true,
        _ => {
            strip_any(value, REFERENCE_STARTS).is_some()
                || holds_any(value, &["${", "{{", "#{", "://"])
                || is_version()
        }
    }
}

fn is_uuid(value: &[u8]) -> bool {
    value.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
}

/// A password manager's output, with punctuation, and not a regular expression or joined code.
fn is_generated_password(value: &[u8]) -> bool {
    value.len() >= 12
        && value.iter().all(|&byte| byte.is_ascii_graphic() && byte != b'\\')
        && !matches!(
            value,
            [b'+' | b',' | b')' | b';' | b'.', .., b'+' | b',' | b'(' | b':' | b'=' | b'.']
        )
        && looks_random(value)
        && !holds_any(value, &["a-z", "0-9", "(?"])
        && !is_placeholder(value)
}

/// A password that a person made up. Nothing marks one, so this rules out what else it could be.
fn is_chosen(label: Label, value: &[u8], style: Style) -> bool {
    let is_config = style == Style::Config;
    if (style.is_code() && value.len() < 8)
        || value.len() > 64
        || value.iter().filter(|byte| !byte.is_ascii()).count() * 2 > value.len()
        || (!is_config && value.iter().any(|byte| b"()".contains(byte)))
        || value.iter().any(|byte| byte.is_ascii_control() || b"[]{}<>\\/;,|:=\"'`".contains(byte))
        || matches!(value, [b'+' | b'-' | b'.' | b'%' | b'&' | b'*', ..])
        || is_placeholder(value)
        || words_backwards(value).any(|word| is_any(word, PLACEHOLDER_WORDS))
    {
        return false;
    }
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_symbol = value.iter().any(|byte| b"!@#$%^&*".contains(byte));
    if !value.iter().any(u8::is_ascii_alphabetic) {
        return label == Label::Password
            && is_config
            && digits == value.len()
            && !value.starts_with(b"1234");
    }
    if has_symbol {
        return true;
    }
    let is_joined = value.iter().any(|byte| b"-_.".contains(byte));
    let is_constant = is_joined && !value.iter().any(u8::is_ascii_lowercase);
    let names_a_credential = words_backwards(value).any(|word| is_any(word, NAME_WORDS));
    // People put digits at the end of a password; a name has them inside, as `oauth2Secret` does.
    let is_name =
        is_joined || (style.is_code() && value.last().is_some_and(u8::is_ascii_alphabetic));
    if digits < 3 && (is_constant || (is_name && names_a_credential)) {
        return false;
    }
    if digits > 0 {
        return true;
    }
    let is_phrase = value.split(|&byte| byte == b'-').count() >= 3 && !names_a_credential;
    label == Label::Password && (is_config || is_phrase) && is_chosen_words(value)
}

/// Letters alone. A translation or a label is one capitalized word, or leaves ASCII.
fn is_chosen_words(value: &[u8]) -> bool {
    let is_plain = value.len() >= 8
        && value.iter().all(|&byte| byte.is_ascii_alphabetic() || b"-_.".contains(&byte));
    let is_label = value.iter().any(u8::is_ascii_uppercase)
        && (value.contains(&b'-')
            || words_backwards(value).count() == 1
            || words_backwards(value).any(|word| is_any(word, STOCK_WORDS)));
    let is_example = is_any(value, STOCK_WORDS) || (value.starts_with(b"my") && is_stock(value));
    is_plain && !is_label && !is_example
}

/// Whether `value` is only stock words and digits, as `mypassword123` and `s3cr3t` are.
fn is_stock(value: &[u8]) -> bool {
    let spelled: Vec<u8> = value
        .iter()
        .map(|&byte| match byte {
            b'0' => b'o',
            b'3' => b'e',
            b'4' => b'a',
            other => other,
        })
        .collect();
    let mut at = 0;
    while let Some(byte) = value.get(at) {
        match strip_any(&spelled[at..], STOCK_WORDS) {
            Some(rest) => at = value.len() - rest.len(),
            None if byte.is_ascii_digit() || b"-_".contains(byte) => at += 1,
            None => return false,
        }
    }
    true
}
