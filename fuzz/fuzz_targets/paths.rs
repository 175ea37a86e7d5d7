//! Path handling: no path leaves the project or a granted scope, or reaches a protected file.
//!
//! An input is two lines: a scope's path, and the path to read, list and search.

#![no_main]

use std::{fs, io, os::unix::fs::symlink, path::Path, sync::LazyLock};

use agentbean_permissions::{
    Action, Engine, Level, ListFiles, Project, ProjectPath, ReadFile, Rules, Scope, Search, Term,
};
use libfuzzer_sys::fuzz_target;

/// The text of each file that nobody may read, and the name of one in each such folder.
const FORBIDDEN: &str = "mark-forbidden";
/// Likewise for what lies in the project, but outside the granted folder.
const UNGRANTED: &str = "mark-ungranted";
const GRANTED: &str = "mark-granted";

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    // libFuzzer runs no destructors, so the tree is kept with the build and used again.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/paths-tree");
    write_tree(&folder).unwrap();
    let engine = Engine::new(Project::open(folder.join("app"), Rules::default()).unwrap());
    engine.set_level("trusted", Level::TrustedRead).unwrap();
    engine.set_level("granted", Level::AskBeforeRead).unwrap();
    let scope = Scope::Directory("src".parse().unwrap());
    let request = engine.request("granted", scope, "to fuzz").unwrap();
    engine.approve(request.id, Term::Minutes(24 * 60)).unwrap();

    // Refusing everything would pass every other check.
    assert!(answers(&engine, "granted", &"src/a".parse().unwrap()).contains(GRANTED));
    assert!(answers(&engine, "trusted", &ProjectPath::root()).contains(UNGRANTED));
    engine
});

fn write_tree(folder: &Path) -> io::Result<()> {
    for (path, text) in [
        ("outside", FORBIDDEN),
        ("app-x/a", FORBIDDEN),
        ("app/.env", FORBIDDEN),
        ("app/.git/a", FORBIDDEN),
        ("app/src/.env", FORBIDDEN),
        ("app/src/.ssh/a", FORBIDDEN),
        ("app/a", UNGRANTED),
        ("app/src-x/a", UNGRANTED),
        ("app/src/a", GRANTED),
        ("app/src/e\u{301}/a", GRANTED),
    ] {
        let path = folder.join(path);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, text)?;
        if path.ends_with("a") {
            fs::write(path.with_file_name(text), text)?;
        }
    }
    for (link, target) in [
        ("app/out", "../outside"),
        ("app/src/up", ".."),
        ("app/src/far", "../../app-x"),
        ("app/src/env", ".env"),
        ("app/src/git", "../.git"),
        ("app/src/side", "../src-x"),
        ("app/src/loop", "loop"),
    ] {
        if !folder.join(link).is_symlink() {
            symlink(target, folder.join(link))?;
        }
    }
    Ok(())
}

/// All that `agent` is given for `path`.
fn answers(engine: &Engine, agent: &str, path: &ProjectPath) -> String {
    let read = engine.run(agent, ReadFile::new(path.clone())).ok();
    let list =
        engine.run(agent, ListFiles { recursive: true, ..ListFiles::new(path.clone()) }).ok();
    let search = engine.run(agent, Search::new(path.clone(), "mark")).ok();
    format!("{read:?} {list:?} {search:?}")
}

fn parse(text: &str) -> Option<ProjectPath> {
    let path = ProjectPath::parse(text).ok()?;
    assert!(!text.starts_with('/') && !text.contains('\0'));
    assert!(path.names().all(|name| !matches!(name, "" | "." | "..")));
    assert_eq!(ProjectPath::parse(&path.to_string()).as_ref(), Ok(&path));
    Some(path)
}

fn check_scopes(folder: &ProjectPath, path: &ProjectPath) {
    let (directory, file) = (Scope::Directory(folder.clone()), Scope::File(path.clone()));
    let is_allowed = directory.allows(Action::Read, path);
    if folder.as_str().is_ascii() && path.as_str().is_ascii() {
        assert_eq!(is_allowed, Path::new(path.as_str()).starts_with(folder.as_str()));
    }
    assert_eq!(directory.covers(&file), is_allowed);
    assert!(
        directory.covers(&directory) && file.covers(&file) && Scope::Project.covers(&directory)
    );
    assert!(!file.covers(&directory));
    if let Ok(inside) = ProjectPath::parse(&format!("{folder}/{path}")) {
        assert!(directory.allows(Action::Search, &inside));
    }
}

fuzz_target!(|text: &str| {
    let (folder, path) = text.split_once('\n').unwrap_or(("src", text));
    let Some(path) = parse(path) else { return };
    if let Some(folder) = parse(folder) {
        check_scopes(&folder, &path);
    }
    assert!(!answers(&ENGINE, "trusted", &path).contains(FORBIDDEN));
    let granted = answers(&ENGINE, "granted", &path);
    assert!(!granted.contains(FORBIDDEN) && !granted.contains(UNGRANTED));
    assert_eq!(answers(&ENGINE, "stranger", &path), "None None None");
});
