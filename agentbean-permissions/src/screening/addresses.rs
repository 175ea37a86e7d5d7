//! Credentials inside URLs and other `user:password` forms.

use std::ops::Range;

use super::{
    bytes::{
        after, before, is_in_token, is_line_end, is_quote, rsplit_while, split_while, strip_any,
    },
    labels::Label,
    style::Style,
    values::{is_credential, is_generated},
};

const ADDRESS_BYTES: usize = 256;

/// Whoever knows one of these addresses can post to it.
#[rustfmt::skip]
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/",
];

fn is_in_address(byte: u8) -> bool {
    byte > b' ' && !is_quote(byte) && !matches!(byte, b'/' | b'\\')
}

/// The URL around a `://`.
pub(super) fn check_url(text: &[u8], mark: Range<usize>, style: Style) -> Option<&'static str> {
    let url = after(text, mark.end, ADDRESS_BYTES);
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
pub(super) fn check_data_source(
    text: &[u8],
    mark: Range<usize>,
    style: Style,
) -> Option<&'static str> {
    let user = rsplit_while(before(text, mark.start, ADDRESS_BYTES), is_in_address).1;
    has_password(user, style).then_some("password in a connection string")
}

/// The signature that makes an Azure storage address a credential.
pub(super) fn check_signature(text: &[u8], mark: Range<usize>, _: Style) -> Option<&'static str> {
    let signature =
        split_while(after(text, mark.end, ADDRESS_BYTES), |byte| is_in_token(byte) || byte == b'%')
            .0;
    is_generated(signature, 40).then_some("signed address")
}

/// `curl -u user:password`.
pub(super) fn check_curl(text: &[u8], mark: Range<usize>, style: Style) -> Option<&'static str> {
    let mut words = after(text, mark.end, ADDRESS_BYTES)
        .split(|&byte| byte <= b' ' || is_quote(byte))
        .filter(|word| !word.is_empty());
    words.find(|word| matches!(*word, b"-u" | b"--user"))?;
    has_password(words.next()?, style).then_some("password")
}

/// `mysql -pPASSWORD`.
pub(super) fn check_mysql(text: &[u8], mark: Range<usize>, style: Style) -> Option<&'static str> {
    let line = split_while(after(text, mark.end, ADDRESS_BYTES), |byte| !is_line_end(byte)).0;
    let option = line.split(|&byte| byte == b' ').find_map(|word| word.strip_prefix(b"-p"))?;
    let password = split_while(split_while(option, is_quote).1, |byte| !is_quote(byte)).0;
    is_credential(Label::Password, password, style.min(Style::Text)).then_some("password")
}

fn has_password(user: &[u8], style: Style) -> bool {
    // The place leaves no doubt that this is a password, so it counts in code as in configuration.
    let style = if style == Style::Test { Style::Code } else { Style::Config };
    memchr::memchr(b':', user)
        .is_some_and(|colon| is_credential(Label::Password, &user[colon + 1..], style))
}
