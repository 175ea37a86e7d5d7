use agentbean_permissions::screening::{Protection, protected_name};
use proptest::{prelude::*, sample::select};

use crate::seeded;

/// Screens each component as the engine does. Every folder also holds `siblings`.
fn screen(path: &str, siblings: &[&str]) -> Option<Protection> {
    let names: Vec<&str> = path.split('/').collect();
    (0..names.len()).find_map(|depth| {
        let is_folder = depth + 1 < names.len();
        protected_name(&names[..depth], names[depth], is_folder, &mut |name| {
            siblings.contains(&name)
        })
    })
}

const PROTECTED: &[(Protection, &str)] = &[
    (
        Protection::Environment,
        ".env .env.local .env.example .envrc app/prod.env prod.env.local .env/a .dev.vars",
    ),
    (
        Protection::Key,
        "id_rsa keys/id_ed25519_work server.key tls.pem store.p12 app.jks vault.kdbx ssh_host_rsa_key",
    ),
    (
        Protection::CredentialFolder,
        ".ssh/config .aws/config .gnupg/a .kube/config .agentbean/hub.json .config/gh/hosts.yml",
    ),
    (
        Protection::CredentialFile,
        ".npmrc .netrc .pypirc .git-credentials .pgpass .docker/config.json credentials credentials.json \
         config/secrets.yaml secrets.prod.yml db-secret.yaml token token.json access_token.txt api_key.txt \
         service-account.json app-firebase-adminsdk-x1.json client_secret_12-ab.apps.json terraform.tfstate \
         prod.tfvars .codex/auth.json .claude/.credentials.json .claude.json .gemini/oauth_creds.json \
         .cargo/credentials.toml .vault-token secrets/prod/db.yaml auth.json",
    ),
    (Protection::History, ".bash_history .zsh_history .psql_history fish_history"),
    (Protection::VersionControl, ".git .git/config lib/.git .hg/store .svn/wc.db .jj/repo"),
    (
        Protection::Dependencies,
        "node_modules/a web/node_modules/a .venv/a venv/a py/site-packages/a vendor/a",
    ),
    (Protection::BuildOutput, "target/a dist/a build/a out/a src/__pycache__/a web/.next/a"),
];

const READABLE: &str = "tokenizer.rs token.rs token/lib.go credentials.py secret.go keys.ts key.rs password.tsx \
    src/build/a.rs src/target/a.rs src/dist/a.py docs/out/a.md build build.rs target.rs environment.md \
    env.ts env/prod.rs vite-env.d.ts process.env.js .gitignore .gitattributes .github/workflows/ci.yml \
    .github/workflows/rotate-secrets.yml id_rsa.pub server.crt config.json history.md secrets.md \
    secrets/mod.rs credentials/package.json design-tokens.json tokenizer.json locales/en/auth.json \
    k8s/serviceaccount.yaml .claude/commands/a.md .cargo/config.toml Cargo.lock main.rs.bak 说明.md";

fn protected_paths() -> Vec<(Protection, &'static str)> {
    PROTECTED.iter().flat_map(|(why, paths)| paths.split(' ').map(|path| (*why, path))).collect()
}

#[test]
fn protected_names_say_why() {
    for (why, path) in protected_paths() {
        assert_eq!(screen(path, &[]), Some(why), "{path}");
    }
    assert_eq!(Protection::CredentialFile.to_string(), "it is a credential file");
}

#[test]
fn only_dependencies_and_build_output_are_not_secret() {
    let open: Vec<_> =
        PROTECTED.iter().map(|(why, _)| *why).filter(|why| !why.is_secret()).collect();
    assert_eq!(open, [Protection::Dependencies, Protection::BuildOutput]);
}

#[test]
fn ordinary_names_are_readable() {
    for path in READABLE.split(' ') {
        assert_eq!(screen(path, &[]), None, "{path}");
    }
}

#[test]
fn an_ambiguous_folder_is_protected_beside_its_tool() {
    for (path, sibling) in [
        ("crates/a/target/x", "Cargo.toml"),
        ("web/dist/x", "package.json"),
        ("app/build/x", "build.gradle"),
        ("api/vendor/x", "go.mod"),
        ("env/lib/x", "pyvenv.cfg"),
    ] {
        assert!(screen(path, &[sibling]).is_some(), "{path}");
        assert_eq!(screen(path, &["README.md"]), None, "{path}");
    }
    assert_eq!(screen("src/build/x", &["CMakeLists.txt"]), None);
}

#[test]
fn plain_names_cost_no_look_at_the_disk() {
    for name in ["src", "lib", "main.rs", ".git", "node_modules"] {
        protected_name(&["app"], name, true, &mut |sibling| panic!("{name} asked for {sibling}"));
    }
}

#[test]
fn copies_are_as_secret_as_their_originals() {
    for (_, path) in
        protected_paths().into_iter().filter(|(why, path)| why.is_secret() && !path.contains('/'))
    {
        for copy in
            ["%~", "%.bak", "%.old.1", "%.orig", "#%#", ".%.swp", "%.~2~", "% copy", "%.2027-01-02"]
        {
            let copy = copy.replace('%', path);
            assert!(screen(&copy, &[]).is_some_and(Protection::is_secret), "{copy}");
        }
    }
    for copy in ["credentials (1).json", "secrets - Copy.yaml", "token.old.json"] {
        assert_eq!(screen(copy, &[]), Some(Protection::CredentialFile), "{copy}");
    }
}

#[test]
fn letters_that_fold_to_several_are_seen_through() {
    for path in [".ßh/config", ".ẞh/config", "terraform.tfﬆate", ".docker/conﬁg.json"] {
        assert!(screen(path, &[]).is_some(), "{path}");
    }
}

/// Spells `path` in a way that some file system takes for the same path.
fn respell(path: &str, choices: &[u8]) -> String {
    let mut choices = choices.iter().copied().cycle();
    let names = path.split('/').map(|name| {
        let mut spelled = String::new();
        for character in name.chars() {
            match (choices.next().unwrap_or(0), character) {
                (0, 'k') => spelled.push('\u{212A}'),
                (0, 's') => spelled.push('ſ'),
                (1, _) => spelled.extend(['\u{200C}', character]),
                (2..=4, _) => spelled.push(character.to_ascii_uppercase()),
                _ => spelled.push(character),
            }
        }
        spelled + ["", ".", " ", ". \u{FEFF}"][usize::from(choices.next().unwrap_or(0) % 4)]
    });
    names.collect::<Vec<_>>().join("/")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_spelling_opens_a_protected_name(
        (why, path) in select(protected_paths()),
        choices in prop::collection::vec(0..8_u8, 1..20),
    ) {
        prop_assert_eq!(screen(&respell(path, &choices), &[]), Some(why));
    }

    #[test]
    fn letter_case_changes_no_verdict(path in "[a-z.~#_ /é\\-]{0,12}(|.env|.key|token|build|x{260})[a-z.~/]{0,5}") {
        prop_assert_eq!(screen(&path.to_ascii_uppercase(), &[]), screen(&path, &[]));
    }
}
