//! Searching.

use std::time::Duration;

use agentbean_permissions::*;
use proptest::prelude::*;

use crate::rig::*;

#[test]
fn a_search_is_literal_and_keeps_case_unless_told_otherwise() {
    let rig = Rig::new(&[("f", "a.c a.c\nabc\nA.C\nÉté\n")]);
    assert_eq!(rig.grep(find("a.c")), ["f:1:a.c a.c"]);
    assert_eq!(rig.grep(Search { regex: true, ..find("a.c") }), ["f:1:a.c a.c", "f:2:abc"]);
    assert_eq!(rig.grep(Search { ignore_case: true, ..find("a.c") }), ["f:1:a.c a.c", "f:3:A.C"]);
    assert_eq!(rig.grep(Search { ignore_case: true, ..find("éTÉ") }), ["f:4:Été"]);
}

#[test]
fn a_path_and_a_glob_narrow_it() {
    let rig = Rig::new(&["a.rs", "src/b.rs", "src/c.md", "src/net/d.rs"].map(|name| (name, "x")));
    let files = |name, glob: &str| {
        let found = rig.grep(Search { glob: Some(glob.into()), ..Search::new(path(name), "x") });
        found.join(" ").replace(":1:x", "")
    };
    assert_eq!(files("", "*.rs"), "a.rs src/b.rs src/net/d.rs");
    assert_eq!(files("", "!*.rs"), "src/c.md");
    assert_eq!(files("", "src/*.{rs,md}"), "src/b.rs src/c.md");
    assert_eq!(files("src", "net/**"), "src/net/d.rs");
    assert_eq!(files("src", "src/net/**"), "src/net/d.rs");
    assert_eq!(files("src/net", "../*"), "");
    assert_eq!(files("src/b.rs", ""), "src/b.rs");
}

#[test]
fn a_folder_in_a_glob_stands_for_what_it_holds() {
    let rig = Rig::new(&["a/f", "b/a", "c.js/a/f", "c.js/g"].map(|name| (name, "x")));
    let files = |name, glob: &str| {
        let found = rig.grep(Search { glob: Some(glob.into()), ..Search::new(path(name), "x") });
        found.join(" ").replace(":1:x", "")
    };
    assert_eq!(files("", "a/"), "a/f c.js/a/f");
    assert_eq!(files("", "a"), "a/f b/a c.js/a/f");
    assert_eq!(files("", "./a/"), "a/f");
    assert_eq!(files("", "!a"), "c.js/g");
    assert_eq!(files("", "!a/"), "b/a c.js/g");
    assert_eq!(files("", "!*.js"), "a/f b/a");
    assert_eq!(files("", "*.js"), "");
    assert_eq!(files("", "c.js/*"), "c.js/g");
    assert_eq!(files("c.js", "!./a"), "c.js/g");
    assert_eq!(files("c.js", "!c.js/a"), "c.js/g");
    assert_eq!(files("c.js", "c.js/"), "c.js/a/f c.js/g");
    assert_eq!(files("c.js", "!*.js"), "c.js/a/f c.js/g");
}

#[test]
fn a_senseless_query_is_refused() {
    let rig = Rig::new(&[]);
    let regex = |query| Search { regex: true, ..find(query) };
    let glob = |glob: String| Search { glob: Some(glob), ..find("x") };
    let queries = [
        find(""),
        find("a\nb"),
        find(&"x".repeat(1025)),
        regex("("),
        regex(r"(\w{999}){999}"),
        regex(&format!("{}a{}", "(".repeat(500), ")".repeat(500))),
        glob("[".into()),
        glob("{".repeat(1024)),
        glob(format!("{}a{}", "{".repeat(500), "}".repeat(500))),
        glob("*".repeat(1025)),
    ];
    for query in queries {
        assert_eq!(
            coded(rig.engine.run(TRUSTED, query.clone())),
            Err("query.invalid"),
            "{query:?}"
        );
    }
}

#[test]
fn a_search_that_is_out_of_time_says_so() {
    let rig = Rig::new(&[("a/f", "x")]);
    let within = |time_limit| coded(rig.engine.run(TRUSTED, Search { time_limit, ..find("x") }));
    assert_eq!(within(Duration::ZERO), Err("query.too_slow"));
    assert_eq!(within(Duration::MAX).unwrap().matches.len(), 1);
}

