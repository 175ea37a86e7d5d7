//! What the scout says, as Markdown.

use agentbean_permissions::{
    Changes, Entry, EntryKind, FileText, Listing, Matches, Refusal, Status,
};

use super::markdown::{block, one_line, span};
use crate::projects::git_state;

/// The files of one name that an answer lists.
const NAMES: usize = 100;

pub(super) const HELP: &str = "\
I search and show the files of my folder. **I am not a language model**: I match words, and cannot \
explain or change anything.

- `find TEXT`: the lines that hold it. Add `in src` or `in *.rs` to narrow it, and quotes for an exact match.
- `show PATH`, or `show PATH:10-40`: a file, or some of its lines
- `list`, `list DIR` or `list *.md`: what a folder holds, or the files of a kind
- `status`, `changes`: what has changed in Git
- `more`: the next page

Given a question, I search for its main words. I never show secrets such as `.env`.

我不是语言模型。可以说：`搜索 文本`、`显示 路径`、`列出`、`状态`、`变更`、`更多`。";

pub(super) const MORE: &str = "Ask for `more` to see the next page.";
pub(super) const NO_MORE: &str = "There is no next page. Ask for `help` to see what I can do.";

pub(super) fn text(file: &FileText) -> String {
    let FileText { start_line, end_line, total_lines, .. } = *file;
    let name = span(file.path.as_str());
    let language = file.path.name().rsplit_once('.').map_or("", |(_, extension)| extension);
    match (total_lines, &*file.text) {
        (0, _) => format!("{name} is empty."),
        (_, "") => format!("{name} ends at line {total_lines}."),
        (_, text) => format!(
            "{name}, lines {start_line}-{end_line} of {total_lines}:\n\n{}",
            block(language, text)
        ),
    }
}

pub(super) fn listing(place: &str, listing: &Listing) -> String {
    match lines(listing.entries.iter().map(path_of)) {
        Some(names) => format!("In {place}:\n\n{names}"),
        None => format!("There is nothing to list in {place}."),
    }
}

pub(super) fn named(name: &str, listing: &Listing) -> String {
    let count = listing.entries.len();
    match lines(listing.entries.iter().take(NAMES).map(path_of)) {
        Some(names) if count > NAMES => {
            format!("The first {NAMES} of {count} files named {name}:\n\n{names}")
        }
        Some(names) => format!("Files named {name}:\n\n{names}"),
        None if listing.next_cursor.is_some() => format!("So far, no file is named {name}."),
        None => format!("No file is named {name}."),
    }
}

fn path_of(entry: &Entry) -> String {
    one_line(entry.path.as_str()) + if entry.kind == EntryKind::Directory { "/" } else { "" }
}

pub(super) fn matches(place: &str, sought: &str, found: &Matches) -> String {
    let skipped = match found.skipped {
        0 => String::new(),
        1 => "\n\nI skipped 1 file that is hard-linked or over 1 MiB.".to_owned(),
        count => format!("\n\nI skipped {count} files that are hard-linked or over 1 MiB."),
    };
    if found.matches.is_empty() {
        return format!("I searched {place} for {sought}, and found nothing.{skipped}");
    }
    let files = found.matches.chunk_by(|a, b| a.path == b.path).filter_map(|file| {
        let width = file.last()?.line.to_string().len();
        let numbered =
            file.iter().map(|found| format!("{:>width$}: {}", found.line, found.text.trim()));
        Some(format!("\n\n{}\n\n{}", span(file.first()?.path.as_str()), lines(numbered)?))
    });
    format!("I searched {place} for {sought}:{}{skipped}", files.collect::<String>())
}

pub(super) fn status(status: &Status) -> String {
    let head = status
        .branch
        .as_deref()
        .map_or("On no branch".to_owned(), |branch| format!("On the branch {}", span(branch)));
    let entries = status.entries.iter().map(|entry| {
        let staged = entry.staged.map(|state| format!("{} (staged)", git_state(state)));
        let unstaged = entry.unstaged.map(|state| git_state(state).to_string());
        let states: Vec<_> = staged.into_iter().chain(unstaged).collect();
        format!("{}: {}", states.join(", "), one_line(entry.path.as_str()))
    });
    match lines(entries) {
        Some(entries) => format!("{head}:\n\n{entries}"),
        None => format!("{head}, with no changes."),
    }
}

pub(super) fn changes(changes: &Changes) -> String {
    let entries = (changes.entries.iter())
        .map(|change| format!("{}: {}", git_state(change.state), one_line(change.path.as_str())));
    match lines(entries) {
        Some(entries) => format!("Changed since the last commit:\n\n{entries}"),
        None => "No tracked file has changed since the last commit.".to_owned(),
    }
}

/// The engine words its refusals for an agent. The common ones are said here for a person.
pub(super) fn refusal(place: &str, refusal: &Refusal) -> String {
    match refusal {
        Refusal::Protected { why } => {
            format!("I cannot show {place}: it is protected ({why}), and no approval opens it.")
        }
        Refusal::Credential { kind, line } => {
            format!("I cannot show {place}: line {line} looks like a credential ({kind}).")
        }
        Refusal::NotFound => format!("There is no {place} here. Ask for `list` to see the names."),
        Refusal::NotADirectory => format!("{place} is a file. Ask me to `show` it."),
        Refusal::Binary => format!("I cannot show {place}: it is not text."),
        Refusal::TooLarge => format!("I cannot show {place}: it is over 1 MiB."),
        Refusal::NotGranted => "My access has just run out. Ask again.".to_owned(),
        Refusal::NoRepository => "My folder is not in a Git repository.".to_owned(),
        Refusal::InvalidCursor => {
            format!("{place} has changed since the last page. Ask for it again.")
        }
        // It may quote what was typed.
        Refusal::InvalidQuery { why } => format!("I cannot do that:\n\n{}", block("", why)),
        other => format!("I cannot read {place}: {other}."),
    }
}

fn lines(lines: impl Iterator<Item = String>) -> Option<String> {
    let lines: Vec<_> = lines.collect();
    (!lines.is_empty()).then(|| block("", &lines.join("\n")))
}
