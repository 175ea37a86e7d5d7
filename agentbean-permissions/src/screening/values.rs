//! Whether a value is a credential, or only stands where one would.

use super::{
    bytes::{holds_any, is_any, is_in_token, split_while, strip_any, words_backwards},
    labels::Label,
    randomness::looks_random,
    style::Style,
};

/// Long enough that a generated token all but never holds one by chance.
const PLACEHOLDER_MARKS: &[&str] = &[
    "example", "sample", "placeholder", "changeme", "change_me", "change-me", "changeit", "replace",
    "redacted", "dummy", "your_", "your-", "xxxxx", "*****", "00000000", "...", "…",
];

/// These make a value a placeholder when they are one of its words.
const PLACEHOLDER_WORDS: &[&str] = &[
    "your", "test", "testing", "fake", "mock", "todo", "xxx", "here", "invalid", "wrong", "change", "foo",
];

/// What documentation, defaults and schemas put in a password's place.
const STOCK_WORDS: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "api", "auth", "access",
    "user", "username", "admin", "root", "guest", "my", "some", "new", "old", "super", "top", "bar",
    "baz", "abc", "def", "hunter", "postgres", "mysql", "redis", "default", "string", "boolean",
    "required", "optional", "undefined", "disabled", "enabled", "hidden", "prompt", "inherit",
];

/// The words of names: a value made with them tells where a credential is kept.
const NAME_WORDS: &[&str] = &["password", "passwd", "pass", "secret", "secrets", "token", "key", "credentials", "env", "auth"];

/// Whether `value`, given to a name with this `label`, looks real.
pub(super) fn is_credential(label: Label, value: &[u8], style: Style) -> bool {
    if value.len() < 6 || value.contains(&b' ') || is_reference(value) {
        return false;
    }
    match label {
        Label::Key => is_generated(value, 24) && !is_uuid(value) && !value.contains(&b'.'),
        Label::Token => is_generated(value, 16),
        Label::Password | Label::Secret => {
            is_generated(value, 12) || is_generated_password(value) || (style > Style::Test && is_chosen(label, value, style))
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
    holds_any(value, PLACEHOLDER_MARKS)
}

/// Variables, templates, digests, versions and addresses.
fn is_reference(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte));
    let is_version = || {
        let (major, rest) = split_while(split_while(value, |byte| b"^~<>=v".contains(&byte)).1, |byte| byte.is_ascii_digit());
        (1..=4).contains(&major.len()) && matches!(rest, [b'.', b'0'..=b'9', ..])
    };
    match value {
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] | [b'@', .., b'@'] | [b'_', b'_', .., b'_', b'_'] => true,
        [b'$', name @ ..] if is_name(name) => true,
        _ => {
            strip_any(value, &["$(", "$2a$", "$2b$", "$2y$", "$argon2", "sha1-", "sha256", "sha384", "sha512", "arn:", "enc[", "enc(", "./", "../", "~/"]).is_some()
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
        && !matches!(value, [b'+' | b',' | b')' | b';' | b'.', .., b'+' | b',' | b'(' | b':' | b'=' | b'.'])
        && looks_random(value)
        && !holds_any(value, &["a-z", "0-9", "(?"])
        && !is_placeholder(value)
}

/// A password that a person made up. Nothing marks one, so this rules out what else it could be.
fn is_chosen(label: Label, value: &[u8], style: Style) -> bool {
    let is_config = style == Style::Config;
    if value.len() < if is_config { 6 } else { 8 }
        || value.len() > 64
        || value.iter().filter(|byte| !byte.is_ascii()).count() * 2 > value.len()
        || value.iter().any(|byte| byte.is_ascii_control() || b"()[]{}<>\\/;,|:=\"'`".contains(byte))
        || matches!(value, [b'+' | b'-' | b'.' | b'%' | b'&' | b'*', ..])
        || is_placeholder(value)
        || words_backwards(value).any(|word| is_any(word, PLACEHOLDER_WORDS))
    {
        return false;
    }
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_symbol = value.iter().any(|byte| b"!@#$%^&*".contains(byte));
    if !value.iter().any(u8::is_ascii_alphabetic) {
        return label == Label::Password && is_config && digits == value.len() && !value.starts_with(b"1234");
    }
    if has_symbol {
        return true;
    }
    let is_joined = value.iter().any(|byte| b"-_.".contains(byte));
    let is_constant = is_joined && !value.iter().any(u8::is_ascii_lowercase);
    let names_a_credential = words_backwards(value).any(|word| is_any(word, NAME_WORDS));
    if digits < 3 && (is_constant || (is_joined && names_a_credential)) {
        return false;
    }
    if digits > 0 {
        return is_config || !is_stock(value);
    }
    // Translations and labels start with a capital or leave ASCII.
    label == Label::Password && is_config && value.len() >= 8 && value.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'-') && !is_stock(value)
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
            None if byte.is_ascii_alphabetic() => return false,
            None => at += 1,
        }
    }
    true
}
