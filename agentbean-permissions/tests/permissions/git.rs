//! Git status and changes, beside what the real `git` says.
#![allow(clippy::unwrap_used)]

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use agentbean_permissions::*;
#[cfg(unix)]
use proptest::prelude::*;

use crate::rig::*;

/// Runs `git` with no configuration but the repository's. Arguments are split at spaces.
fn try_git(folder: &Path, arguments: &str) -> Result<String, String> {
    let output = Command::new("git")
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "core.quotePath=false",
        ])
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn git(folder: &Path, arguments: &str) -> String {
    try_git(folder, arguments).unwrap()
}

fn committed(files: &[(&str, &str)]) -> Rig {
    let rig = Rig::new(files);
    git(&rig.root, "init -b main");
    commit(&rig.root);
    rig
}

fn commit(folder: &Path) {
    git(folder, "add -A");
    git(folder, "commit --allow-empty -m change");
}

fn letter(state: Option<FileState>) -> char {
    match state {
        None => ' ',
        Some(FileState::Added) => 'A',
        Some(FileState::Modified) => 'M',
        Some(FileState::Deleted) => 'D',
        Some(FileState::TypeChanged) => 'T',
        Some(FileState::Untracked) => '?',
        Some(FileState::Conflicted) => 'U',
    }
}

/// The status in the lines of `git status --porcelain`, fetched in small pages.
fn status(engine: &Engine, name: &str) -> BTreeSet<String> {
    let ask = |cursor| engine.run(TRUSTED, GitStatus { cursor, max_bytes: 200, path: path(name) });
    let mut lines = BTreeSet::new();
    for entry in pages(ask, |page| &page.next_cursor).into_iter().flat_map(|page| page.entries) {
        let mut unstaged = entry.unstaged;
        if unstaged.take_if(|state| *state == FileState::Untracked).is_some() {
            assert!(lines.insert(format!("?? {}", entry.path)));
        }
        if entry.staged.or(unstaged).is_some() {
            assert!(lines.insert(format!(
                "{}{} {}",
                letter(entry.staged),
                letter(unstaged),
                entry.path
            )));
        }
    }
    lines
}

fn changes(engine: &Engine, name: &str) -> BTreeSet<String> {
    let ask = |cursor| engine.run(TRUSTED, GitChanges { cursor, max_bytes: 200, path: path(name) });
    let entries = pages(ask, |page| &page.next_cursor).into_iter().flat_map(|page| page.entries);
    entries.map(|entry| format!("{}\t{}", letter(Some(entry.state)), entry.path)).collect()
}

fn real_status(folder: &Path) -> BTreeSet<String> {
    let output = git(folder, "--no-optional-locks status --porcelain --no-renames -uall");
    output.lines().map(|line| line.trim_end_matches('/').to_owned()).collect()
}

#[cfg(unix)]
fn real_changes(folder: &Path) -> BTreeSet<String> {
    git(folder, "diff HEAD --name-status --no-renames").lines().map(str::to_owned).collect()
}

fn lines<const N: usize>(lines: [&str; N]) -> BTreeSet<String> {
    lines.map(str::to_owned).into()
}

fn refusal(folder: &Path) -> Option<&'static str> {
    coded(open(folder, Rules::default()).run(TRUSTED, GitStatus::new(path("")))).err()
}

fn branch(engine: &Engine) -> Option<String> {
    engine.run(TRUSTED, GitStatus::new(path(""))).unwrap().branch
}

