//! Names that are protected whatever they hold.

use super::spelling::{original, with_folded};

/// Why a name is protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Protection {
    /// `.env*` and `*.env`.
    Environment,
    /// A private key or a key store.
    Key,
    /// A file that holds tokens or passwords.
    CredentialFile,
    /// A folder of credentials, such as `.ssh`.
    CredentialFolder,
    /// The history of a shell or a database client.
    History,
    /// `.git` and its like.
    VersionControl,
    /// Installed dependencies, such as `node_modules`.
    Dependencies,
    /// What a build tool wrote, such as `target`.
    BuildOutput,
}

impl Protection {
    /// Whether the name guards secrets, and not mere dependencies or build output.
    pub fn is_secret(self) -> bool {
        !matches!(self, Self::Dependencies | Self::BuildOutput)
    }
}

impl std::fmt::Display for Protection {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Environment => "it is an environment file",
            Self::Key => "it is a key file",
            Self::CredentialFile => "it is a credential file",
            Self::CredentialFolder => "it is a credential folder",
            Self::History => "it is a command history",
            Self::VersionControl => "it is internal to version control",
            Self::Dependencies => "it holds installed dependencies",
            Self::BuildOutput => "it is build output",
        })
    }
}

/// How many marks such as `.bak` and `~` are taken off a name. `.2027-01-02_11-30-00.bak~` has 8.
const MAX_BACKUP_MARKS: usize = 12;

/// Says whether one entry of a folder is protected, in any letter case.
///
/// `parents` are the folders from the project's root down to the entry. They are context only: to
/// screen a path, call this for each of its components. `has_sibling` says whether the entry's
/// folder also holds a given name, and is asked only about ambiguous folders such as `build`.
pub fn protected_name(
    parents: &[&str],
    name: &str,
    is_folder: bool,
    has_sibling: &mut dyn FnMut(&str) -> bool,
) -> Option<Protection> {
    with_folded(parents.last().unwrap_or(&""), |parent| {
        with_folded(name, |name| {
            secret_or_its_copy(parent, name, is_folder)
                .or_else(|| {
                    (!is_folder && is_kept_with_secrets(parents, name))
                        .then_some(Protection::CredentialFile)
                })
                .or_else(|| generated(name))
                .or_else(|| {
                    is_folder.then(|| {
                        generated_here(parents.last().map(|_| parent), name, has_sibling)
                    })?
                })
        })
    })
}

fn secret_or_its_copy(parent: &str, name: &str, is_folder: bool) -> Option<Protection> {
    let rule = |name: &str| {
        // A workflow is named for its job, such as `rotate-secrets.yml`.
        let is_workflow =
            parent == "workflows" && matches!(split_extension(name).1, "yml" | "yaml");
        secret(name)
            .or_else(|| secret_in(parent, name))
            .or_else(|| (!is_folder && !is_workflow).then(|| secret_file(name))?)
    };
    let mut originals =
        std::iter::successors(original(name), |name| original(name)).take(MAX_BACKUP_MARKS);
    rule(name)
        // An editor hides its copy of `id_rsa` as `.id_rsa.swp`.
        .or_else(|| originals.find_map(|name| rule(name).or_else(|| rule(name.strip_prefix('.')?))))
}

/// A `secrets` folder may be a package about them, so only its data files are protected.
fn is_kept_with_secrets(parents: &[&str], name: &str) -> bool {
    is_data(split_extension(name).1)
        && !matches!(
            name,
            "package.json"
                | "tsconfig.json"
                | "cargo.toml"
                | "pyproject.toml"
                | "pom.xml"
                | "makefile"
                | "dockerfile"
                | "cmakelists.txt"
                | "gemfile"
                | "rakefile"
                | "justfile"
                | "license"
        )
        && parents.iter().any(|parent| is_for_secrets(parent))
}

/// Whether a folder's name protects the data files in it, at every depth.
pub(crate) fn is_for_secrets(folder: &str) -> bool {
    with_folded(folder, |folder| matches!(folder, "secrets" | "credentials"))
}

