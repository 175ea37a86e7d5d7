//! The hub's queries in the engine's terms, and the engine's answers in the hub's.

use agentbean_contracts::{limits::READ_BYTES, *};
use agentbean_permissions::{self as engine, Engine, FileState, Level, Refusal, RefusalKind};

/// The one agent that a shared folder's engine knows. The hub has decided who may read.
const HUB: &str = "hub";

/// Less than a hub waits for an answer.
const SEARCH_TIME: std::time::Duration = std::time::Duration::from_secs(15);

pub(super) fn trust_the_hub(engine: &Engine) {
    // Only a store or an audit sink can fail, and this engine has neither. It would refuse every read.
    let _ = engine.set_level(HUB, Level::TrustedRead);
}

pub(super) fn run(engine: &Engine, query: ProjectQuery) -> Result<ReadOutcome, ApiError> {
    match query {
        ProjectQuery::List(query) => list(engine, query).map(ReadOutcome::Entries),
        ProjectQuery::Read(query) => read(engine, query).map(ReadOutcome::Text),
        ProjectQuery::Search(query) => search(engine, query).map(ReadOutcome::Matches),
        ProjectQuery::GitStatus(query) => status(engine, query.place).map(ReadOutcome::GitStatus),
        ProjectQuery::GitDiff(query) => changes(engine, query.place).map(ReadOutcome::GitChanges),
    }
    .map_err(api_error)
}

fn list(
    engine: &Engine,
    ListFiles { place, recursive }: ListFiles,
) -> Result<Page<FileEntry>, Refusal> {
    let query = engine::ListFiles::new(place.path.parse()?);
    let listing =
        engine.run(HUB, engine::ListFiles { recursive, cursor: place.cursor, ..query })?;
    let items = listing.entries.into_iter().map(|entry| FileEntry {
        path: entry.path.into(),
        kind: match entry.kind {
            engine::EntryKind::File => EntryKind::File,
            engine::EntryKind::Directory => EntryKind::Directory,
        },
        size: entry.size,
    });
    Ok(Page { items: items.collect(), next_cursor: listing.next_cursor })
}

fn read(engine: &Engine, query: ReadFile) -> Result<FileText, Refusal> {
    let ReadFile { place, start_line, line_count, max_bytes } = query;
    let max_bytes =
        max_bytes.map_or(engine::DEFAULT_ANSWER_BYTES, |bytes| bytes.min(READ_BYTES) as usize);
    let (path, cursor) = (place.path.parse()?, place.cursor);
    let file =
        engine.run(HUB, engine::ReadFile { path, start_line, line_count, cursor, max_bytes })?;
    Ok(FileText {
        path: file.path.into(),
        content: file.text,
        start_line: file.start_line.into(),
        end_line: file.end_line.into(),
        total_lines: file.total_lines.into(),
        next_cursor: file.next_cursor,
    })
}

fn search(engine: &Engine, query: SearchProject) -> Result<SearchResults, Refusal> {
    let SearchProject { place, query, regex, ignore_case, glob } = query;
    let query = engine::Search::new(place.path.parse()?, query);
    let found = engine.run(
        HUB,
        engine::Search {
            regex,
            ignore_case,
            glob,
            cursor: place.cursor,
            time_limit: SEARCH_TIME,
            ..query
        },
    )?;
    let items = found.matches.into_iter().map(|found| LineMatch {
        path: found.path.into(),
        line: found.line.into(),
        text: found.text,
    });
    Ok(SearchResults {
        items: items.collect(),
        skipped: found.skipped,
        next_cursor: found.next_cursor,
    })
}

fn status(engine: &Engine, place: ProjectPlace) -> Result<GitStatus, Refusal> {
    let query = engine::GitStatus::new(place.path.parse()?);
    let status = engine.run(HUB, engine::GitStatus { cursor: place.cursor, ..query })?;
    let items = status.entries.into_iter().map(|entry| GitEntry {
        path: entry.path.into(),
        staged: entry.staged.map(git_state),
        unstaged: entry.unstaged.map(git_state),
    });
    Ok(GitStatus { branch: status.branch, items: items.collect(), next_cursor: status.next_cursor })
}

fn changes(engine: &Engine, place: ProjectPlace) -> Result<Page<GitChange>, Refusal> {
    let query = engine::GitChanges::new(place.path.parse()?);
    let changes = engine.run(HUB, engine::GitChanges { cursor: place.cursor, ..query })?;
    let items = (changes.entries.into_iter())
        .map(|change| GitChange { path: change.path.into(), state: git_state(change.state) });
    Ok(Page { items: items.collect(), next_cursor: changes.next_cursor })
}

pub(crate) fn git_state(state: FileState) -> GitState {
    match state {
        FileState::Added => GitState::Added,
        FileState::Modified | FileState::TypeChanged => GitState::Modified,
        FileState::Deleted => GitState::Deleted,
        FileState::Untracked => GitState::Untracked,
        FileState::Conflicted => GitState::Conflicted,
    }
}

fn api_error(refusal: Refusal) -> ApiError {
    let code = match refusal.kind() {
        RefusalKind::Invalid => ErrorCode::InvalidInput,
        RefusalKind::Forbidden => ErrorCode::Forbidden,
        RefusalKind::NotFound => ErrorCode::NotFound,
        RefusalKind::TooLarge => ErrorCode::TooLarge,
        RefusalKind::Unavailable => ErrorCode::Unavailable,
    };
    ApiError::new(code, refusal.to_string()).because(refusal.code())
}
