//! Paths, scopes and the pure rule.

use std::time::{Duration, SystemTime};

use agentbean_permissions::*;
use proptest::prelude::*;

use crate::rig::*;

#[test]
fn spellings_of_one_path_agree() {
    for text in ["a/b", "./a/b", "a/b/", "a//b", "a/./b/."] {
        assert_eq!(path(text), "a/b");
    }
    for text in ["", ".", "./", ".//."] {
        assert_eq!((path(text).as_str(), path(text).to_string().as_str()), ("", "."));
    }
}

#[test]
fn what_is_no_relative_path_is_refused() {
    let (long, deep) = ("x".repeat(4097), "x/".repeat(129));
    for text in ["..", "../a", "a/..", "a/../a", "/", "/etc", "//host/share", "a\0", &long, &deep] {
        assert_eq!(coded(ProjectPath::parse(text)), Err("path.invalid"), "{text}");
    }
    assert!(ProjectPath::parse(&long[1..]).is_ok() && ProjectPath::parse(&deep[2..]).is_ok());
}

#[test]
fn a_scope_covers_only_what_lies_in_it() {
    assert!(Scope::Project.covers(&directory("")) && directory("").covers(&Scope::Project));
    assert!(directory("src").covers(&file("src/a")) && file("src/a").covers(&file("src/a")));
    assert!(directory("e\u{301}").covers(&directory("\u{e9}/a")));
    assert!(!directory("src").covers(&file("src-x/a")) && !directory("src").covers(&file("SRC/a")));
    assert!(!file("src").covers(&directory("src")) && !file("src").covers(&file("src/a")));
    assert!(!directory("src").covers(&Scope::Project));
}

#[test]
fn a_timed_grant_is_preferred_and_then_the_narrowest() {
    let now = SystemTime::UNIX_EPOCH;
    let grants = [
        Grant::new(GrantId(1), Scope::Project, Term::Once, now),
        Grant::new(GrantId(2), file("a"), Term::Once, now),
        Grant::new(GrantId(3), Scope::Project, Term::Minutes(1), now),
    ];
    let at = |seconds, action| {
        let now = now + Duration::from_secs(seconds);
        coded(decide(Level::AskBeforeRead, &grants, action, &path("a"), now))
    };
    assert_eq!(at(59, Action::Read), Ok(Basis::Timed(GrantId(3))));
    assert_eq!(at(60, Action::Read), Ok(Basis::OneUse(GrantId(2))));
    assert_eq!(at(60, Action::Search), Ok(Basis::OneUse(GrantId(1))));
    assert_eq!(at(3600, Action::Read), Err("access.not_granted"));
    let chatting = decide(Level::ChatOnly, &grants, Action::Read, &path("a"), now);
    assert_eq!(coded(chatting), Err("access.chat_only"));
}

#[test]
fn a_request_that_could_open_nothing_is_refused_at_once() {
    let ask = |scope| coded(check_request(Level::AskBeforeRead, &scope));
    for scope in
        [file(".ENV"), file(".git/config"), directory("a/node_modules/b"), directory(".ssh")]
    {
        assert_eq!(ask(scope), Err("file.protected"));
    }
    for scope in [Scope::Project, directory("src/build"), file("src/tokenizer.rs")] {
        assert_eq!(ask(scope), Ok(()));
    }
    assert_eq!(ask(file("")), Err("path.invalid"));
    assert_eq!(coded(check_request(Level::ChatOnly, &Scope::Project)), Err("access.chat_only"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_is_refused_or_parses_as_a_stack_of_names_would(text in r"(\.|\.\.|/|/|\\|a|é|:|\x00| ){0,9}") {
        let mut is_valid = !text.starts_with('/') && !text.contains('\0');
        let mut expected = String::new();
        for name in text.split('/') {
            is_valid &= name != "..";
            if !name.is_empty() && name != "." {
                expected = format!("{expected}/{name}");
            }
        }
        let parsed = ProjectPath::parse(&text).ok();
        prop_assert_eq!(parsed.as_ref().map(ProjectPath::as_str), is_valid.then(|| expected.trim_start_matches('/')));
        if let Some(parsed) = parsed {
            prop_assert_eq!(path(&parsed.to_string()), parsed);
        }
    }
}

/// Whatever an agent types, it gets a file only by the names of one that it may read.
#[cfg(unix)]
#[test]
fn random_paths_read_only_what_the_model_allows() {
    let readable = ["a/f", "a/a/f"];
    let files = ["a/f", "a/a/f", "a/.env", "a-x/f", "f", "../proj-x/f"].map(|name| (name, name));
    let rig = Rig::new(&files);
    rig.link("a/up", "..");
    rig.link("a/here", ".");
    rig.link("a/to-f", "f");
    rig.grant(directory("a"), Term::Minutes(1));

    let name = "(a|a|a|f|f|a-x|\\.|\\.\\.||up|here|to-f|\\.env|proj-x)";
    let config = ProptestConfig { cases: 4000, ..crate::seeded() };
    proptest!(config, |(names in prop::collection::vec(name, 1..5))| {
        let text = names.join("/");
        let kept: Vec<_> = names.into_iter().filter(|name| !["", "."].contains(&&**name)).collect();
        let expected = Some(kept.join("/")).filter(|it| readable.contains(&&**it) && !text.starts_with('/'));
        prop_assert_eq!(rig.read_as(ASKER, &text).ok(), expected);
    });
}