/// Names that are secret as a file, a folder or a link.
fn secret(name: &str) -> Option<Protection> {
    if name.starts_with(".env") || name.ends_with(".env") {
        return Some(Protection::Environment);
    }
    Some(match name {
        ".git" | ".hg" | ".svn" | ".bzr" | ".jj" | ".sl" | ".pijul" | "_darcs" | ".fslckout"
        | "_fossil_" => Protection::VersionControl,
        ".ssh"
        | ".aws"
        | ".azure"
        | ".gnupg"
        | ".kube"
        | ".oci"
        | ".gcloud"
        | ".gsutil"
        | ".password-store"
        | ".secrets"
        | ".credentials"
        | ".pki"
        | ".mcp-auth"
        | ".agentbean"
        | ".agentbridge"
        | ".terraform.d"
        | "terraform.tfstate.d" => Protection::CredentialFolder,
        ".flaskenv" | ".dev.vars" | ".renviron" => Protection::Environment,
        ".npmrc"
        | ".yarnrc"
        | ".netrc"
        | "_netrc"
        | ".pypirc"
        | ".git-credentials"
        | ".gitcookies"
        | ".pgpass"
        | "pgpass.conf"
        | ".pg_service.conf"
        | ".my.cnf"
        | ".mylogin.cnf"
        | ".htpasswd"
        | "htpasswd"
        | ".htdigest"
        | ".dockercfg"
        | ".dockerconfigjson"
        | ".s3cfg"
        | ".boto"
        | ".passwd-s3fs"
        | ".terraformrc"
        | ".databrickscfg"
        | ".authinfo"
        | ".msmtprc"
        | ".fetchmailrc"
        | ".sentryclirc"
        | ".erlang.cookie"
        | ".xauthority"
        | ".claude.json"
        | "rclone.conf"
        | "kaggle.json"
        | "local.settings.json"
        | "wp-config.php"
        | "logins.json"
        | "cookies.txt"
        | "accesstokens.json" => Protection::CredentialFile,
        ".history"
        | ".histfile"
        | ".zhistory"
        | ".dbshell"
        | ".rhistory"
        | ".viminfo"
        | "fish_history"
        | "consolehost_history.txt" => Protection::History,
        _ if name.starts_with('.') && name.ends_with("_history") => Protection::History,
        _ => return None,
    })
}

/// Plain names that are secret inside one tool's folder. The root's name is empty.
fn secret_in(parent: &str, name: &str) -> Option<Protection> {
    match (parent, name) {
        (
            ".config",
            "gcloud" | "gh" | "hub" | "glab-cli" | "github-copilot" | "op" | "doctl" | "sops",
        )
        | ("library", "keychains")
        | ("share", "keyrings") => Some(Protection::CredentialFolder),
        (".docker" | ".copilot", "config.json")
        | (
            "" | ".codex" | "opencode" | ".composer" | "composer" | "containers" | ".vercel"
            | ".cursor",
            "auth.json",
        )
        | (".m2", "settings.xml" | "settings-security.xml")
        | (".bundle", "config")
        | ("etc", "shadow" | "gshadow") => Some(Protection::CredentialFile),
        _ => None,
    }
}

/// Names that are secret only as a file: a `token` folder is ordinary code.
fn secret_file(name: &str) -> Option<Protection> {
    let (stem, extension) = split_extension(name);
    match extension {
        "pem" | "key" | "p8" | "p12" | "pfx" | "pk8" | "pkcs8" | "pkcs12" | "ppk" | "jks"
        | "jceks" | "bks" | "keystore" | "keychain" | "keychain-db" | "keyring" | "keytab"
        | "kdb" | "kdbx" | "snk" | "pvk" | "priv" => return Some(Protection::Key),
        "tfstate" | "tfvars" | "ovpn" | "kubeconfig" | "publishsettings" | "htpasswd" | "token"
        | "secret" | "secrets" | "credentials" | "creds" | "password" | "jwt" => {
            return Some(Protection::CredentialFile);
        }
        _ if !is_data(extension) => return None,
        _ => {}
    }
    if stem.ends_with(".env") {
        return Some(Protection::Environment);
    }
    let stem = stem.strip_prefix('.').unwrap_or(stem);
    let is_ssh_key =
        ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| stem.starts_with(key))
            || (stem.starts_with("ssh_host_") && stem.ends_with("_key"));
    if is_ssh_key {
        return Some(Protection::Key);
    }
    // `credentials (1).json` and `secrets.prod.yaml` are as secret as their plain forms.
    let mut stems = std::iter::successors(Some(stem), |stem| {
        original(stem).or_else(|| Some(stem.rsplit_once('.')?.0))
    })
    .take(MAX_BACKUP_MARKS);
    // Google's is JSON. Kubernetes' `serviceaccount.yaml` holds no key.
    let is_service_account = extension == "json"
        && ["service-account", "service_account", "serviceaccount"]
            .iter()
            .any(|word| stem.contains(word));
    (is_service_account || stems.any(names_a_credential)).then_some(Protection::CredentialFile)
}

