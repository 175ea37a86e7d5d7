//! What each agent needs in order to use the scripted model when it is launched with no options.

use serde_json::{Value, json};

use crate::model::MODEL_NAME;

const MADE_UP_KEY: &str = "made-up-key";

/// A third-party agent that the rig can set up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
#[non_exhaustive]
pub enum RealAgent {
    /// Claude, launched as `claude-agent-acp`.
    Claude,
    /// CodeBuddy, launched as `codebuddy --acp`.
    CodeBuddy,
    /// Gemini CLI, launched as `gemini --acp`.
    Gemini,
}

/// A launcher may pass on only the variables with the agent's own prefix, so the rest are in files.
pub(super) struct Setup {
    /// The agent's folder in the home.
    pub folder: &'static str,
    pub files: Vec<(&'static str, Value)>,
    pub variables: Vec<(&'static str, String)>,
}

impl RealAgent {
    /// Every agent.
    pub const ALL: [Self; 3] = [Self::Claude, Self::CodeBuddy, Self::Gemini];

    /// Its id in AgentBean's runtime catalogue.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::CodeBuddy => "codebuddy",
            Self::Gemini => "gemini",
        }
    }

    /// The name of its program on the rig's `PATH`.
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude-agent-acp",
            Self::CodeBuddy | Self::Gemini => self.id(),
        }
    }

    pub(super) fn setup(self, model_url: &str) -> Setup {
        match self {
            Self::Claude => claude(model_url),
            Self::CodeBuddy => codebuddy(model_url),
            Self::Gemini => gemini(model_url),
        }
    }
}

fn claude(url: &str) -> Setup {
    let settings = json!({
        "env": { "DISABLE_AUTOUPDATER": "1", "DISABLE_ERROR_REPORTING": "1", "DISABLE_TELEMETRY": "1" },
    });
    Setup {
        folder: ".claude",
        files: vec![("settings.json", settings)],
        variables: vec![
            ("ANTHROPIC_API_KEY", MADE_UP_KEY.into()),
            ("ANTHROPIC_BASE_URL", url.into()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
        ],
    }
}

fn codebuddy(url: &str) -> Setup {
    let settings = json!({
        "model": MODEL_NAME,
        "env": { "DISABLE_AUTOUPDATER": "1", "DISABLE_GALILEO": "1", "DISABLE_TELEMETRY": "1" },
    });
    let model = json!({
        "id": MODEL_NAME,
        "name": "Scripted",
        "vendor": "OpenAI",
        "apiKey": MADE_UP_KEY,
        "url": format!("{url}/v1/chat/completions"),
        "maxInputTokens": 200_000,
        "maxOutputTokens": 8192,
        "supportsToolCall": true,
    });
    Setup {
        folder: ".codebuddy",
        files: vec![("settings.json", settings), ("models.json", json!({ "models": [model] }))],
        variables: vec![
            ("CODEBUDDY_API_KEY", MADE_UP_KEY.into()),
            ("CODEBUDDY_BASE_URL", format!("{url}/v1")),
            ("CODEBUDDY_DISABLE_PLUGIN_INSTALLS", "1".into()),
            ("CODEBUDDY_REMOTE_CONFIG_DISABLED", "1".into()),
        ],
    }
}

fn gemini(url: &str) -> Setup {
    let settings = json!({
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
        // Left on `auto`, it first asks a model which model to use.
        "model": { "name": "gemini-2.5-flash" },
        "privacy": { "usageStatisticsEnabled": false },
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "telemetry": { "enabled": false },
    });
    Setup {
        folder: ".gemini",
        files: vec![("settings.json", settings)],
        variables: vec![
            ("GEMINI_API_KEY", MADE_UP_KEY.into()),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true".into()),
            ("GOOGLE_GEMINI_BASE_URL", url.into()),
        ],
    }
}