#[cfg(unix)]
proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded() })]

    #[test]
    fn any_history_gives_what_git_gives(
        steps in prop::collection::vec((0..13, "(a|b|d/a|d/b|d/e/a|d-e|x\\.log|d/x\\.log|é)", "(one|two|three|)"), 1..24),
    ) {
        use std::os::unix::fs::PermissionsExt;
        let rig = committed(&[("a", "one"), ("b", "one"), ("d/a", "one"), ("d/x.log", "one"), ("d/e/a", "one")]);
        for (step, name, text) in steps {
            let file = rig.root.join(&name);
            // A step that cannot be taken, such as adding a missing file, changes nothing.
            let maybe = |command: &str| drop(try_git(&rig.root, &format!("{command} {name}")));
            match step {
                0..=2 => {
                    let _ = fs::remove_file(&file);
                    rig.write(&name, text);
                }
                3 => drop(fs::remove_file(file)),
                4 | 5 => maybe("add -f"),
                6 => maybe("add -N"),
                7 => maybe("rm --cached -f"),
                8 => maybe("mv -f a"),
                9 => drop(fs::set_permissions(file, fs::Permissions::from_mode(0o755))),
                10 => {
                    let _ = fs::remove_file(&file);
                    rig.link(&name, format!("to-{text}"));
                }
                11 => rig.write(if text.is_empty() { "d/.gitignore" } else { ".gitignore" }, "*.log\n/e/\n/b\n"),
                _ => drop(try_git(&rig.root, "commit -m change")),
            }
        }
        let ours = (status(&rig.engine, ""), changes(&rig.engine, ""));
        prop_assert_eq!(ours, (real_status(&rig.root), real_changes(&rig.root)));
    }
}

