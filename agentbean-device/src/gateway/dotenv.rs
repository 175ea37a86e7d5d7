//! A few keys of a `.env` file, which other programs write to as well.
//!
//! Values are taken as they are written, as Node's `dotenv` takes them. Rust's parsers follow the
//! shell, which would misread `C:\new`, a name with a space and a token with a `$`.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{GatewayError, Value};

const MAX_BYTES: u64 = 1024 * 1024;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The values of the `wanted` keys, in the file's order. A missing file has none.
pub(super) fn read(path: &Path, wanted: &[&'static str]) -> Result<Vec<Value>, GatewayError> {
    // A Python environment is often a folder of this name.
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)).map_err(
        |cause: io::Error| GatewayError::File(format!("{cause}; check its permissions")),
    )?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(GatewayError::File("it is over 1 MiB; shorten it".into()));
    }
    if bytes.contains(&0) {
        return Err(GatewayError::File("it is UTF-16, or not text; save it as UTF-8".into()));
    }
    // Another program's line may be in any encoding. One of ours is checked below.
    parse(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n"), wanted)
}

fn parse(text: &str, wanted: &[&'static str]) -> Result<Vec<Value>, GatewayError> {
    let (mut values, mut lines) = (Vec::new(), (1..).zip(text.split(['\n', '\r'])));
    while let Some((number, line)) = lines.next() {
        let line = line.trim_start_matches('\u{feff}').trim();
        let line = line
            .strip_prefix("export")
            .filter(|rest| rest.starts_with([' ', '\t']))
            .unwrap_or(line);
        let line = line.trim_start();
        let (key, rest) = line.split_at(line.find(['=', ':', ' ', '\t']).unwrap_or(line.len()));
        let written = rest.trim_start().strip_prefix(['=', ':']);
        if let Some(&name) = wanted.iter().find(|name| name.eq_ignore_ascii_case(key)) {
            let refuse = |problem| GatewayError::Value { name, line: Some(number), problem };
            let text =
                written.ok_or("has no `=`; write NAME=value").and_then(value).map_err(refuse)?;
            values.push(Value { name, line: Some(number), text: text.trim().to_owned() });
        } else if let Some(quote) = written.filter(|_| !key.starts_with('#')).and_then(open_quote) {
            // The lines of another program's long value are not settings.
            let mut ahead = lines.clone();
            let closing = ahead.find_map(|(_, line)| after_quote(line, quote));
            if closing.is_some_and(is_blank) {
                lines = ahead;
            }
        }
    }
    Ok(values)
}

/// What follows `=`, without its quotes and comment.
fn value(written: &str) -> Result<&str, &'static str> {
    let quote = written.trim_start().chars().next().filter(|first| QUOTES.contains(first));
    let text = match quote {
        Some(quote) => {
            let quoted =
                written.trim_start().strip_prefix(quote).and_then(|rest| rest.split_once(quote));
            let (text, _) = quoted.filter(|(_, rest)| is_blank(rest)).ok_or(
                "has a quote that does not close at the end of its value; mend the quotes",
            )?;
            text
        }
        None => {
            let comment = [" #", "\t#"].iter().filter_map(|mark| written.find(mark)).min();
            written.split_at(comment.unwrap_or(written.len())).0.trim()
        }
    };
    if text.contains(char::REPLACEMENT_CHARACTER) {
        Err("is not UTF-8; save .env in that encoding")
    } else if quote.is_none() && text.starts_with(['“', '”', '‘', '’']) {
        Err("has curly quotes; use straight ones")
    // Taken literally, `${SOME_OTHER_SECRET}` would be a token that anyone could guess.
    } else if quote != Some('\'') && (text.starts_with('$') || text.contains("${")) {
        Err(
            "names a variable, and none is expanded; write the value itself, in single quotes if it holds `$`",
        )
    } else {
        Ok(text)
    }
}

/// The quote that a value opens and does not close on its line.
fn open_quote(written: &str) -> Option<char> {
    let mut characters = written.trim_start().chars();
    characters
        .next()
        .filter(|quote| QUOTES.contains(quote) && !characters.as_str().contains(*quote))
}

/// What follows the first quote that has no backslash before it.
fn after_quote(line: &str, quote: char) -> Option<&str> {
    let mut splits = line.match_indices(quote).map(|(at, _)| line.split_at(at));
    splits.find(|(before, _)| !before.ends_with('\\'))?.1.get(1..)
}

fn is_blank(rest: &str) -> bool {
    rest.trim_start().chars().next().is_none_or(|first| first == '#')
}
