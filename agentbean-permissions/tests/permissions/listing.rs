//! Listing directories, and reading back what is listed.

use std::collections::BTreeSet;

use agentbean_permissions::*;
use proptest::prelude::*;

use crate::rig::*;

const COMPOSED: &str = "\u{30c7}\u{30fc}\u{30bf}";
const DECOMPOSED: &str = "\u{30c6}\u{3099}\u{30fc}\u{30bf}";

#[test]
fn a_listing_is_sorted_and_has_no_protected_name() {
    let protected = [".env", ".git/HEAD", "node_modules/x", "app/target/x", "ID_RSA"];
    let rig = Rig::new(&[("b", "12"), ("app/Cargo.toml", ""), ("src/target/x", "")]);
    protected.iter().for_each(|name| rig.write(name, ""));

    let listing = rig.engine.run(TRUSTED, ListFiles::new(path(""))).unwrap();
    let folder = |name| Entry { path: path(name), kind: EntryKind::Directory, size: None };
    let b = Entry { path: path("b"), kind: EntryKind::File, size: Some(2) };
    assert_eq!(
        listing,
        Listing { entries: vec![folder("app"), b, folder("src")], next_cursor: None }
    );
    assert_eq!(rig.tree(""), ["app", "app/Cargo.toml", "b", "src", "src/target", "src/target/x"]);
    for name in protected {
        assert_eq!(rig.read(name), Err("file.protected"), "{name}");
    }
}

#[test]
fn a_recursive_listing_honours_gitignore_files_above_and_below() {
    let names = ["a/x.log", "a/keep.log", "a/b/y.log", "a/top", "a/b/top", "a/cache/z", "cache"];
    let rig = Rig::new(&names.map(|name| (name, "")));
    for bytes in saved_forms("*.log\n[bad\ncache/\n") {
        rig.write(".gitignore", bytes);
        rig.write("a/.gitignore", b"# caf\xe9\n!keep.log\n/top\n");
        assert_eq!(rig.tree("a"), ["a/.gitignore", "a/b", "a/b/top", "a/keep.log"]);
    }
    assert!(rig.tree("").contains(&"cache".to_owned()));
    // What is asked for by name is there.
    assert_eq!(rig.tree("a/cache"), ["a/cache/z"]);
    assert_eq!(rig.list_pages(ListFiles::new(path("a")))[0].entries.len(), 6);
}

/// The fault "flooded context".
#[test]
fn fifty_thousand_ignored_files_flood_nothing() {
    let rig = Rig::new(&[(".gitignore", "junk/\n"), ("main.c", "needle"), ("junk/0", "needle")]);
    for n in 1..50_000 {
        std::fs::File::create(rig.root.join(format!("junk/{n}"))).unwrap();
    }
    assert_eq!(rig.tree(""), [".gitignore", "main.c"]);
    assert_eq!(rig.grep(find("needle")), ["main.c:1:needle"]);

    let page = rig.engine.run(TRUSTED, ListFiles::new(path("junk"))).unwrap();
    assert!(page.next_cursor.is_some() && (100..1000).contains(&page.entries.len()));
}

