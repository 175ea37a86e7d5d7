//! Mention parsing: what is found lies in the text, and code and quotations mention nobody.

#![no_main]

use std::sync::LazyLock;

use agentbean_domain::mentions::{Directory, may_mention};
use libfuzzer_sys::fuzz_target;

const NAMES: [&str; 6] = ["ada", "Code", "Code Review", "claude-2", "小明", "Zoë"];

static DIRECTORY: LazyLock<Directory<&str>> =
    LazyLock::new(|| NAMES.into_iter().map(|name| (name, name)).collect());

fuzz_target!(|text: &str| {
    let found = DIRECTORY.find(text);
    assert!(found.is_empty() || may_mention(text));
    let mut end = 0;
    for mention in &found {
        assert!(mention.start >= end, "mentions overlap or are out of order");
        end = mention.start + mention.text.len();
        assert_eq!(text.get(mention.start..end), Some(mention.text));
        let typed = mention.text.strip_prefix(['@', '＠']).expect("a mention starts with its sign");
        assert!(!typed.is_empty());
        if let Some(name) = mention.target.filter(|_| typed.is_ascii()) {
            assert!(typed.eq_ignore_ascii_case(name), "{typed:?} reached {name:?}");
        }
    }

    let after_greeting = format!("@ada hello\n\n{text}");
    let first = DIRECTORY.find(&after_greeting).first().map(|first| (first.start, first.target));
    assert_eq!(first, Some((0, Some(&"ada"))), "later text hid a mention");

    let fence = "`".repeat(text.matches('`').count() + 3);
    assert_eq!(DIRECTORY.find(&format!("{fence}\n{text}\n{fence}")), [], "mention in code");

    let quoted: String = text.split(['\n', '\r']).map(|line| format!("> {line}\n")).collect();
    assert_eq!(DIRECTORY.find(&quoted), [], "mention in a quotation");
});
