//! Reading the value that code, configuration or a command gives to a name.

use std::ops::Range;

use super::{
    bytes::{
        after, before, is_base64_url, is_blank, is_in_token, is_line_end, is_quote, rsplit_while,
        split_while, strip_any,
    },
    labels::Label,
    style::Style,
    values::{is_credential, is_generated},
};

const NAME_BYTES: usize = 64;
/// Room for a type, indentation and the value. A longer value is judged by its start.
const TAIL_BYTES: usize = 256;

#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "===", "!==", "==", "!=", "=>", ":=", ":-", "?=", "||=", "||", "??", "<-", "or ", "is ", "=",
    ":",
];
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "String::from(", "Some(", "Secret::new(", "SecretString::from(", "SecretStr(", "[]byte(",
    "Buffer.from(", "ConvertTo-SecureString ", "<![CDATA[", "(",
];
const SCHEMES: &[&str] = &["Basic ", "Bearer ", "Token ", "Bot ", "ApiKey ", "Api-Key "];

fn is_in_name(byte: u8) -> bool {
    is_base64_url(byte) || byte == b'.'
}

/// Where the name that goes on at `start` ends.
pub(super) fn name_end(text: &[u8], start: usize) -> usize {
    start + split_while(after(text, start, NAME_BYTES), is_in_name).0.len()
}

/// The kind of credential that is given to the name that ends at `end`.
pub(super) fn check(text: &[u8], end: usize, style: Style) -> Option<&'static str> {
    let tail = after(text, end, TAIL_BYTES);
    // Many names are a call's last argument, and are given nothing.
    if matches!(tail, [] | [b')' | b';', ..]) {
        return None;
    }
    let (lead, name) = rsplit_while(before(text, end, NAME_BYTES), is_in_name);
    let site = Site { lead, name, style };
    let value = site
        .value(tail)
        .filter(|value| value.text.len() >= 6)
        .or_else(|| site.string_nearby(tail))?;
    if name.ends_with(b".") || !(value.is_certain || is_generated(value.text, 20)) {
        return None;
    }
    let label = Label::of(name)?;
    is_credential(label, value.text, style).then(|| label.kind())
}

/// A token after the word `Bearer`, wherever that stands.
pub(super) fn check_bearer(text: &[u8], word: Range<usize>, _: Style) -> Option<&'static str> {
    is_generated(split_while(after(text, word.end, TAIL_BYTES), is_in_token).0, 16)
        .then_some("bearer token")
}

/// A password after SQL's `IDENTIFIED BY`.
pub(super) fn check_sql_password(
    text: &[u8],
    words: Range<usize>,
    style: Style,
) -> Option<&'static str> {
    let value = quoted(skip_blanks(after(text, words.end, TAIL_BYTES)))?;
    is_credential(Label::Password, value.text, style).then_some("password")
}

/// A password after the Chinese word for one.
pub(super) fn check_chinese_label(
    text: &[u8],
    word: Range<usize>,
    style: Style,
) -> Option<&'static str> {
    let rest =
        split_while(after(text, word.end, TAIL_BYTES), |byte| is_blank(byte) || is_quote(byte)).1;
    let rest = skip_blanks(strip_any(rest, &[":", "：", "=", "是"])?);
    let rest = split_while(rest, |byte| byte.is_ascii()).0;
    let value = quoted(rest).or_else(|| bare(rest, true))?;
    is_credential(Label::Password, value.text, style.min(Style::Text)).then_some("password")
}

struct Value<'text> {
    text: &'text [u8],
    /// False where it could as well be an identifier or the next word of a sentence.
    is_certain: bool,
}

/// A name, with the text before it.
struct Site<'text> {
    lead: &'text [u8],
    name: &'text [u8],
    style: Style,
}

