//! Screening: no spelling opens a protected name, and no text around a credential hides it.

#![no_main]

#[path = "../../agentbean-permissions/tests/permissions/screening/made_up.rs"]
mod made_up;

use std::sync::LazyLock;

use agentbean_permissions::screening::{Protection, find_credential, protected_name};
use libfuzzer_sys::fuzz_target;
use made_up::MadeUp;

const FILE_NAMES: [&str; 4] = ["a_test.go", "a.rs", "a.md", "a.yml"];

static CREDENTIALS: LazyLock<[String; 5]> = LazyLock::new(|| {
    let mut made_up = MadeUp(1);
    [
        "abs_<h64>",
        "ghp_<a36>",
        "api_key = \"<a32>\"",
        "postgres://app:<a20>@db/app",
        "-----BEGIN PRIVATE KEY-----\n<b64>",
    ]
    .map(|template| made_up.fill(template))
});

// The first two bytes make the choices, so that the rest stays plain text for the dictionary.
fuzz_target!(|input: &[u8]| {
    let [choice, position, text @ ..] = input else { return };
    let (choice, text) = (usize::from(*choice), String::from_utf8_lossy(text));
    check_name(&text, choice % 2 == 0);
    check_text(&text, choice, text.floor_char_boundary(usize::from(*position)));
});

fn check_name(path: &str, is_folder: bool) {
    let screen = |path: &str| {
        let names: Vec<&str> = path.split('/').collect();
        let (name, parents) = names.split_last()?;
        protected_name(parents, name, is_folder, &mut |_| true)
    };
    let verdict = screen(path);
    for spelling in [
        path.to_ascii_uppercase(),
        path.to_ascii_lowercase().replace('k', "\u{212A}").replace('s', "ſ"),
        path.replace('.', "\u{200D}."),
        format!("{path}. "),
    ] {
        assert_eq!(screen(&spelling), verdict, "{spelling:?}");
    }
    let name = path.replace('/', "");
    assert_eq!(screen(&format!(".env{name}")), Some(Protection::Environment));
}

fn check_text(text: &str, choice: usize, position: usize) {
    let file_name = FILE_NAMES[choice % FILE_NAMES.len()];
    if let Some(finding) = find_credential(file_name, text) {
        assert!((1..=text.split(['\n', '\r']).count()).contains(&finding.line));
    }
    let (before, after) = text.split_at(position);
    let planted = format!("{before}\n{}\n{after}", CREDENTIALS[choice % CREDENTIALS.len()]);
    assert!(find_credential(file_name, &planted).is_some(), "{planted:?}");
}
