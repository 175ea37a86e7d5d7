//! Names of people, agents, channels and devices.

use agentbean_contracts::limits::NAME_CHARS;
use unicode_normalization::UnicodeNormalization;

/// A name that can be shown and mentioned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name(String);

/// Why text cannot be a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// It has no letter or digit.
    #[error("a name needs at least one letter or digit")]
    Blank,
    /// It is past the limit.
    #[error("a name can have {NAME_CHARS} characters at most; shorten it")]
    TooLong,
    /// It holds a character that would hide it or break a mention of it.
    #[error("a name cannot hold {0:?}; leave it out")]
    Forbidden(char),
}

impl Name {
    /// Checks a name as a person typed it. A leading `@` or `#` and surplus spaces are dropped.
    pub fn parse(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        let text = text.strip_prefix(['@', '＠', '#']).unwrap_or(text);
        if text.chars().nth(NAME_CHARS).is_some() {
            return Err(NameError::TooLong);
        }
        let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(forbidden) = name.chars().find(|&c| is_forbidden(c)) {
            return Err(NameError::Forbidden(forbidden));
        }
        if !name.chars().any(char::is_alphanumeric) {
            return Err(NameError::Blank);
        }
        Ok(Self(name))
    }

    /// The name as it is shown.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A form that is equal for names that differ only in letter case or Unicode form.
    pub fn key(&self) -> String {
        fold(&self.0).collect()
    }
}

fn is_forbidden(c: char) -> bool {
    let invisible = matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    invisible || c.is_control() || matches!(c, '@' | '＠' | '`')
}

/// Going through upper case also unites `ß` with `ss`, and both Greek sigmas.
pub(crate) fn fold(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}