impl Site<'_> {
    fn value<'text>(&self, tail: &'text [u8]) -> Option<Value<'text>> {
        let (closers, rest) =
            split_while(tail, |byte| is_quote(byte) || matches!(byte, b'\\' | b']' | b')'));
        if let Some(rest) = paired_value(rest) {
            return self.assigned(rest);
        }
        match rest {
            [b'>', rest @ ..] if matches!(self.lead, [.., b'<' | b':']) || !closers.is_empty() => {
                Some(element(rest))
            }
            // A property list.
            [b'<', rest @ ..] => Some(element(strip_any(
                strip_any(rest, &["/key>"])?.trim_ascii_start(),
                &["<string>"],
            )?)),
            // `setPassword("…")`
            [b'(', rest @ ..] if closers.is_empty() => quoted(rest),
            // `getenv("PASSWORD", "…")`, but not a list of names.
            [b',', rest @ ..] => {
                matches!(self.lead, [.., b'(', _]).then(|| quoted(rest.trim_ascii_start()))?
            }
            [b':', b':', ..] => None,
            // Part of a longer name, as in `arn:aws:…:secret:…` and `"AWS::ApiKey": …`.
            [b':', ..] if self.lead.ends_with(if closers.is_empty() { b":" } else { b"::" }) => {
                None
            }
            // A path beside its checksum.
            _ if self.lead.ends_with(b"/") && !self.lead.ends_with(b"//") => None,
            _ => self
                .assigned(self.past_type(rest).unwrap_or(rest))
                .or_else(|| closers.is_empty().then(|| self.spaced(rest))?),
        }
    }

    /// Any other syntax: a string that opens soon after the name, with no other name's value between.
    fn string_nearby<'text>(&self, tail: &'text [u8]) -> Option<Value<'text>> {
        let is_between =
            |byte| !is_quote(byte) && !is_line_end(byte) && !matches!(byte, b';' | b')' | b'}');
        let gap = split_while(after(tail, 0, 24), is_between).0;
        let after_comma = split_while(gap, |byte| byte != b',').1;
        if gap.is_empty() || after_comma.len() > 2 || self.lead.ends_with(b"/") {
            return None;
        }
        Some(Value { is_certain: false, ..quoted(&tail[gap.len()..])? })
    }

    /// Steps over `: &str`, `[32]` or ` string`, to the `=` of a declaration.
    fn past_type<'text>(&self, rest: &'text [u8]) -> Option<&'text [u8]> {
        if !self.style.is_code()
            || strip_any(rest, &[":", "[", " string", " as ", " { get;"]).is_none()
        {
            return None;
        }
        let rest =
            strip_any(rest, &[" { get; set; }", " { get; init; }", " { get; }"]).unwrap_or(rest);
        let is_in_type = |byte: u8| byte.is_ascii_alphanumeric() || b" :&'[]<>?|_.".contains(&byte);
        let rest = &rest[split_while(after(rest, 0, 40), is_in_type).0.len()..];
        rest.starts_with(b"= ").then_some(rest)
    }

    /// An operator, then a value.
    fn assigned<'text>(&self, rest: &'text [u8]) -> Option<Value<'text>> {
        let operator = skip_blanks(rest);
        if !matches!(operator, [b'=' | b':' | b'!' | b'?' | b'|' | b'<' | b'o' | b'i', ..]) {
            return None;
        }
        let value = skip_blanks(strip_any(operator, OPERATORS)?);
        if let [b'|' | b'>', block @ ..] = value {
            let block = block.strip_prefix(b"-").unwrap_or(block);
            return is_line_end(*block.first()?)
                .then(|| bare(block.trim_ascii_start(), !self.style.is_code()))?;
        }
        let mut wrapped = value.trim_ascii_start();
        while let Some(inner) = strip_any(wrapped, WRAPPERS) {
            wrapped = inner.trim_ascii_start();
        }
        quoted(wrapped).or_else(|| {
            let is_in_connection_string = self.lead.ends_with(b";")
                && rest.len() == value.len() + 1
                && self.name.first().is_some_and(u8::is_ascii_uppercase);
            let is_certain = !self.style.is_code() || is_in_connection_string;
            let is_sentence = operator.first().is_some_and(u8::is_ascii_alphabetic);
            let word = bare(value, is_certain)?;
            let is_member = !is_certain && word.text.contains(&b'.');
            let is_prose = is_sentence && !word.text.iter().any(u8::is_ascii_digit);
            (!is_member && !is_prose).then_some(word)
        })
    }

    /// Only a space between: `--password …`, `#define KEY "…"`, `requirepass …`.
    fn spaced<'text>(&self, rest: &'text [u8]) -> Option<Value<'text>> {
        let value = skip_blanks(rest);
        if value.len() == rest.len() {
            return None;
        }
        let after_flag = strip_any(value, &["-p "]).filter(|_| self.name == b"sshpass");
        let is_option = self.name.starts_with(b"--") || after_flag.is_some();
        let value = after_flag.unwrap_or(value);
        quoted(value).or_else(|| {
            if self.style.is_code() && !is_option {
                return None;
            }
            let lead = rsplit_while(self.lead, is_blank).0;
            let starts_line =
                lead.last().copied().is_none_or(is_line_end) || lead.ends_with(b"ENV");
            let word = bare(value, true)?;
            let ends_line =
                skip_blanks(&value[word.text.len()..]).first().copied().is_none_or(is_line_end);
            Some(Value {
                is_certain: is_option || (self.style == Style::Config && starts_line && ends_line),
                ..word
            })
        })
    }
}

