//! What searches and recursive listings pass over. The `git` tests hold the comparisons with Git.

use std::{fs, path::Path};

use agentbean_permissions::*;

use crate::rig::*;

/// The files in which a search of a shared folder finds `needle`.
#[allow(clippy::unwrap_used)]
fn found(shared: &Path, name: &str) -> Vec<String> {
    let answer = open(shared, Rules::default()).run(TRUSTED, Search::new(path(name), "needle"));
    answer.unwrap().matches.into_iter().map(|it| it.path.into()).collect()
}

fn with_needles(names: &[&str]) -> Rig {
    Rig::new(&Vec::from_iter(names.iter().map(|name| (*name, "needle"))))
}

#[test]
fn the_repository_above_a_shared_folder_counts() {
    let names = ["a.c", "a.log", "keep.log", "d/gen.c", "gen.c", "local", "scratch/s"];
    let rig = Rig::new(&[
        (".gitignore", "# needle\n*.log\n/app/src/gen.c\n"),
        ("app/.gitignore", "src/local"),
    ]);
    names.iter().for_each(|name| rig.write(&format!("app/src/{name}"), "needle"));
    let shared = rig.root.join("app/src");
    assert_eq!(found(&shared, "").len(), names.len());

    rig.write(".git/info/exclude", "scratch/\n");
    rig.write("app/src/.gitignore", "!/keep.log\n");
    write(&rig.outside.path().join(".gitignore"), "*.c\n");
    assert_eq!(found(&shared, ""), ["a.c", "d/gen.c", "keep.log"]);
    assert_eq!(found(&shared, "d"), ["d/gen.c"]);
    assert_eq!(found(&rig.root, "app").len(), 3);
}

#[test]
fn a_shared_folder_that_is_ignored_is_searched() {
    let rig = with_needles(&[".git/HEAD", "data/set/a", "data/set/b"]);
    rig.write("data/set/.gitignore", "b");
    for pattern in ["*", "data/", "set", "/data/*", "data/**", "/data/set/*"] {
        rig.write(".gitignore", pattern);
        assert_eq!(found(&rig.root.join("data/set"), ""), ["a"], "{pattern}");
    }
}

#[test]
fn a_nested_repository_has_its_own_rules() {
    let rig = with_needles(&["a.log", "b", "inner/a.log", "inner/d/b"]);
    rig.write(".gitignore", "*.log");
    rig.write("inner/.git/info/exclude", "/d/b");
    assert_eq!(found(&rig.root, ""), ["b", "inner/a.log"]);
    assert_eq!(found(&rig.root, "inner/d"), [""; 0]);
}

#[test]
fn a_linked_work_tree_takes_its_repository_s_excludes() {
    let rig = with_needles(&["linked/a", "linked/b"]);
    rig.write("linked/.git", "gitdir: ../main/.git/worktrees/linked\n");
    rig.write("main/.git/worktrees/linked/commondir", "../..\n");
    rig.write("main/.git/info/exclude", "b");
    assert_eq!(found(&rig.root.join("linked"), ""), ["a"]);
}

#[cfg(unix)]
#[test]
fn fifos_above_a_shared_folder_block_nothing() {
    for name in [".gitignore", ".git", ".git/commondir", ".git/info", ".git/info/exclude"] {
        let rig = with_needles(&["src/a"]);
        fs::create_dir_all(rig.root.join(name).parent().unwrap()).unwrap();
        rig.fifo(name);
        let _ = fs::create_dir(rig.root.join(".git"));
        assert_eq!(found(&rig.root.join("src"), ""), ["a"], "{name}");
    }
}

#[test]
fn a_hard_linked_ignore_file_counts() {
    let rig = with_needles(&["a", "b"]);
    rig.write(".gitignore", "b");
    fs::hard_link(rig.root.join(".gitignore"), rig.outside.path().join("copy")).unwrap();
    assert_eq!(found(&rig.root, ""), ["a"]);
}

#[test]
fn patterns_mean_what_they_mean_to_git() {
    let rig = with_needles(&["{x}.c", "x.c", "1.c", "d].c", "Icon", "a/b", "a-b", "z.["]);
    rig.write(".gitignore", "{x}.c\n[[:digit:]].c\nIcon\r\r\na[!x]b\n*.[\n");
    assert_eq!(found(&rig.root, ""), ["Icon", "a/b", "d].c", "x.c", "z.["]);
}

#[test]
fn a_long_ignore_file_counts_to_its_end() {
    let rig = with_needles(&["a.log", "b.log", "gen/x/m2999_a.o"]);
    let many: String = (0..3000).map(|n| format!("gen/**/m{n}_*[ab].o\n")).collect();
    rig.write(".gitignore", format!("*.log\n{many}!b.log\n"));
    assert_eq!(found(&rig.root, ""), ["b.log"]);
}
