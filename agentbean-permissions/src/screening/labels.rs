//! What a name says about the value that it is given.

use super::bytes::{is_any, words_backwards};

/// The less certain the name, the more its value must look like a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// A person may have chosen it.
    Password,
    /// `client_secret`, `api_key`, `auth_token`.
    Secret,
    /// Any other `token`, which may be a lexer's.
    Token,
    /// Any other `key`, which may be a map's.
    Key,
}

/// Words that may follow the one that matters, as in `PASSWORD_PROD` and `secret_key_base`.
#[rustfmt::skip]
const AFTERTHOUGHTS: &[&str] = &[
    "value", "val", "str", "string", "text", "data", "raw", "plain", "hex", "base", "b", "v",
    "prod", "production", "live", "dev", "staging", "test", "old", "new", "default", "header",
];

#[rustfmt::skip]
const PASSWORDS: &[&str] = &[
    "pwd", "pw", "requirepass", "masterauth", "dbpass", "storepass", "keypass", "sshpass", "rootpw",
    "passcode",
];

#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "secret", "access", "private", "priv", "account", "auth", "app", "application", "client",
    "signing", "encryption", "master", "shared", "preshared", "service", "role", "admin", "hmac",
    "jwt",
];

#[rustfmt::skip]
const SECRET_TOKENS: &[&str] = &[
    "api", "secret", "access", "auth", "oauth", "refresh", "admin", "bot", "bearer", "private",
];

/// Keys and tokens that open nothing.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "public", "pub", "publishable", "site", "host", "verify", "verifying", "verification", "gpg",
    "pgp", "cache", "storage", "object", "partition", "sort", "row", "foreign", "idempotency",
    "page", "next", "pagination", "continuation", "sync", "request", "change", "cancel", "lock",
    "contract", "expected", "websocket", "socket", "hash", "starting", "forward", "sequence",
    "update",
];

#[rustfmt::skip]
const OTHER_PASSES: &[&str] = &[
    "render", "first", "second", "compute", "proxy", "fastcgi", "uwsgi",
];

impl Label {
    pub(super) fn of(name: &[u8]) -> Option<Self> {
        let mut words = words_backwards(name).skip_while(|word| is_any(word, AFTERTHOUGHTS));
        let last = words.next()?;
        // `PGPASSWORD` and `apikey` run their words together.
        let ending = |suffix: &str| {
            let (head, tail) = last.split_at(last.len().checked_sub(suffix.len())?);
            tail.eq_ignore_ascii_case(suffix.as_bytes()).then_some(head)
        };
        let previous = words.next().unwrap_or_default();
        let qualified =
            |suffix| ending(suffix).map(|head| if head.is_empty() { previous } else { head });

        if ["password", "passwd", "passphrase"].into_iter().any(|word| ending(word).is_some())
            || is_any(last, PASSWORDS)
        {
            Some(Self::Password)
        } else if is_any(last, &["pass"]) {
            // Alone, it is as often a test's result.
            let label = if previous.is_empty() { Self::Secret } else { Self::Password };
            (!is_any(previous, OTHER_PASSES)).then_some(label)
        } else if ending("secret").is_some() {
            Some(Self::Secret)
        } else if let Some(qualifier) = qualified("token") {
            // `PublicKeyToken` names a .NET assembly, and AWS calls a request's id `ClientToken`.
            let is_harmless = is_any(qualifier, HARMLESS) || is_any(qualifier, &["key", "client"]);
            (!is_harmless)
                .then(|| if is_any(qualifier, SECRET_TOKENS) { Self::Secret } else { Self::Token })
        } else if let Some(qualifier) = qualified("key") {
            if is_any(qualifier, SECRET_KEYS) {
                let is_public = words.any(|word| is_any(word, &["public", "pub"]));
                Some(if is_public { Self::Key } else { Self::Secret })
            } else {
                (!is_any(qualifier, HARMLESS)).then_some(Self::Key)
            }
        } else {
            let is_token = is_any(last, &["auth", "authorization", "credential", "credentials"]);
            is_token.then_some(Self::Token)
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Secret => "secret",
            Self::Token => "token",
            Self::Key => "key",
        }
    }
}
