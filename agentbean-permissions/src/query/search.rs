//! Searching the text of files.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use super::{Admitted, DEFAULT_ANSWER_BYTES, Query, filter::Filter, pattern::Pattern};
use crate::{
    Action, Project, ProjectPath, Refusal,
    deadline::Deadline,
    folder::{Child, Folder},
    page::{After, Budget, Cursors, Item, given, json_bytes},
    text::{self, line_ends},
    walk::Walk,
};

/// A longer line is clipped to this many bytes around its first match.
const MAX_LINE_BYTES: usize = 300;

/// Finds the lines that hold a text, in a directory or in one file.
///
/// In a directory, it passes over what Git ignores, and a file that could not be read is treated as
/// if it had no match. A search of one file is refused whenever reading that file would be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// The directory or file.
    pub path: ProjectPath,
    /// What to find, within one line.
    pub query: String,
    /// Whether `query` is a regular expression, in [Rust's syntax](https://docs.rs/regex/#syntax).
    pub regex: bool,
    /// Whether letter case is ignored.
    pub ignore_case: bool,
    /// Which files to search, such as `*.rs`, `src/**/*.{ts,tsx}` or `!*.md`. A folder, as in
    /// `docs/` or `!tests`, stands for all that it holds. A glob with a slash may start at the
    /// project's root or at `path`.
    pub glob: Option<String>,
    /// The `next_cursor` of the same query's last answer.
    pub cursor: Option<String>,
    /// The bound on the answer; see [`DEFAULT_ANSWER_BYTES`].
    pub max_bytes: usize,
    /// After how long it stops and is refused. The default is 30 seconds.
    pub time_limit: Duration,
}

impl Search {
    /// Finds `query` under `path`, as literal text in the same letter case.
    pub fn new(path: ProjectPath, query: impl Into<String>) -> Self {
        Self {
            path,
            query: query.into(),
            regex: false,
            ignore_case: false,
            glob: None,
            cursor: None,
            max_bytes: DEFAULT_ANSWER_BYTES,
            time_limit: Duration::from_secs(30),
        }
    }
}

/// The answer to [`Search`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Matches {
    /// The matching lines, sorted by the bytes of their paths and then by line.
    pub matches: Vec<Match>,
    /// How many files in this page's range were not searched, since they are hard-linked or over
    /// [`MAX_FILE_BYTES`](crate::MAX_FILE_BYTES). No file's text has a bearing on it.
    pub skipped: u32,
    /// Present if there are more.
    pub next_cursor: Option<String>,
}

/// A line that matches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Match {
    /// Its file's path from the project's root.
    pub path: ProjectPath,
    /// Its number, counted from 1.
    pub line: u32,
    /// Its text. Over 300 bytes, it is clipped around the match, with `…` at each cut.
    pub text: String,
}

impl Query for Search {
    type Output = Matches;
    const ACTION: Action = Action::Search;

    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn answer(&self, Admitted(project): Admitted<'_>) -> Result<Matches, Refusal> {
        let deadline = Deadline::after(self.time_limit);
        let pattern = Pattern::new(&self.query, self.regex, self.ignore_case)?;
        let glob = given(&self.glob);
        let start = project.locate(&self.path)?;
        let options = (self.regex, self.ignore_case, glob);
        let cursors = Cursors::of((Self::ACTION, start.path(), &self.query, options));
        let searcher = &Searcher {
            project,
            pattern,
            screens_first: self.regex,
            filter: glob.map(|glob| Filter::new(glob, &start.folder.path)).transpose()?,
            after: cursors.resume(&self.cursor)?,
            budget: Budget::new(self.max_bytes),
            deadline,
            skipped: Mutex::default(),
        };
        let Searcher { after, budget, .. } = searcher;
        let (matches, next_cursor) = if let Some(file) = &start.file {
            budget.page(searcher.one_file(&start.folder, file)?, &cursors)
        } else {
            let walk =
                Walk { project, recursive: true, from: &after.path, budget: *budget, deadline };
            let found = walk.run(start, || {
                let mut buffer = Vec::new();
                move |folder: &Folder, child: &Child| searcher.visit(folder, child, &mut buffer)
            })?;
            budget.page(found, &cursors)
        };
        let page_end = next_cursor.as_ref().and(matches.last()).map(|last| &last.path);
        Ok(Matches { skipped: searcher.skipped_before(page_end), matches, next_cursor })
    }
}

