use std::{fs, path::Path};

use agentbean_permissions::screening::{Finding, find_credential, protected_name};
use proptest::{prelude::*, sample::select};

use super::{made_up::MadeUp, planted::GROUPS};
use crate::seeded;

const READABLE: &[(&str, &str)] = &[
    // Placeholders and references.
    ("a.py", "password = \"example\""),
    ("a.py", "password = \"password123\"\nsecret = 's3cr3t-value'"),
    ("test_a.py", "login(password=\"<W1><d4>!\")"),
    ("a.yml", "password: changeme\napi_key: YOUR_API_KEY\ntoken: <your token>"),
    ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.GH_TOKEN }}\nsecret: !Ref DbSecret"),
    (
        "a.yml",
        "POSTGRES_PASSWORD: postgres\nexistingSecret: app-db\npassword_file: /run/secrets/db1",
    ),
    ("a.yml", "password:\n  type: string\n  minLength: 12"),
    ("a.sh", "export TOKEN=\"$(cat token)\" PASSWORD=$DB_PASS2"),
    ("a.md", "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, AKIAXXXXXXXXXXXXXXXX, sk-ant-api03-..."),
    (
        "a.md",
        "postgres://user:password@localhost/db, https://${USER}:${PASS}@host, ssh://git@host:22/a",
    ),
    ("a.md", "Authorization: Bearer <token>\nThe password is required."),
    (
        "a.json",
        "{\"password\": \"Passwort\", \"newPassword\": \"Mot de passe\", \"pass\": \"要素は0です\"}",
    ),
    // Identifiers and expressions.
    ("a.rs", "let token = lexer.next_token_utf8();\nlet api_key = config.s3Credentials2;"),
    (
        "a.rs",
        "const PASSWORD: &str = \"DB_PASSWORD\";\nconst TOKEN: &str = \"x-amz-security-token\";",
    ),
    (
        "a.ts",
        "const secret = 'oauth2ClientSecretName'.length; const key = 'getUserAccessTokenResponse';",
    ),
    ("a.py", "token = r\"[a-zA-Z0-9_]{20,40}\"\npassword = \"^(?=.*[0-9]).{8,}$\""),
    ("a.js", "url = \"a?password=\"+a1.b2+\"&x=1\"; names = ['password', 'base64Url']"),
    ("a.css", ".sk-fading-circle-with-a-long-class-name {}"),
    ("a.js", "process.env.npm_config_registry_of_a_long_package_name"),
    // Hashes, ids and public keys.
    (
        "package-lock.json",
        "\"js-tokens\": \"^4.0.0\", \"auth-token\": \"5.0.0-beta.1\", \"integrity\": \"sha512-<b86>==\"",
    ),
    ("Cargo.lock", "name = \"secret\"\nchecksum = \"<h64>\""),
    ("a.json", "{\"tests/a.key\": \"<h64>\", \"nextPageToken\": \"<a40>\"}"),
    ("a.yml", "uses: actions/auth@<h40>\narn: arn:aws:secretsmanager:eu:1:secret:db-<a6>"),
    (
        "a.rs",
        "const CACHE_KEY: &str = \"<h32>\";\nconst TYPE_KEY: &str = \"<h8>-<h4>-<h4>-<h4>-<h12>\";",
    ),
    ("a.py", "public_key = \"<b43>=\"\npassword = \"$2b$12$<a53>\""),
    ("a.rs", "Token::Str(\"2016-12-31T23:59:60.000Z\")"),
    ("a.ts", "// A workspace id (for example, `wrk_<a24>`)."),
    ("a.txt", "ssh-ed25519 <b68> ada@host"),
    ("a.txt", "-----BEGIN CERTIFICATE-----\n<b64>\n-----END CERTIFICATE-----"),
    ("a.txt", "-----BEGIN PUBLIC KEY-----\n<b64>\n-----END PUBLIC KEY-----"),
    (
        "a.rs",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { return parse_pkcs8_document(pem); }",
    ),
    ("a.md", "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----"),
    ("a.css", "url(data:image/png;base64,<b4000>)"),
];

const FILLER: [&str; 4] =
    ["", "let key = tokens.next();", "// 说明: a_name_that_is_long_enough_to_be_a_token", "}"];

fn templates() -> Vec<(&'static str, &'static str)> {
    GROUPS.iter().flat_map(|(_, templates)| templates.iter().copied()).collect()
}