/// The fault "name forms".
#[test]
fn a_grant_and_a_path_fit_either_unicode_form() {
    let screenshot = "Screenshot 9.41.00\u{202f}AM.txt";
    for (on_disk, typed) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)] {
        let name = format!("{on_disk}/{screenshot}");
        let rig = Rig::new(&[(&name, "text")]);
        rig.grant(directory(typed), Term::Minutes(1));
        assert_eq!(rig.tree(typed), [&*name]);
        for folder in [on_disk, typed] {
            assert_eq!(rig.read_as(ASKER, &format!("{folder}/{screenshot}")).unwrap(), "text");
        }
        assert_eq!(rig.grep(Search { glob: Some(format!("{typed}/*")), ..find("text") }).len(), 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn where_both_forms_exist_the_exact_one_wins() {
    let rig = Rig::new(&[(COMPOSED, "composed"), (DECOMPOSED, "decomposed")]);
    assert_eq!(rig.read(COMPOSED).unwrap(), "composed");
    assert_eq!(rig.read(DECOMPOSED).unwrap(), "decomposed");
}

#[cfg(unix)]
#[test]
fn names_that_windows_forbids_read_back() {
    let names =
        ["aux.c", "NUL", "a:b", "C:/x", "..\\up", "dot.", "space ", "GIT~1", "a\nb", "*", "..."];
    let rig = Rig::new(&names.map(|name| (name, name)));
    let listed = rig.tree("");
    for name in names {
        assert!(listed.iter().any(|it| it == name), "{name}");
        assert_eq!(rig.read(name).unwrap(), name);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_no_path_can_name_is_not_listed() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let deepest = vec!["d"; ProjectPath::MAX_DEPTH].join("/");
    let rig = Rig::new(&[(&format!("{deepest}/f"), "needle")]);
    write(&rig.root.join(OsStr::from_bytes(b"caf\xe9")), "needle");
    let listed = rig.tree("");
    assert_eq!((listed.len(), listed.last()), (ProjectPath::MAX_DEPTH, Some(&deepest)));
    assert_eq!(rig.grep(find("needle")), [""; 0]);
}

#[test]
fn a_cursor_from_a_wider_listing_is_refused() {
    let rig = Rig::new(&[("a/f", ""), ("b/f", ""), ("c/f", "")]);
    rig.grant(directory("a"), Term::Minutes(1));
    let query = |name| ListFiles { recursive: true, max_bytes: 0, ..ListFiles::new(path(name)) };
    let cursor = rig.engine.run(TRUSTED, query("")).unwrap().next_cursor;
    assert_eq!(
        coded(rig.engine.run(ASKER, ListFiles { cursor, ..query("a") })),
        Err("cursor.invalid")
    );
}

#[test]
fn a_cursor_survives_the_removal_of_its_entry() {
    let rig = Rig::new(&[("a", ""), ("b", "")]);
    let query = ListFiles { max_bytes: 0, ..ListFiles::new(path("")) };
    let cursor = rig.engine.run(TRUSTED, query.clone()).unwrap().next_cursor;
    std::fs::remove_file(rig.root.join("a")).unwrap();
    assert_eq!(
        rig.engine.run(TRUSTED, ListFiles { cursor, ..query }).unwrap().entries[0].path,
        "b"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    /// The names put `-`, `.` and `0` around `/`, where orders by name and by path part.
    #[test]
    fn pages_of_any_size_join_into_the_sorted_tree(
        files in prop::collection::btree_set("((a|a-b|a0)/){0,3}(a\\.c|a0\\.c|[b-z]{1,2}\\.c)", 0..90),
        max_bytes in 0..900_usize,
    ) {
        let rig = Rig::new(&files.iter().map(|name| (&**name, "x\nx\n")).collect::<Vec<_>>());
        let folders = files.iter().flat_map(|name| name.match_indices('/').map(|(end, _)| &name[..end]));
        let expected: BTreeSet<_> = folders.chain(files.iter().map(String::as_str)).collect();

        let pages = rig.list_pages(ListFiles { recursive: true, max_bytes, ..ListFiles::new(path("")) });
        prop_assert!(files.is_empty() || pages.iter().all(|page| !page.entries.is_empty()));
        let listed: Vec<_> = pages.iter().flat_map(|page| &page.entries).map(|it| it.path.as_str()).collect();
        prop_assert_eq!(listed, Vec::from_iter(expected));

        let lines: Vec<_> = files.iter().flat_map(|name| [1, 2].map(|line| format!("{name}:{line}:x"))).collect();
        prop_assert_eq!(rig.grep(Search { max_bytes, ..find("x") }), lines);
    }
}
