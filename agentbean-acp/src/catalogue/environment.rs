//! Which of our environment variables an agent gets.

use std::ffi::OsStr;

use super::Runtime;

#[rustfmt::skip]
const BASICS: &[&str] = &[
    "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TMP", "TEMP", "TZ", "LANG", "LANGUAGE",
    "LC_*", "XDG_*", "DO_NOT_TRACK", "NO_BROWSER", "NO_COLOR",
    // The key ring, where runtimes keep their sign-in.
    "DBUS_SESSION_BUS_ADDRESS",
    // Toolchains and version managers.
    "CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOROOT", "JAVA_HOME", "PYENV_ROOT", "NVM_DIR",
    "VOLTA_HOME", "PNPM_HOME", "BUN_INSTALL", "ASDF_DATA_DIR", "MISE_DATA_DIR",
    // Windows.
    "ALLUSERSPROFILE", "APPDATA", "COMMONPROGRAMFILES*", "COMSPEC", "HOMEDRIVE", "HOMEPATH",
    "LOCALAPPDATA", "NUMBER_OF_PROCESSORS", "OS", "PATHEXT", "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA", "PROGRAMFILES*", "PROGRAMW6432", "PSMODULEPATH", "SYSTEMDRIVE", "SYSTEMROOT",
    "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR",
    // Proxies and certificates.
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_USE_ENV_PROXY", "SSL_CERT_FILE",
    "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
];

/// For runtimes that work with any provider's models.
#[rustfmt::skip]
const PROVIDERS: &[&str] = &[
    "ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "GEMINI_*", "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_*", "DEEPSEEK_*", "MISTRAL_*", "GROQ_*", "XAI_*",
    "MOONSHOT_*", "KIMI_*", "MINIMAX_*", "DASHSCOPE_*", "ZAI_*", "ZHIPU_*", "CEREBRAS_*", "OLLAMA_*",
];

/// Whether an agent of this runtime gets the variable from our own environment.
pub(super) fn is_inherited(runtime: &Runtime, name: &OsStr) -> bool {
    let providers = if runtime.any_provider { PROVIDERS } else { &[] };
    let own = runtime.variables.iter().map(String::as_str);
    BASICS.iter().chain(providers).copied().chain(own).any(|pattern| matches(pattern, name))
}

/// Whether the variable is AgentBean's own, which could let an agent approve its own requests.
pub(super) fn is_ours(name: &OsStr) -> bool {
    matches("AGENTBEAN_*", name)
}

/// Ignores letter case, as Windows does and as proxy variables need.
fn matches(pattern: &str, name: &OsStr) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => (name.as_encoded_bytes().get(..prefix.len()))
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes())),
        None => name.eq_ignore_ascii_case(pattern),
    }
}