#[test]
fn files_folders_and_repositories_that_take_each_other_s_place() {
    let rig = committed(&[("was-file", "x"), ("was-folder/f", "x"), ("module/f", "x")]);
    git(&rig.root, "rm -r --cached module");
    git(&rig.root.join("module"), "init");
    commit(&rig.root.join("module"));
    commit(&rig.root);
    fs::remove_file(rig.root.join("was-file")).unwrap();
    fs::remove_dir_all(rig.root.join("was-folder")).unwrap();
    for name in ["was-file/f", "was-folder", "nested/f", "excluded"] {
        rig.write(name, "x");
    }
    rig.write(".git/info/exclude", "/excluded\n");
    git(&rig.root.join("nested"), "init");
    assert_eq!(status(&rig.engine, "").len(), 5);
    assert_eq!(status(&rig.engine, ""), real_status(&rig.root));
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let rig = Rig::new(&[]);
    let save = |name, text| {
        rig.write(name, text);
        let file = fs::File::options().write(true).open(rig.root.join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    };
    save("edited", "one");
    save("untouched", "one");
    git(&rig.root, "init");
    commit(&rig.root);
    save("edited", "two");
    assert_eq!(status(&rig.engine, ""), if cfg!(unix) { lines([" M edited"]) } else { lines([]) });
}

#[test]
fn line_endings_are_converted_as_configured() {
    let files = [(".gitattributes", "*.txt text\n"), ("a.txt", "1\r\n2\r\n"), ("kept", "1\r\n")];
    let rig = committed(&files);
    git(&rig.root, "config core.autocrlf true");
    rig.write("auto", "1\r\n");
    commit(&rig.root);
    files.iter().chain(&[("auto", "1\r\n")]).for_each(|(name, text)| rig.write(name, text));
    assert_eq!((status(&rig.engine, ""), real_status(&rig.root)), (lines([]), lines([])));
}

#[test]
fn a_conflict_and_a_detached_head() {
    let rig = committed(&[("f", "base\n")]);
    assert_eq!(branch(&rig.engine).unwrap(), "main");
    rig.write("f", "ours\n");
    commit(&rig.root);
    git(&rig.root, "checkout --detach HEAD~");
    rig.write("f", "theirs\n");
    commit(&rig.root);
    try_git(&rig.root, "merge main").unwrap_err();
    assert_eq!(
        (status(&rig.engine, ""), real_status(&rig.root)),
        (lines(["UU f"]), lines(["UU f"]))
    );
    assert_eq!((changes(&rig.engine, ""), branch(&rig.engine)), (lines(["U\tf"]), None));
}

#[test]
fn no_repository_and_an_unborn_one() {
    for format in ["sha1", "sha256"] {
        let rig = Rig::new(&[("a", "x"), ("b", "x")]);
        assert_eq!(refusal(&rig.root), Some("git.no_repository"));
        git(&rig.root, &format!("init -b first --object-format={format}"));
        assert_eq!(status(&rig.engine, ""), lines(["?? a", "?? b"]));
        git(&rig.root, "add a");
        assert_eq!(status(&rig.engine, ""), lines(["A  a", "?? b"]));
        assert_eq!(
            (changes(&rig.engine, ""), branch(&rig.engine).unwrap()),
            (lines(["A\ta"]), "first".into())
        );
    }
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    let rig = committed(&[("in/f", "x"), ("left-out/deep/f", "x")]);
    for index in ["--no-sparse-index", "--sparse-index"] {
        git(&rig.root, &format!("sparse-checkout set {index} in"));
        rig.write("in/f", "changed");
        assert_eq!(status(&rig.engine, ""), lines([" M in/f"]));
    }
}

#[test]
fn protected_names_are_absent_however_they_changed() {
    let tracked = [
        ".env",
        ".env.old",
        "gone/.ssh/config",
        "gone/f",
        "app/Cargo.toml",
        "app/target/x",
        "a.pem",
    ];
    let rig = committed(&tracked.map(|name| (name, name)));
    git(&rig.root, "mv .env.old settings");
    git(&rig.root, "rm -r gone app/target");
    git(&rig.root, "rm --cached a.pem");
    for name in [".env", "id_rsa", "node_modules/x"] {
        rig.write(name, "new");
    }
    assert_eq!(status(&rig.engine, ""), lines(["A  settings", "D  gone/f"]));
    assert_eq!(changes(&rig.engine, ""), lines(["A\tsettings", "D\tgone/f"]));
    assert_eq!(status(&rig.engine, "gone"), lines(["D  gone/f"]));
    assert_eq!(coded(rig.engine.run(TRUSTED, GitStatus::new(path(".env")))), Err("file.protected"));
}

#[test]
fn a_path_or_a_shared_subfolder_shows_nothing_beside_it() {
    let rig =
        committed(&[(".gitignore", "*.log\n"), ("a/f", "x"), ("a-x/f", "x"), ("moved", "text")]);
    git(&rig.root, "mv moved a/moved");
    for name in ["a/f", "a/new", "a/x.log", "a-x/f", "new"] {
        rig.write(name, "changed");
    }
    assert_eq!(status(&rig.engine, "a"), lines([" M a/f", "?? a/new", "A  a/moved"]));
    assert_eq!(changes(&rig.engine, "a/f"), lines(["M\ta/f"]));
    let subfolder = open(&rig.root.join("a"), Rules::default());
    assert_eq!(status(&subfolder, ""), lines([" M f", "?? new", "A  moved"]));

    rig.grant(directory("a"), Term::Minutes(1));
    assert!(rig.engine.run(ASKER, GitStatus::new(path("a"))).is_ok());
    assert_eq!(coded(rig.engine.run(ASKER, GitChanges::new(path("")))), Err("access.not_granted"));
}

#[test]
fn a_linked_work_tree_and_a_submodule_can_be_projects() {
    let rig = committed(&[("f", "x")]);
    git(&rig.root, "worktree add -b side ../linked");
    git(&rig.root, "-c protocol.file.allow=always submodule add -b main ./ module");
    for (name, expected) in [("../linked", "side"), ("module", "main")] {
        rig.write(&format!("{name}/f"), "changed");
        let engine = open(&rig.root.join(name), Rules::default());
        assert_eq!(
            (status(&engine, ""), branch(&engine).unwrap()),
            (lines([" M f"]), expected.into())
        );
    }
}

#[cfg(unix)]
#[test]
fn no_pointer_brings_in_another_folder_s_names() {
    let other = committed(&[("outside-name", "x")]);
    git(&other.root, "worktree add ../linked");
    let theirs = other.root.join(".git");
    let tricks: [&dyn Fn(&Rig); 7] = [
        &|rig| rig.write(".git", format!("gitdir: {}\n", theirs.display())),
        &|rig| rig.write(".git", format!("gitdir: {}/worktrees/linked\n", theirs.display())),
        &|rig| rig.link(".git", &theirs),
        &|rig| {
            git(&rig.root, "init -b main");
            git(&rig.root, &format!("config core.worktree {}", other.root.display()));
        },
        &|rig| {
            git(&rig.root, "init -b main");
            rig.write(".git/commondir", theirs.to_str().unwrap());
        },
        &|rig| {
            git(&rig.root, "init -b main");
            rig.link(".git/index", theirs.join("index"));
        },
        &|rig| {
            git(&rig.root, "init -b main");
            git(&rig.root, &format!("config gitoxide.core.indexFile {}/index", theirs.display()));
        },
    ];
    for (number, trick) in tricks.into_iter().enumerate() {
        let rig = Rig::new(&[]);
        trick(&rig);
        let answer = coded(rig.engine.run(TRUSTED, GitStatus::new(path("")))).map(|it| it.entries);
        assert!(answer == Err("git.no_repository") || answer == Ok(vec![]), "{number}: {answer:?}");
    }

    let rig = committed(&[("folder/f", "x")]);
    fs::remove_dir_all(rig.root.join("folder")).unwrap();
    rig.link("folder", &other.root);
    assert_eq!(status(&rig.engine, ""), lines([" D folder/f", "?? folder"]));
}

#[cfg(unix)]
#[test]
fn fifos_block_nothing() {
    let rig = committed(&[("d/f", "one"), ("pipe", "x")]);
    fs::remove_file(rig.root.join("pipe")).unwrap();
    rig.write("d/f", "two");
    for (key, name) in
        [("core.attributesFile", "pipe"), ("core.excludesFile", "pipe"), ("include.path", "pipe")]
    {
        git(&rig.root, &format!("config {key} {}", rig.root.join(name).display()));
    }
    fs::remove_file(rig.root.join(".git/info/exclude")).unwrap();
    for name in [
        "pipe",
        ".gitignore",
        "d/.gitignore",
        "d/.gitattributes",
        ".gitmodules",
        ".git/info/exclude",
    ] {
        rig.fifo(name);
    }
    assert_eq!(status(&rig.engine, ""), lines([" M d/f", " M pipe"]));

    fs::remove_file(rig.root.join(".git/index")).unwrap();
    rig.fifo(".git/index");
    assert_eq!(refusal(&rig.root), Some("git.no_repository"));
}

#[cfg(unix)]
#[test]
fn no_fifo_in_the_repository_blocks() {
    let rig = committed(&[("d/f", "x")]);
    git(&rig.root, "clone -q --shared . ../borrower");
    git(&rig.root, "update-index --split-index");
    git(&rig.root, "repack -ad");
    git(&rig.root, "multi-pack-index write");
    rig.write("d/g", "x");
    commit(&rig.root);
    git(&rig.root, "symbolic-ref refs/heads/alias refs/heads/main");
    git(&rig.root, "symbolic-ref HEAD refs/heads/alias");
    git(&rig.root, "config include.path included");
    for name in ["included", "objects/info/alternates", "packed-refs", "refs/replace/x", "shallow"]
    {
        rig.write(&format!(".git/{name}"), "");
    }
    rig.fifo("../pipe");
    let (aside, borrower) = (rig.root.join("../aside"), rig.root.join("../borrower"));
    assert_eq!((refusal(&rig.root), refusal(&borrower)), (None, None));

    let mut due = vec![rig.root.join(".git")];
    while let Some(entry) = due.pop() {
        due.extend(fs::read_dir(&entry).into_iter().flatten().map(|it| it.unwrap().path()));
        let name = entry.strip_prefix(&rig.root).unwrap().to_str().unwrap();
        let is_needed = entry.is_file()
            && ["heads/", "objects/", "sharedindex"].iter().any(|it| name.contains(it))
            && !["logs/", "info/packs"].iter().any(|it| name.contains(it));
        fs::rename(&entry, &aside).unwrap();
        for is_link in [false, true] {
            if is_link {
                rig.link(name, rig.root.join("../pipe"))
            } else {
                rig.fifo(name)
            }
            let (own, borrowed) = (refusal(&rig.root), refusal(&borrower));
            assert!(!is_needed || own == Some("git.failed"), "{name}");
            assert!(!is_needed || !name.contains("objects/") || borrowed == own, "{name}");
            fs::remove_file(&entry).unwrap();
        }
        fs::rename(&aside, &entry).unwrap();
    }
}

#[test]
fn a_packed_branch_is_found_and_another_ref_format_is_refused() {
    let rig = committed(&[("f", "x")]);
    git(&rig.root, "checkout -b topic/one");
    git(&rig.root, "pack-refs --all");
    assert_eq!(
        (status(&rig.engine, ""), branch(&rig.engine)),
        (lines([]), Some("topic/one".into()))
    );
    // The first is what a reftable repository holds.
    for head in ["refs/heads/.invalid", "refs/../../f", "HEAD"] {
        rig.write(".git/HEAD", format!("ref: {head}\n"));
        assert_eq!(refusal(&rig.root), Some("git.failed"), "{head}");
    }
}

#[test]
fn a_submodule_at_another_commit_is_modified() {
    let rig = committed(&[("f", "x")]);
    git(&rig.root, "-c protocol.file.allow=always submodule add ./ lib");
    commit(&rig.root);
    let module = rig.root.join("lib");
    let steps = [
        (&module, "pack-refs --all", lines([])),
        (&module, "commit --allow-empty -m on", lines([" M lib"])),
        (&rig.root, "add lib", lines(["M  lib"])),
        (&module, "checkout --detach HEAD~", lines(["MM lib"])),
        (&rig.root, "submodule deinit -f lib", lines(["M  lib"])),
    ];
    for (folder, command, expected) in steps {
        git(folder, command);
        assert_eq!([status(&rig.engine, ""), real_status(&rig.root)], [expected.clone(), expected]);
    }
}

#[test]
fn a_path_of_which_git_knows_nothing_is_not_called_clean() {
    let rig = committed(&[
        (".gitignore", "ignored/"),
        ("d/f", "x"),
        ("gone/.env", "x"),
        ("sparse/d/f", "x"),
    ]);
    git(&rig.root, "-c protocol.file.allow=always submodule add ./ lib");
    git(&rig.root, "sparse-checkout set --sparse-index --skip-checks d gone lib");
    git(&rig.root, "init nested");
    git(&rig.root, "init ignored/nested");
    fs::remove_dir_all(rig.root.join("gone")).unwrap();
    let refused = |name| {
        let status = coded(rig.engine.run(TRUSTED, GitStatus::new(path(name)))).err();
        assert_eq!(coded(rig.engine.run(TRUSTED, GitChanges::new(path(name)))).err(), status);
        status
    };
    for name in ["lib", "lib/d/f", "lib/typo/f", "nested", "ignored/nested"] {
        assert_eq!(refused(name), Some("git.nested_repository"), "{name}");
    }
    for name in ["typo", "d/typo", "d/f/x", "gone", "gone/.env", "sparse/typo"] {
        assert_eq!(refused(name), Some("path.not_found"), "{name}");
    }
    for name in ["d", "d/f", "ignored", "sparse", "sparse/d/f"] {
        assert_eq!(status(&rig.engine, name), lines([]), "{name}");
    }
    let above = open(rig.outside.path(), Rules::default());
    assert_eq!(
        coded(above.run(TRUSTED, GitStatus::new(path("proj")))),
        Err("git.nested_repository")
    );
}

#[test]
fn hard_linked_ignore_files_count() {
    let rig = committed(&[(".gitignore", "a")]);
    rig.write(".git/info/exclude", "b");
    for (name, ignored) in [(".gitignore", "a"), (".git/info/exclude", "b")] {
        fs::hard_link(rig.root.join(name), rig.outside.path().join(ignored)).unwrap();
        rig.write(ignored, "x");
    }
    assert_eq!(status(&rig.engine, ""), lines([]));
}

#[cfg(unix)]
#[test]
fn a_search_ignores_what_git_ignores() {
    let names = [
        "a", "b", "z", "1", "-", "]", "[", "!", "^", ":", "\\", "{a}", "{a,b}", "a-b", "a b", "é",
        "d/a", "d/b", "d/e/a", "ab/b",
    ];
    let rig = Rig::new(&names.map(|name| (name, "needle")));
    git(&rig.root, "init");
    let class =
        r"\[[!^]?(a|z|-|\]|\[|!|:|/|\\\]|\\\\|\\-|\[:digit:\]|\[:punct:\]|\[:no:\]){1,3}\]?";
    let line = format!(
        r"!?/?(\*{{2,3}}/)?(a|b|d/|e/|é|\*|\?|\{{a\}}|\{{a,b\}}|\\| |{class}|{class}){{1,2}}b?(/|/\*\*)?"
    );
    let patterns = prop::collection::vec(prop::string::string_regex(&line).unwrap(), 1..4);
    proptest!(ProptestConfig { cases: 200, ..crate::seeded() }, |(patterns in patterns)| {
        rig.write(".git/info/exclude", patterns.join("\n"));
        let listed = git(&rig.root, "ls-files -z --others --exclude-standard");
        let expected = listed.split_terminator('\0').map(|name| format!("{name}:1:needle"));
        prop_assert_eq!(rig.grep(find("needle")), Vec::from_iter(expected));
    });
}

#[test]
fn a_damaged_repository_is_a_refusal() {
    let rig = committed(&[("f", "x")]);
    let index = fs::read(rig.root.join(".git/index")).unwrap();
    for length in [0, 3, 19, 33, index.len() - 21] {
        rig.write(".git/index", &index[..length]);
        assert_eq!(refusal(&rig.root), Some("git.failed"), "{length}");
    }
}

#[cfg(unix)]
#[test]
fn nothing_that_a_repository_configures_runs() {
    use std::os::unix::fs::PermissionsExt;
    let attributes = "a filter=clean\nb filter=process\nc diff=text\n";
    let rig =
        committed(&[(".gitattributes", attributes), ("a", "one"), ("b", "one"), ("c", "one")]);
    let marks = rig.outside.path().join("marks");
    fs::create_dir(&marks).unwrap();
    let script = |file: &Path, mark: &str| {
        write(file, format!("#!/bin/sh\n: > '{}'\n", marks.join(mark).display()));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    };
    let keys =
        ["core.fsmonitor", "diff.text.textconv", "filter.clean.clean", "filter.process.process"];
    for key in keys {
        script(&rig.outside.path().join(key), key);
        git(&rig.root, &format!("config {key} {}", rig.outside.path().join(key).display()));
    }
    script(&rig.root.join(".git/hooks/post-index-change"), "hook");
    ["a", "b", "c"].iter().for_each(|name| rig.write(name, "two"));
    let ran = || -> BTreeSet<_> {
        fs::read_dir(&marks)
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect()
    };
    let index = fs::read(rig.root.join(".git/index")).unwrap();

    assert_eq!(status(&rig.engine, ""), lines([" M a", " M b", " M c"]));
    assert_eq!(changes(&rig.engine, "").len(), 3);
    assert_eq!(ran(), lines([]));
    assert_eq!(fs::read(rig.root.join(".git/index")).unwrap(), index);

    // The control: Git itself runs every one. It gives up on a filter that says nothing.
    for command in ["diff a", "diff b", "diff c", "config --unset filter.process.process", "add c"]
    {
        let _ = try_git(&rig.root, command);
    }
    assert_eq!(ran(), keys.into_iter().chain(["hook"]).map(str::to_owned).collect());
}
