//! Reading a file.

use std::ops::Range;

use super::{Admitted, DEFAULT_ANSWER_BYTES, Query};
use crate::{
    Action, ProjectPath, Refusal,
    page::{Budget, Cursors, escaped_bytes, given, json_bytes},
    text::{self, line_ends},
};

/// Reads a text file, or some of its lines.
///
/// The whole file is screened, whichever lines are asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadFile {
    /// The file.
    pub path: ProjectPath,
    /// The first line, counted from 1.
    pub start_line: Option<u32>,
    /// How many lines to read at most.
    pub line_count: Option<u32>,
    /// The `next_cursor` of the last answer. It remembers the range of lines.
    pub cursor: Option<String>,
    /// The bound on the answer; see [`DEFAULT_ANSWER_BYTES`].
    pub max_bytes: usize,
}

impl ReadFile {
    /// Reads `path` from its start.
    pub fn new(path: ProjectPath) -> Self {
        let max_bytes = DEFAULT_ANSWER_BYTES;
        Self { path, start_line: None, line_count: None, cursor: None, max_bytes }
    }
}

/// The answer to [`ReadFile`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct FileText {
    /// The file's path.
    pub path: ProjectPath,
    /// The text, with no byte order mark and every line ending as `\n`. It holds whole lines,
    /// unless a single one is too long for an answer.
    pub text: String,
    /// The line in which the text starts, counted from 1.
    pub start_line: u32,
    /// The line in which it ends. For an empty text that is the one before `start_line`.
    pub end_line: u32,
    /// How many lines the file has.
    pub total_lines: u32,
    /// Present if the lines asked for did not all fit.
    pub next_cursor: Option<String>,
}

impl Query for ReadFile {
    type Output = FileText;
    const ACTION: Action = Action::Read;

    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn answer(&self, Admitted(project): Admitted<'_>) -> Result<FileText, Refusal> {
        if self.start_line == Some(0) || self.line_count == Some(0) {
            return Err(Refusal::invalid_query(
                "the start line and the line count must be 1 or more",
            ));
        }
        let place = project.locate(&self.path)?;
        let path = place.file.ok_or(Refusal::NotAFile)?;
        let mut buffer = Vec::new();
        let whole = text::decode(place.folder.read(path.name(), &mut buffer)?)?;
        project.rules.check_content(&path, &whole)?;

        // Cursors are tied to the text, so that pages of two versions are never joined.
        let cursors = || Cursors::of((Self::ACTION, &path, &whole));
        let range = match given(&self.cursor) {
            Some(cursor) => {
                let (start, end) = cursors().read(cursor)?;
                start as usize..end.parse().map_err(|_| Refusal::InvalidCursor)?
            }
            None => self.lines_in(&whole),
        };
        let wanted = whole.get(range.clone()).ok_or(Refusal::InvalidCursor)?;
        let text = first_page(wanted, Budget::new(self.max_bytes));
        let next_cursor = (text.len() < wanted.len())
            .then(|| cursors().write((range.start + text.len()) as u32, &range.end.to_string()));

        let total_lines = line_count(&whole);
        let lines_before =
            if text.is_empty() { total_lines } else { line_ends(&whole[..range.start]) };
        let (start_line, end_line) = (lines_before + 1, lines_before + line_count(text));
        Ok(FileText { text: text.to_owned(), path, start_line, end_line, total_lines, next_cursor })
    }
}

impl ReadFile {
    fn lines_in(&self, text: &str) -> Range<usize> {
        let start = after_lines(text, self.start_line.map_or(0, |line| line - 1));
        start
            ..self.line_count.map_or(text.len(), |count| start + after_lines(&text[start..], count))
    }
}

/// The offset at which `count` lines have passed.
fn after_lines(text: &str, count: u32) -> usize {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    std::iter::once(0).chain(starts).nth(count as usize).unwrap_or(text.len())
}

fn line_count(text: &str) -> u32 {
    line_ends(text) + u32::from(!text.is_empty() && !text.ends_with('\n'))
}

fn first_page(text: &str, budget: Budget) -> &str {
    if text.len() <= budget.bytes() && json_bytes(text) <= budget.bytes() {
        return text;
    }
    let mut spent = 0;
    let overflow = text.bytes().position(|byte| {
        spent += usize::from(escaped_bytes(byte));
        spent > budget.bytes()
    });
    let Some(overflow) = overflow else { return text };
    let fitting = &text[..text.floor_char_boundary(overflow)];
    fitting.rfind('\n').map_or(fitting, |end| &fitting[..=end])
}
