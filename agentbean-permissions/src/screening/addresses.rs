//! Credentials inside URLs and other `user:password` forms.

use super::{
    bytes::{after, before, is_in_token, is_quote, rsplit_while, split_while, strip_any, holds_any},
    labels::Label,
    style::Style,
    values::{is_credential, is_generated},
};

const ADDRESS_BYTES: usize = 256;

/// Whoever knows one of these addresses can post to it.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
];

fn is_in_address(byte: u8) -> bool {
    byte > b' ' && !is_quote(byte) && !matches!(byte, b'/' | b'\\')
}

/// Checks the URL whose `://` ends at `start`.
pub(super) fn check_url(text: &[u8], start: usize, style: Style) -> Option<&'static str> {
    let url = after(text, start, ADDRESS_BYTES);
    if let Some(path) = strip_any(url, WEBHOOKS) {
        let last = split_while(path, is_in_token).0.rsplit(|&byte| byte == b'/').next()?;
        return is_generated(last, 20).then_some("webhook address");
    }
    let authority = split_while(url, is_in_address).0;
    let user = &authority[..memchr::memrchr(b'@', authority)?];
    // Git hosts take a token in the user's place. A Sentry address has a shorter, public, key there.
    let name = split_while(user, |byte| byte != b':').0;
    (has_password(user, style) || is_generated(name, 36)).then_some("password in a URL")
}

/// Go's MySQL driver writes `user:password@tcp(host)`, with no scheme.
pub(super) fn is_data_source(text: &[u8], end: usize, style: Style) -> bool {
    has_password(rsplit_while(before(text, end, ADDRESS_BYTES), is_in_address).1, style)
}

/// `curl -u user:password`. Other commands put a group there.
pub(super) fn is_user_option(text: &[u8], start: usize, style: Style) -> bool {
    let value = split_while(after(text, start, ADDRESS_BYTES), is_quote).1;
    has_password(split_while(value, is_in_address).0, style) && holds_any(before(text, start, ADDRESS_BYTES), &["curl"])
}

fn has_password(user: &[u8], style: Style) -> bool {
    // The place leaves no doubt that this is a password, so it counts in code as in configuration.
    let style = if style == Style::Test { Style::Code } else { Style::Config };
    memchr::memchr(b':', user).is_some_and(|colon| is_credential(Label::Password, &user[colon + 1..], style))
}