/// Run to its end, each of these takes minutes.
#[test]
fn a_costly_pattern_is_stopped_inside_a_file() {
    let random = |n: usize| if (n * n % 1_000_003).is_multiple_of(2) { 'a' } else { 'b' };
    let rig = Rig::new(&[]);
    for line_bytes in [MAX_FILE_BYTES, 200] {
        let text = (1..MAX_FILE_BYTES).map(|n| if n % line_bytes == 0 { '\n' } else { random(n) });
        rig.write("f", String::from_iter(text));
        let time_limit = Duration::from_millis(700);
        let query = Search { regex: true, time_limit, ..find("a(?:[ab]?){20000}a[ab]{20}[^ab]") };
        assert_eq!(coded(rig.engine.run(TRUSTED, query)), Err("query.too_slow"));
    }
}

#[test]
fn a_large_pattern_finds_every_line_however_long() {
    let rig = Rig::new(&[]);
    let (long, short) = ("é, ".repeat(20_000), "a, b\n".repeat(9000));
    rig.write("f", format!("{long}\n{short}one = two\n{long}Key = VALUE{long}\n\n{short}x=yyy"));
    let found = rig.grep(Search { regex: true, ignore_case: true, ..find(r"\w+\s*=\s*\w{3,40}") });
    assert_eq!([&found[0], &found[2]], ["f:9002:one = two", "f:18005:x=yyy"]);
    assert!(
        found.len() == 3 && found[1].starts_with("f:9003:…") && found[1].contains("Key = VALUE")
    );
}

/// The fault "flooded context".
#[test]
fn a_long_line_is_clipped_around_its_match() {
    let filler = "令".repeat(150_000);
    let rig = Rig::new(&[]);
    let cases = [
        (format!("{filler}needle{filler}"), "…令", "令…"),
        (format!("needle{filler}"), "needle", "令…"),
        (format!("{filler}needle"), "…令", "needle"),
    ];
    for (line, start, end) in cases {
        rig.write("f", line);
        let text = &rig.search_pages(find("needle"))[0].matches[0].text;
        assert!(text.contains("needle") && text.len() <= 306, "{text}");
        assert!(text.starts_with(start) && text.ends_with(end), "{text}");
    }
}

#[test]
fn refused_files_change_no_answer() {
    let rig = Rig::new(&[("b.txt", "needle\nneedle\n"), ("y.txt", "needle\n")]);
    let answers =
        || [0, 130, 9999].map(|max_bytes| rig.search_pages(Search { max_bytes, ..find("needle") }));
    let before = answers();

    for folder in ["a", "m", "z"] {
        let write = |name, tail: &[u8]| {
            rig.write(&format!("{folder}/{name}"), [b"needle\n", tail].concat())
        };
        write("notes.md", made_up_key().as_bytes());
        write("binary", b"\0");
        write("latin", b"\xe9");
        write(".env", b"");
        write("node_modules/x", b"");
        write("large.pem", &[b'x'; MAX_FILE_BYTES]);
    }
    assert_eq!(answers(), before);
}

#[test]
fn a_search_of_one_file_is_refused_as_reading_it_is_and_spends_nothing() {
    let rig = Rig::new(&[
        ("key.md", &made_up_key()),
        ("binary", "needle\0"),
        ("linked", "needle"),
        ("plain", "needle"),
    ]);
    rig.write("latin", b"needle \xe9");
    rig.write("large", "needle\n".repeat(MAX_FILE_BYTES / 6));
    std::fs::hard_link(rig.root.join("linked"), rig.root.join("alias")).unwrap();
    rig.grant(Scope::Project, Term::Once);
    for name in ["key.md", "binary", "linked", "latin", "large"] {
        let refusal = rig.engine.run(TRUSTED, ReadFile::new(path(name))).unwrap_err();
        let other_files = Search { glob: Some("*.rs".into()), ..find("needle") };
        for query in [find("needle"), find("MIIE"), find("absent"), other_files] {
            assert_eq!(
                rig.engine.run(ASKER, Search { path: path(name), ..query }),
                Err(refusal.clone())
            );
        }
    }
    assert_eq!(
        rig.engine.run(ASKER, Search::new(path("plain"), "needle")).unwrap().matches.len(),
        1
    );
}

