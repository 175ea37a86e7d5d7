//! Adding our part to a file's text, and taking it out again.
//!
//! The editors see text with no byte order mark and only `\n`. An error says what is wrong and how
//! to mend it, and quotes no value, since a configuration can hold keys.

mod guide;
mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::path::Path;

use super::Host;

/// The name of our entry among a host's MCP servers.
const ENTRY: &str = "agentbean";
const HOME_VARIABLE: &str = "AGENTBEAN_HOME";
const IDENTITY_FLAG: &str = "--identity";

type Edited<T> = Result<T, String>;

/// How an entry starts the bridge.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Launch {
    pub command: String,
    pub identity: Option<String>,
    pub home: Option<String>,
}

impl Launch {
    /// Refuses an entry that has our name and starts something else.
    fn found(command: Option<&str>, arguments: &[&str], home: Option<&str>) -> Edited<Self> {
        let is_bridge = |command: &&str| {
            Path::new(command).file_stem().is_some_and(|name| name == "agentbean-bridge")
        };
        let command = command.filter(is_bridge).ok_or_else(|| {
            format!("its MCP server `{ENTRY}` is not agentbean-bridge; rename that entry")
        })?;
        let identity = arguments.iter().skip_while(|word| **word != IDENTITY_FLAG).nth(1);
        Ok(Self {
            command: command.to_owned(),
            identity: identity.map(|name| (*name).to_owned()),
            home: home.map(str::to_owned),
        })
    }

    fn arguments(&self) -> Vec<&str> {
        self.identity.iter().flat_map(|name| [IDENTITY_FLAG, name]).collect()
    }
}

/// The syntax of a host's configuration.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Json { comments: bool },
    Toml,
}

impl Format {
    pub fn launch(self, text: &str) -> Edited<Option<Launch>> {
        match self {
            Self::Json { comments } => json::launch(&plain(text), comments),
            Self::Toml => toml::launch(&plain(text)),
        }
    }
}

/// What we put in one file.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Entry(Format, &'a Launch),
    Guide(Host),
}

impl Part<'_> {
    pub fn add(self, text: &str) -> Edited<String> {
        let before = plain(text);
        let after = match self {
            Self::Entry(format, launch) if format.launch(text)?.as_ref() == Some(launch) => {
                return Ok(text.to_owned());
            }
            Self::Entry(Format::Json { comments }, launch) => json::add(&before, comments, launch),
            Self::Entry(Format::Toml, launch) => toml::add(&before, launch),
            Self::Guide(host) => guide::add(&before, host),
        };
        let added = restyle(text, &after?);
        match self {
            Self::Entry(format, launch) => holding(added, format, Some(launch)),
            Self::Guide(_) => Ok(added),
        }
    }

    /// `original` is the text before our part was added, if that is known.
    pub fn remove(self, text: &str, original: Option<&str>) -> Edited<String> {
        let before = plain(text);
        let after = match self {
            Self::Entry(format, _) if format.launch(text)?.is_none() => return Ok(text.to_owned()),
            Self::Entry(Format::Json { comments }, _) => {
                json::remove(&before, comments, original.map(plain).as_deref())
            }
            Self::Entry(Format::Toml, _) => toml::remove(&before),
            Self::Guide(host) => guide::remove(&before, host),
        };
        let removed = restyle(text, &after?);
        match self {
            Self::Entry(format, _) => holding(removed, format, None),
            Self::Guide(_) => Ok(removed),
        }
    }
}

/// An edit is read back, so that a layout which defeats it cannot leave the host a broken file.
fn holding(text: String, format: Format, expected: Option<&Launch>) -> Edited<String> {
    match format.launch(&text) {
        Ok(found) if found.as_ref() == expected => Ok(text),
        _ => {
            Err(format!("its layout cannot be edited safely; change the server `{ENTRY}` by hand"))
        }
    }
}

fn plain(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}

/// Gives edited text the original's byte order mark and line endings. Lines before and after the
/// edit keep their own, so a file that mixes them is not changed elsewhere.
fn restyle(original: &str, edited: &str) -> String {
    let body = original.strip_prefix('\u{feff}').unwrap_or(original);
    let mark = &original[..original.len() - body.len()];
    let old: Vec<_> = body.split_inclusive('\n').collect();
    let new: Vec<_> = edited.split_inclusive('\n').collect();
    let same = |(old, new): &(&&str, &&str)| old.replace("\r\n", "\n") == **new;
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let mostly_crlf = body.matches("\r\n").count() * 2 > body.matches('\n').count();
    let middle = new[head..new.len() - tail].concat();
    let middle = if mostly_crlf { middle.replace('\n', "\r\n") } else { middle };
    [mark, &old[..head].concat(), &middle, &old[old.len() - tail..].concat()].concat()
}

/// `text`, a blank line, and `block`.
fn append(text: &str, block: &str) -> String {
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    [text, gap, block].concat()
}

/// `text` without the lines that `span` touches, and without the blank line that [`append`] gave them.
fn cut_lines(text: &str, span: std::ops::Range<usize>) -> String {
    let before = &text[..text[..span.start].rfind('\n').map_or(0, |end| end + 1)];
    let after = text[span.end..].split_once('\n').map_or("", |(_, rest)| rest);
    let stands_apart = before.ends_with("\n\n") && (after.is_empty() || after.starts_with('\n'));
    [&before[..before.len() - usize::from(stands_apart)], after].concat()
}