struct Searcher<'a> {
    project: &'a Project,
    pattern: Pattern,
    /// A regular expression can be made slow on chosen text, so that a stopwatch would read a
    /// withheld file. It is therefore run only on screened text, though that costs more.
    screens_first: bool,
    filter: Option<Filter>,
    after: After,
    budget: Budget,
    deadline: Deadline,
    /// Workers run ahead, so some of these may lie beyond the page.
    skipped: Mutex<Vec<ProjectPath>>,
}

impl Searcher<'_> {
    fn admits(&self, path: &ProjectPath) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.admits(path))
    }

    fn one_file(&self, folder: &Folder, path: &ProjectPath) -> Result<Vec<Match>, Refusal> {
        let mut buffer = Vec::new();
        let text = text::decode(folder.read(path.name(), &mut buffer)?)?;
        self.project.rules.check_content(path, &text)?;
        self.deadline.check()?;
        if self.admits(path) { self.lines(path, &text) } else { Ok(Vec::new()) }
    }

    fn visit(
        &self,
        folder: &Folder,
        Child { path, is_folder }: &Child,
        buffer: &mut Vec<u8>,
    ) -> Result<Vec<Match>, Refusal> {
        if *is_folder || !self.admits(path) {
            return Ok(Vec::new());
        }
        let read = folder.read(path.name(), buffer);
        if matches!(read, Err(Refusal::HardLinked | Refusal::TooLarge)) {
            self.skipped.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        }
        let bytes = text::as_utf8(read?)?;
        // Screening a file only once it matches would let a stopwatch tell that a withheld file holds
        // the text. So a file that has been withheld once is screened whatever is searched for.
        let withheld = &self.project.withheld;
        let was_withheld = || withheld.read().map_or(true, |paths| paths.contains(path));
        if !self.screens_first && !was_withheld() && self.pattern.rules_out(&bytes) {
            return Ok(Vec::new());
        }
        let screened = text::clean(bytes)
            .and_then(|text| self.project.rules.check_content(path, &text).map(|()| text));
        let text = screened
            .inspect_err(|_| drop(withheld.write().map(|mut paths| paths.insert(path.clone()))))?;
        self.lines(path, &text)
    }

    fn skipped_before(&self, page_end: Option<&ProjectPath>) -> u32 {
        let skipped = self.skipped.lock().unwrap_or_else(PoisonError::into_inner);
        let in_page = skipped.iter().filter(|path| page_end.is_none_or(|end| *path < end));
        in_page.count().try_into().unwrap_or(u32::MAX)
    }

    /// A file's matches: all of them, or more than a page holds.
    fn lines(&self, path: &ProjectPath, text: &str) -> Result<Vec<Match>, Refusal> {
        let seen = if path.as_str() == self.after.path { self.after.line } else { 0 };
        let (mut matches, mut spent) = (Vec::new(), 0);
        // `offset` is where `line` starts.
        let (mut offset, mut line) = (0, 1);
        while offset < text.len()
            && spent <= self.budget.bytes()
            && let Some(found) = self.pattern.find(text, offset, self.deadline)?
        {
            let (before, rest) = text.as_bytes().split_at(found.start);
            let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', rest).map_or(text.len(), |end| found.start + end);
            if start == text.len() {
                break;
            }
            line += line_ends(&text[offset..start]);
            if line > seen {
                let text = clip(&text[start..end], found.start - start, found.len());
                let item = Match { path: path.clone(), line, text };
                spent += self.budget.cost(&item);
                matches.push(item);
            }
            (offset, line) = (end + 1, line + 1);
        }
        Ok(matches)
    }
}

fn clip(line: &str, match_start: usize, match_bytes: usize) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line.to_owned();
    }
    let lead = MAX_LINE_BYTES.saturating_sub(match_bytes) / 2;
    let start = match_start.saturating_sub(lead).min(line.len() - MAX_LINE_BYTES);
    let start = line.ceil_char_boundary(start);
    let end = line.floor_char_boundary(start + MAX_LINE_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}

impl Item for Match {
    fn path(&self) -> &ProjectPath {
        &self.path
    }

    fn line(&self) -> u32 {
        self.line
    }

    fn json_bytes(&self) -> usize {
        let frame = r#"{"path":"","line":1234567,"text":""},"#.len();
        frame + json_bytes(self.path.as_str()) + json_bytes(&self.text)
    }
}