/// Kubernetes and .NET write `name: PASSWORD`, and then `value: …`. Terraform has `default`.
fn paired_value(rest: &[u8]) -> Option<&[u8]> {
    let (gap, rest) =
        split_while(rest, |byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b'"' | b'{'));
    let rest = strip_any(rest, &["value", "default"]).filter(|_| !gap.is_empty())?;
    Some(rest.strip_prefix(b"\"").unwrap_or(rest))
}

/// The text of an XML element.
fn element(rest: &[u8]) -> Value<'_> {
    let rest = rest.trim_ascii_start();
    let rest = strip_any(rest, WRAPPERS).unwrap_or(rest);
    let text = split_while(rest, |byte| !matches!(byte, b'<' | b']')).0;
    Value { text: text.trim_ascii_end(), is_certain: true }
}

fn quoted(rest: &[u8]) -> Option<Value<'_>> {
    let rest = match rest {
        [b'r', b'#', rest @ ..] => rest,
        [b'b' | b'r' | b'u' | b'L' | b'@' | b'\\', rest @ ..] => rest,
        _ => rest,
    };
    let (&quote, rest) = rest.split_first().filter(|(quote, _)| is_quote(**quote))?;
    let rest = rest.strip_prefix(&[quote, quote]).map_or(rest, <[u8]>::trim_ascii_start);
    let rest = strip_any(rest, SCHEMES).unwrap_or(rest);
    let (text, end) = split_while(rest, |byte| byte != quote && !is_line_end(byte));
    Some(Value {
        text: text.strip_suffix(b"\\").unwrap_or(text),
        is_certain: end.first() == Some(&quote),
    })
}

fn bare(rest: &[u8], is_certain: bool) -> Option<Value<'_>> {
    let rest = strip_any(rest, SCHEMES).unwrap_or(rest);

    let word = split_while(rest, |byte| {
        byte > b' ' && !is_quote(byte) && !matches!(byte, b';' | b',' | b'\\' | b'<')
    })
    .0;
    // A comment, a variable or a YAML tag.
    if matches!(word, [b'#' | b'$', ..])
        || (word.starts_with(b"!") && !word.iter().any(u8::is_ascii_digit))
    {
        return None;
    }
    // `&` is part of a password, unless the next field of a query follows it.
    let is_query = memchr::memchr(b'&', word).is_some_and(|next| word[next..].contains(&b'='));
    let word = if is_query { split_while(word, |byte| byte != b'&').0 } else { word };
    Some(Value {
        text: rsplit_while(word, |byte| matches!(byte, b'}' | b')' | b'.')).0,
        is_certain,
    })
}

fn skip_blanks(text: &[u8]) -> &[u8] {
    split_while(text, is_blank).1
}
