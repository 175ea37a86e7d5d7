use agentbean_domain::{
    mentions::Directory,
    names::{Name, NameError},
};
use proptest::prelude::*;

const NAMES: [&str; 9] =
    ["Bob", "Bob Smith", "小明", "小", "claude", "claude-code", "José", "Straße", "민수"];

/// The names mentioned, with `?` before an unknown one.
fn mentioned(text: &str) -> Vec<String> {
    let names: Directory<&str> = NAMES.iter().map(|&name| (name, name)).collect();
    let found = names.find(text).into_iter();
    found
        .map(|m| m.target.map_or_else(|| format!("?{}", m.text), |name| name.to_string()))
        .collect()
}

#[test]
fn a_mention_counts_anywhere_in_prose() {
    for (text, expected) in [
        ("@Bob, hi", &["Bob"][..]),
        ("hi (@bob)", &["Bob"]),
        ("done.@bob", &["Bob"]),
        ("**@BOB** and _@claude_", &["Bob", "claude"]),
        ("@bob's turn", &["Bob"]),
        ("@bob smith please", &["Bob Smith"]),
        ("@bob smithy", &["Bob"]),
        ("@claude-code and @claude - ok", &["claude-code", "claude"]),
        ("请＠小明你好", &["小明"]),
        ("@claude帮我看看", &["claude"]),
        ("@小明hello @小红", &["小明", "小"]),
        ("@ｃｌａｕｄｅ", &["claude"]),
        ("@jose\u{301}!", &["José"]),
        ("@STRASSE", &["Straße"]),
        ("@\u{1106}\u{1175}\u{11ab}\u{1109}\u{116e}님", &["민수"]),
        ("@bob/@claude", &["Bob", "claude"]),
        ("看https://x.example，@小明", &["小明"]),
        ("- one\r\n- @bob\r\n", &["Bob"]),
        ("\u{feff}@bob", &["Bob"]),
        ("> quoted\n\n@bob", &["Bob"]),
        ("> @claude said\n@bob is it so?\n> @claude too", &["Bob"]),
        ("<div>\n@bob\n</div>", &["Bob"]),
        ("a lone ` then @bob", &["Bob"]),
    ] {
        assert_eq!(mentioned(text), expected, "{text:?}");
    }
}

#[test]
fn code_quotes_and_addresses_mention_nobody() {
    for text in [
        "`@bob`",
        "`` ` @bob ``",
        "```\n@bob\n```",
        "~~~rust\n@bob",
        "text\n\n    @bob",
        "> @bob",
        "> one\r\n> @bob",
        "- > @bob",
        "> a\nb\n>\n> @bob",
        "https://x.example/@bob",
        "http://localhost?u=@bob",
        "x.example/@bob",
        "<https://x.example/@bob>",
        "[link](/@bob)",
        "me@bob.example",
        "me@bob",
        "me_@bob.example",
        "张三@bob.example",
        "\\@bob",
        "npm i @types/node",
        "@ bob, @@, @",
    ] {
        assert_eq!(mentioned(text), [""; 0], "{text:?}");
    }
}

#[test]
fn nesting_without_end_changes_no_verdict() {
    let (bullets, quotes, lines) = ("- ".repeat(60_000), ">".repeat(60_000), "a\n".repeat(30_000));
    assert_eq!(mentioned(&format!("{bullets}@bob\n{lines}\n{quotes} @claude\n{lines}")), ["Bob"]);
}

#[test]
fn a_longer_word_is_unknown_and_never_a_known_prefix() {
    assert_eq!(
        mentioned("@bobby @claude-2 @bob_x @jose"),
        ["?@bobby", "?@claude-2", "?@bob_x", "?@jose"]
    );
}

#[test]
fn names_are_tidied_or_refused() {
    assert_eq!(Name::parse("  @Code   Review ").unwrap().as_str(), "Code Review");
    assert_eq!(Name::parse("JOSE\u{301}").unwrap().key(), Name::parse("josé").unwrap().key());
    assert_eq!(Name::parse(" -- "), Err(NameError::Blank));
    assert_eq!(Name::parse(&"x".repeat(65)), Err(NameError::TooLong));
    assert_eq!(Name::parse("a@b"), Err(NameError::Forbidden('@')));
    assert_eq!(Name::parse("a\u{202e}b"), Err(NameError::Forbidden('\u{202e}')));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_gives_ordered_mentions_that_point_into_it(text in r"([@＠`>\n\r _*\[\]()<:/.\\-]|bob|小明|\PC){0,60}") {
        let names: Directory<()> = NAMES.iter().map(|name| (name, ())).collect();
        let mut end = 0;
        for found in names.find(&text) {
            prop_assert!(found.start >= end && found.text.starts_with(['@', '＠']));
            end = found.start + found.text.len();
            prop_assert_eq!(&text[found.start..end], found.text);
        }
    }

    #[test]
    fn only_the_pieces_written_as_prose_count(pieces in prop::collection::vec((0..NAMES.len(), 0..8_usize), 0..8)) {
        let (mut text, mut expected) = (String::new(), Vec::new());
        for (name, form) in pieces {
            let name = NAMES[name];
            text += &match form {
                0 => format!("ask @{name}, "),
                1 => format!("＠{}! ", name.to_uppercase()),
                2 => format!("**@{name}** "),
                3 => format!("`@{name}` "),
                4 => format!("\n```\n@{name}\n```\n"),
                5 => format!("\n> @{name}\n\n"),
                6 => format!("https://x.example/@{name} "),
                _ => format!("mail@{name}.example "),
            };
            expected.extend((form < 3).then_some(name));
        }
        prop_assert_eq!(mentioned(&text), expected, "{}", text);
    }

    #[test]
    fn every_valid_name_can_be_mentioned(typed in r"[\pL\pN][\pL\pN .+_-]{0,12}") {
        let name = Name::parse(&typed).unwrap();
        let names = Directory::from_iter([(name.as_str(), ())]);
        let text = format!("hi @{}, there", name.as_str());
        prop_assert!(names.find(&text).first().is_some_and(|found| found.target.is_some()));
    }
}
