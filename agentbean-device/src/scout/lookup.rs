//! One query of the engine, as the scout makes it.

use agentbean_contracts::ToolKind;
use agentbean_permissions::{
    Engine, Entry, GitChanges, GitStatus, ListFiles, MAX_ANSWER_BYTES, ProjectPath, ReadFile,
    Refusal, Scope, Search,
};

use super::{answers, markdown::span};

/// Pages are for a person to read in a conversation, so they are shorter than the engine's own.
const LIST_BYTES: usize = 6 * 1024;
const TEXT_BYTES: usize = 12 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Lookup {
    Read(ReadFile),
    List(ListFiles),
    /// The entries at any depth that have this name, or with a `/` this path. `*` stands for anything.
    Named(ListFiles, String),
    /// With what it looks for, as Markdown.
    Search(Search, String),
    Status(GitStatus),
    Changes(GitChanges),
}

/// One page of what a lookup found.
pub(super) struct Found {
    pub(super) markdown: String,
    /// Whether it is a search that matched nothing.
    pub(super) is_miss: bool,
    pub(super) next: Option<Lookup>,
}

impl Lookup {
    pub(super) fn read(
        path: ProjectPath,
        start_line: Option<u32>,
        line_count: Option<u32>,
    ) -> Self {
        Self::Read(ReadFile {
            start_line,
            line_count,
            max_bytes: TEXT_BYTES,
            ..ReadFile::new(path)
        })
    }

    pub(super) fn list(path: ProjectPath) -> Self {
        Self::List(ListFiles { max_bytes: LIST_BYTES, ..ListFiles::new(path) })
    }

    pub(super) fn named(folder: ProjectPath, name: &str) -> Self {
        let all = ListFiles::new(folder);
        Self::Named(
            ListFiles { recursive: true, max_bytes: MAX_ANSWER_BYTES, ..all },
            name.to_owned(),
        )
    }

    pub(super) fn search(search: Search, sought: String) -> Self {
        Self::Search(Search { max_bytes: LIST_BYTES, ..search }, sought)
    }

    pub(super) fn status() -> Self {
        Self::Status(GitStatus { max_bytes: LIST_BYTES, ..GitStatus::new(ProjectPath::root()) })
    }

    pub(super) fn changes() -> Self {
        Self::Changes(GitChanges { max_bytes: LIST_BYTES, ..GitChanges::new(ProjectPath::root()) })
    }

    pub(super) fn path(&self) -> &ProjectPath {
        match self {
            Self::Read(ReadFile { path, .. })
            | Self::List(ListFiles { path, .. })
            | Self::Named(ListFiles { path, .. }, _)
            | Self::Search(Search { path, .. }, _)
            | Self::Status(GitStatus { path, .. })
            | Self::Changes(GitChanges { path, .. }) => path,
        }
    }

    /// The least access that it needs.
    pub(super) fn scope(&self) -> Scope {
        match (self, self.path()) {
            (_, path) if path.is_root() => Scope::Project,
            (Self::Read(_), path) => Scope::File(path.clone()),
            (_, path) => Scope::Directory(path.clone()),
        }
    }

    pub(super) fn kind(&self) -> ToolKind {
        if matches!(self, Self::Search(..)) { ToolKind::Search } else { ToolKind::Read }
    }

    /// What it does, in one line.
    pub(super) fn title(&self) -> String {
        let place = self.place();
        match self {
            Self::Read(_) => format!("Read {place}"),
            Self::List(_) => format!("List {place}"),
            Self::Named(_, name) => format!("List the files named {}", self.pattern(name)),
            Self::Search(_, sought) => format!("Search {place} for {sought}"),
            Self::Status(_) => "Read the Git status".to_owned(),
            Self::Changes(_) => "List the changes in Git".to_owned(),
        }
    }

    /// Runs it as `agent`, and blocks until it is done.
    pub(super) fn run(&self, engine: &Engine, agent: &str) -> Result<Found, Refusal> {
        let mut is_miss = false;
        let (markdown, cursor) = match self.clone() {
            Self::Read(query) => {
                engine.run(agent, query).map(|file| (answers::text(&file), file.next_cursor))?
            }
            Self::List(query) => {
                let listing = engine.run(agent, query)?;
                (answers::listing(&self.place(), &listing), listing.next_cursor)
            }
            Self::Named(query, name) => {
                let mut listing = engine.run(agent, query)?;
                listing.entries.retain(|Entry { path, .. }| {
                    is_named(if name.contains('/') { path.as_str() } else { path.name() }, &name)
                });
                is_miss = listing.entries.is_empty() && listing.next_cursor.is_none();
                (answers::named(&self.pattern(&name), &listing), listing.next_cursor)
            }
            Self::Search(query, sought) => {
                let found = engine.run(agent, query)?;
                is_miss = found.matches.is_empty();
                (answers::matches(&self.place(), &sought, &found), found.next_cursor)
            }
            Self::Status(query) => engine
                .run(agent, query)
                .map(|status| (answers::status(&status), status.next_cursor))?,
            Self::Changes(query) => engine
                .run(agent, query)
                .map(|changes| (answers::changes(&changes), changes.next_cursor))?,
        };
        Ok(Found { markdown, is_miss, next: cursor.map(|cursor| self.at(cursor)) })
    }

    /// Where it looks, as Markdown.
    pub(super) fn place(&self) -> String {
        if self.path().is_root() { "the project".to_owned() } else { span(self.path().as_str()) }
    }

    /// The name that it looks for and where, as Markdown.
    fn pattern(&self, name: &str) -> String {
        if self.path().is_root() {
            span(name)
        } else {
            format!("{} in {}", span(name), self.place())
        }
    }

    fn at(&self, position: String) -> Self {
        let mut next = self.clone();
        let (Self::Read(ReadFile { cursor, .. })
        | Self::List(ListFiles { cursor, .. })
        | Self::Named(ListFiles { cursor, .. }, _)
        | Self::Search(Search { cursor, .. }, _)
        | Self::Status(GitStatus { cursor, .. })
        | Self::Changes(GitChanges { cursor, .. })) = &mut next;
        *cursor = Some(position);
        next
    }
}

/// Whether a name fits a pattern, in any letter case.
fn is_named(name: &str, pattern: &str) -> bool {
    let (name, pattern) = (name.to_lowercase(), pattern.to_lowercase());
    let mut parts = pattern.split('*');
    let rest = parts.next().and_then(|start| name.strip_prefix(start));
    let Some(end) = parts.next_back() else { return name == pattern };
    let rest =
        rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(end))
}
