//! A throwaway project, and short ways to ask things of it.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use agentbean_permissions::*;
use tempfile::TempDir;

/// At `TrustedRead`.
pub const TRUSTED: &str = "trusted";
/// At `AskBeforeRead`.
pub const ASKER: &str = "asker";

pub struct Rig {
    pub engine: Engine,
    pub clock: TestClock,
    /// The project's folder, `proj` in `outside`.
    pub root: PathBuf,
    pub outside: TempDir,
}

#[derive(Clone, Default)]
pub struct TestClock(Arc<AtomicU64>);

impl TestClock {
    pub fn set(&self, seconds: u64) {
        self.0.store(seconds, Ordering::SeqCst);
    }
}

impl Clock for TestClock {
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.0.load(Ordering::SeqCst))
    }
}

impl Rig {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_rules(files, |_| Rules::default())
    }

    pub fn with_rules(files: &[(&str, &str)], rules: impl FnOnce(&Path) -> Rules) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let root = outside.path().join("proj");
        fs::create_dir(&root).unwrap();
        for (name, text) in files {
            write(&root.join(name), text);
        }
        let clock = TestClock::default();
        let engine = open(&root, rules(&root)).with_clock(clock.clone());
        Self { engine, clock, root, outside }
    }

    pub fn map(self, change: impl FnOnce(Engine) -> Engine) -> Self {
        Self { engine: change(self.engine), ..self }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write(&self.root.join(name), bytes);
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.root.join(name)).unwrap();
    }

    #[cfg(unix)]
    pub fn fifo(&self, name: &str) {
        let made = std::process::Command::new("mkfifo").arg(self.root.join(name)).status();
        assert!(made.unwrap().success());
    }

    pub fn grant(&self, scope: Scope, term: Term) -> Grant {
        let request = self.engine.request(ASKER, scope, "to help").unwrap();
        self.engine.approve(request.id, term).unwrap()
    }

    pub fn read(&self, name: &str) -> Result<String, &'static str> {
        self.read_as(TRUSTED, name)
    }

    pub fn read_as(&self, agent: &str, name: &str) -> Result<String, &'static str> {
        let read = name.parse().and_then(|path| self.engine.run(agent, ReadFile::new(path)));
        coded(read).map(|file| file.text)
    }

    /// Every path of a recursive listing.
    pub fn tree(&self, name: &str) -> Vec<String> {
        self.list_pages(ListFiles { recursive: true, ..ListFiles::new(path(name)) })
            .into_iter()
            .flat_map(|page| page.entries)
            .map(|entry| entry.path.into())
            .collect()
    }

    /// Every match, as `path:line:text`.
    pub fn grep(&self, query: Search) -> Vec<String> {
        let matches = self.search_pages(query).into_iter().flat_map(|page| page.matches);
        matches.map(|it| format!("{}:{}:{}", it.path, it.line, it.text)).collect()
    }

    pub fn list_pages(&self, query: ListFiles) -> Vec<Listing> {
        let ask = |cursor| self.engine.run(TRUSTED, ListFiles { cursor, ..query.clone() });
        pages(ask, |page| &page.next_cursor)
    }

    pub fn read_pages(&self, query: ReadFile) -> Vec<FileText> {
        let ask = |cursor| self.engine.run(TRUSTED, ReadFile { cursor, ..query.clone() });
        pages(ask, |page| &page.next_cursor)
    }

    pub fn search_pages(&self, query: Search) -> Vec<Matches> {
        let ask = |cursor| self.engine.run(TRUSTED, Search { cursor, ..query.clone() });
        pages(ask, |page| &page.next_cursor)
    }
}

pub fn open(folder: &Path, rules: Rules) -> Engine {
    let engine = Engine::new(Project::open(folder, rules).unwrap());
    engine.set_level(TRUSTED, Level::TrustedRead).unwrap();
    engine.set_level(ASKER, Level::AskBeforeRead).unwrap();
    engine
}

pub fn pages<P>(
    ask: impl Fn(Option<String>) -> Result<P, Refusal>,
    cursor: impl Fn(&P) -> &Option<String>,
) -> Vec<P> {
    let next = |page: &P| cursor(page).clone().map(|cursor| ask(Some(cursor)).unwrap());
    std::iter::successors(Some(ask(None).unwrap()), next).collect()
}

pub fn write(file: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

pub fn path(text: &str) -> ProjectPath {
    text.parse().unwrap()
}

pub fn file(text: &str) -> Scope {
    Scope::File(path(text))
}

pub fn directory(text: &str) -> Scope {
    Scope::Directory(path(text))
}

pub fn find(query: &str) -> Search {
    Search::new(ProjectPath::root(), query)
}

pub fn coded<T>(result: Result<T, Refusal>) -> Result<T, &'static str> {
    result.map_err(|refusal| refusal.code())
}

/// A made-up private key, assembled here so that this file is not itself withheld.
pub fn made_up_key() -> String {
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Vk3tXq9Zr2Lm\n".repeat(8);
    format!("-----BEGIN {0}-----\n{body}-----END {0}-----\n", "PRIVATE KEY")
}

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    std::iter::once(0xFEFF).chain(text.encode_utf16()).flat_map(bytes).collect()
}

/// One text as people's editors save it.
pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let encodings = |text: String| {
        let marked = format!("\u{feff}{text}").into_bytes();
        [marked, utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into_bytes()]
    };
    ["\n", "\r\n", "\r"].into_iter().flat_map(|end| encodings(text.replace('\n', end))).collect()
}