#[test]
fn made_up_credentials_are_found() {
    let mut made_up = MadeUp(1);
    for (name, template) in templates() {
        for _ in 0..10 {
            let text = made_up.fill(template);
            assert!(find_credential(name, &text).is_some(), "{name}: {text}");
        }
    }
}

#[test]
fn ordinary_text_is_readable() {
    let mut made_up = MadeUp(2);
    for (name, template) in READABLE {
        let text = made_up.fill(template);
        assert_eq!(find_credential(name, &text), None, "{name}: {text}");
    }
}

#[test]
fn a_finding_gives_the_kind_and_the_line() {
    let text = MadeUp(3).fill("one\r\ntwo\rthree\nfour ghp_<a36>");
    assert_eq!(find_credential("a.md", &text), Some(Finding { kind: "GitHub token", line: 4 }));
}

#[test]
fn a_bare_word_is_a_password_in_configuration_and_a_variable_in_code() {
    let text = MadeUp(4).fill("password = <w1><d2>");
    assert!(find_credential("APP.INI", &text).is_some());
    assert_eq!(find_credential("APP.PY", &text), None);
}

#[test]
fn our_own_secret_is_found_inside_a_word() {
    assert!(find_credential("a.log", &MadeUp(5).fill("<a30>abs_<h64>")).is_some());
}

#[test]
fn a_name_counts_in_any_letter_case() {
    let mut made_up = MadeUp(6);
    for name in
        ["password", "PASSWORD", "Password", "apiKey", "APIKey", "API-KEY", "ClientSecret", "TOKEN"]
    {
        let text = format!("{name} = '{}'", made_up.fill("<a32>"));
        assert!(find_credential("a.py", &text).is_some(), "{text}");
    }
}

/// Quadratic work on any of these would take hours.
#[test]
fn repeated_cues_hide_nothing() {
    let credential = MadeUp(7).fill("\n----\npassword: <a32>");
    for cue in
        ["key", "key=\"", "://", "eyJ", "-eyJ", "eyJ.", "-AKIA", "curl ", "BEGIN PRIVATE KEY--."]
    {
        let text = cue.repeat(256 * 1024 / cue.len()) + &credential;
        assert_eq!(
            find_credential("a.yml", &text),
            Some(Finding { kind: "password", line: 3 }),
            "{cue}"
        );
    }
}

#[test]
fn this_crate_is_readable() {
    fn check(folder: &Path) -> usize {
        let check_entry = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            assert_eq!(
                protected_name(&["crate"], name, path.is_dir(), &mut |_| false),
                None,
                "{name}"
            );
            if path.is_dir() {
                return check(&path);
            }
            assert_eq!(find_credential(name, &fs::read_to_string(&path).unwrap()), None, "{name}");
            1
        };
        fs::read_dir(folder).unwrap().map(check_entry).sum()
    }
    for folder in ["src", "tests"] {
        assert!(check(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) > 0);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn position_and_line_endings_change_only_the_line(
        (name, template) in select(templates()),
        seed: u64,
        before in prop::collection::vec(select(&FILLER), 0..40),
        after in prop::collection::vec(select(&FILLER), 0..3),
        ending in select(&["\n", "\r\n", "\r"]),
    ) {
        let credential = MadeUp(seed).fill(template);
        let alone = find_credential(name, &credential);
        prop_assume!(alone.is_some());
        let text = [&before[..], &[&credential], &after].concat().join("\n").replace('\n', ending);
        let moved = alone.map(|finding| Finding { line: finding.line + before.len(), ..finding });
        prop_assert_eq!(find_credential(name, &text), moved);
    }

    #[test]
    fn damaged_credentials_cause_no_panic(
        (name, template) in select(templates()),
        seed: u64,
        cut: prop::sample::Index,
        noise in "[\"'`\\\\<>=:(\r\n é\\-]{0,4}",
    ) {
        let mut text = MadeUp(seed).fill(template);
        let cut = text.floor_char_boundary(cut.index(text.len()));
        text.insert_str(cut, &noise);
        for part in [&text[..], &text[..cut], &text[cut..], &text[..cut + noise.len()]] {
            let lines = part.split(['\n', '\r']).count();
            prop_assert!(find_credential(name, part).is_none_or(|finding| (1..=lines).contains(&finding.line)));
        }
    }
}