fn names_a_credential(stem: &str) -> bool {
    let mut words = stem.rsplit(['.', '-', '_', ' ']);
    let (last, before) = (words.next().unwrap_or(""), words.next());
    match (before, last) {
        (
            _,
            "credentials" | "creds" | "secrets" | "secret" | "passwords" | "kubeconfig" | "apikey"
            | "apikeys" | "accesskeys" | "privatekey" | "privkey" | "serviceaccountkey" | "tfvars",
        )
        | (None, "token" | "tokens" | "password" | "passwd" | "credential")
        | (
            Some(
                "access" | "refresh" | "auth" | "oauth" | "api" | "admin" | "bot" | "vault"
                | "github" | "gh" | "npm" | "hf",
            ),
            "token" | "tokens",
        )
        | (
            Some(
                "api" | "private" | "secret" | "access" | "account" | "deploy" | "master"
                | "signing" | "sa",
            ),
            "key" | "keys",
        )
        | (Some("vault" | "db" | "root" | "admin"), "pass" | "password") => true,
        _ => stem.starts_with("client_secret_") || stem.contains("firebase-adminsdk"),
    }
}

/// Extensions under which a file named `credentials` holds them, and not code or prose about them.
fn is_data(extension: &str) -> bool {
    matches!(
        extension,
        "" | "json"
            | "jsonc"
            | "json5"
            | "yaml"
            | "yml"
            | "toml"
            | "ini"
            | "cfg"
            | "conf"
            | "config"
            | "properties"
            | "xml"
            | "plist"
            | "txt"
            | "csv"
            | "tsv"
            | "db"
            | "dat"
            | "enc"
            | "gpg"
            | "asc"
            | "pickle"
            | "local"
            | "dev"
            | "development"
            | "staging"
            | "prod"
            | "production"
    )
}

/// A leading dot begins no extension.
fn split_extension(name: &str) -> (&str, &str) {
    match name.bytes().rposition(|byte| byte == b'.') {
        None | Some(0) => (name, ""),
        Some(dot) => (&name[..dot], &name[dot + 1..]),
    }
}

/// Names that only tools use.
fn generated(name: &str) -> Option<Protection> {
    match name {
        "node_modules" | "bower_components" | "jspm_packages" | ".pnpm-store" | ".yarn"
        | "site-packages" | "dist-packages" | "__pypackages__" | ".venv" | ".virtualenv"
        | ".tox" | ".nox" | ".eggs" | ".pixi" | ".conda" | ".direnv" | ".terraform" => {
            Some(Protection::Dependencies)
        }
        "__pycache__" | ".mypy_cache" | ".pytest_cache" | ".ruff_cache" | ".next" | ".nuxt"
        | ".output" | ".svelte-kit" | ".angular" | ".turbo" | ".parcel-cache" | ".nyc_output"
        | ".gradle" | ".dart_tool" | ".stack-work" | "dist-newstyle" | ".zig-cache" | "zig-out"
        | ".serverless" | ".aws-sam" | "cdk.out" | "cmakefiles" | "deriveddata" => {
            Some(Protection::BuildOutput)
        }
        _ => None,
    }
}

/// Folder names that people use too. They are a tool's at the root, or beside that tool's manifest.
fn generated_here(
    parent: Option<&str>,
    name: &str,
    has_sibling: &mut dyn FnMut(&str) -> bool,
) -> Option<Protection> {
    use Protection::{BuildOutput, Dependencies};
    let (protection, at_root, manifests): (_, _, &[&str]) = match name {
        "target" => (BuildOutput, true, &["Cargo.toml", "pom.xml", "build.sbt", "project.clj"]),
        "dist" => (
            BuildOutput,
            true,
            &["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod"],
        ),
        "build" if parent != Some("src") => (
            BuildOutput,
            true,
            &[
                "package.json",
                "pyproject.toml",
                "setup.py",
                "build.gradle",
                "build.gradle.kts",
                "CMakeLists.txt",
                "meson.build",
                "pubspec.yaml",
            ],
        ),
        "out" => (
            BuildOutput,
            true,
            &["package.json", "build.gradle", "build.gradle.kts", "CMakeLists.txt"],
        ),
        "vendor" => (
            Dependencies,
            true,
            &["go.mod", "composer.json", "Gemfile", "Cargo.toml", "package.json"],
        ),
        "venv" => (Dependencies, true, &["pyproject.toml", "requirements.txt", "setup.py"]),
        "_build" => (BuildOutput, true, &["mix.exs", "dune-project", "conf.py"]),
        ".build" => (BuildOutput, false, &["Package.swift"]),
        "coverage" => (BuildOutput, false, &["package.json"]),
        "deps" => (Dependencies, false, &["mix.exs"]),
        "pods" => (Dependencies, false, &["Podfile"]),
        // A virtual environment can have any name, and `env` is often source: its marker decides.
        "bin" | "scripts" | "lib" | "lib64" | "include" | "share" if parent?.contains("env") => {
            (Dependencies, false, &["pyvenv.cfg"])
        }
        _ => return None,
    };
    ((at_root && parent.is_none()) || manifests.iter().any(|manifest| has_sibling(manifest)))
        .then_some(protection)
}