#[test]
fn each_page_counts_its_hard_linked_and_large_files() {
    let rig = Rig::new(&[(".env", "needle"), ("b", "needle\nneedle"), ("y", "needle")]);
    for name in ["a", "c", "z"] {
        std::fs::hard_link(rig.root.join(".env"), rig.root.join(name)).unwrap();
    }
    rig.write("m/large", "needle\n".repeat(MAX_FILE_BYTES / 6));
    let skipped = |query| Vec::from_iter(rig.search_pages(query).iter().map(|page| page.skipped));
    assert_eq!(rig.grep(find("needle")), ["b:1:needle", "b:2:needle", "y:1:needle"]);
    assert_eq!([skipped(find("needle")), skipped(find("absent"))], [[4], [4]]);
    assert_eq!(skipped(Search { max_bytes: 0, ..find("needle") }), [1, 0, 3]);
    assert_eq!(skipped(Search::new(path("m"), "needle")), [1]);
}

#[test]
fn a_regular_expression_has_files_screened_whether_or_not_they_match() {
    let (screened, names) = std::sync::mpsc::channel();
    let rules = Rules::default()
        .screen_content(move |path, _| screened.send(path.clone()).err().map(|_| "gone"));
    let rig = Rig::with_rules(&[("f", "text")], |_| rules);
    rig.grep(find("absent"));
    assert_eq!(names.try_iter().count(), 0);
    rig.grep(Search { regex: true, ..find("absent") });
    assert_eq!(Vec::from_iter(names.try_iter()), ["f"]);
}

#[test]
fn a_file_that_was_withheld_is_screened_whether_or_not_it_matches() {
    let (screened, names) = std::sync::mpsc::channel();
    let rules = Rules::default().screen_content(move |path, text| {
        screened.send(path.clone()).unwrap();
        text.contains("hidden").then_some("it is hidden")
    });
    let rig = Rig::with_rules(&[("f", "hidden text")], |_| rules);
    for query in ["text", "absent"] {
        assert_eq!(rig.grep(find(query)), [""; 0]);
        assert_eq!(Vec::from_iter(names.try_iter()), ["f"]);
    }
    rig.write("f", "plain text");
    assert_eq!(rig.grep(find("text")), ["f:1:plain text"]);
}

#[test]
fn a_cursor_from_another_search_is_refused() {
    let rig = Rig::new(&[("f", "ab\nab\n")]);
    let cursor = rig.engine.run(TRUSTED, Search { max_bytes: 0, ..find("a") }).unwrap().next_cursor;
    assert_eq!(
        coded(rig.engine.run(TRUSTED, Search { cursor, ..find("b") })),
        Err("cursor.invalid")
    );
}

#[test]
fn a_content_check_that_panics_ends_the_search_and_not_the_engine() {
    let rules =
        Rules::default().screen_content(|path, _| (*path == "a/f").then(|| panic!("a bug")));
    let rig = Rig::with_rules(&[("a/f", "x"), ("b/f", "x")], |_| rules);
    assert!(std::thread::scope(|scope| scope.spawn(|| rig.grep(find("x"))).join()).is_err());
    assert_eq!(rig.read("b/f").unwrap(), "x");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, ..crate::seeded() })]

    #[test]
    fn a_pattern_finds_what_it_finds_in_each_line_alone(
        text in "(a|b|é| |\n|\n|\r\n|\r){0,24}",
        pattern in r"(a|b|é|\.|\\s|\[\^a\]|\(\?s:\.\)|\(a\|b\)|a\*|\.\*|\\s\+|\^|\$|\\A|\\z|\\b|\|){1,4}",
    ) {
        let rig = Rig::new(&[("f", &text)]);
        let model = regex::Regex::new(&pattern)?;
        let clean = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = clean.lines().zip(1..).filter(|(line, _)| model.is_match(line));
        let expected: Vec<_> = lines.map(|(line, number)| format!("f:{number}:{line}")).collect();
        prop_assert_eq!(rig.grep(Search { regex: true, ..find(&pattern) }), expected);
    }
}
