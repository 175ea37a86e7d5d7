//! `agentbean agent`.

use std::{
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use agentbean_client::{Client, Home};
use agentbean_contracts::*;
use agentbean_device::{Catalogue, Profile, full_path};
use agentbean_domain::names::Name;
use anyhow::{Context, Result, anyhow};

use crate::terminal::inert;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add an agent that runs on this device
    Add(Add),
    /// List the team's agents
    List,
    /// Remove an agent and cancel its work; its messages stay
    Remove {
        /// The agent
        name: String,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("launch").required(true))]
pub(crate) struct Add {
    /// The name that mentions it
    name: String,
    /// Its working folder
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// plan, default, delegate, dontAsk, acceptEdits, auto, bypassPermissions or fullAccess
    #[arg(long, default_value_t)]
    mode: PermissionMode,
    /// One of the models that the agent lists
    #[arg(long)]
    model: Option<String>,
    /// A runtime from the catalogue, such as claude, codex or gemini
    #[arg(long, value_name = "ID", group = "launch")]
    runtime: Option<String>,
    /// Any program that speaks ACP, with its arguments
    #[arg(last = true, group = "launch")]
    command: Vec<String>,
}

pub(crate) async fn run(home: &Home, command: Command) -> Result<()> {
    let client = home.client()?;
    let team_id = client.call(WhoAmI {}).await?.team_id;
    let lines = match command {
        Command::Add(options) => {
            vec![format!("Added {}", describe(&add(home, &client, options).await?))]
        }
        Command::List => list(&client, team_id).await?.iter().map(describe).collect(),
        Command::Remove { name } => {
            let agent = find(&client, team_id, &name).await?;
            client.call(RemoveAgent { agent_id: agent.id }).await?;
            vec![format!("Removed @{}", agent.name)]
        }
    };
    Ok(lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", inert(line)))?)
}

async fn add(home: &Home, client: &Client, options: Add) -> Result<Agent> {
    let Add { name, dir, mode, model, runtime, mut command } = options;
    let folder = full_path(&dir).map_err(|cause| {
        anyhow!(
            "cannot use the folder {}: {cause}; create it, or name another with --dir",
            dir.display()
        )
    })?;
    // A path typed here is relative to this folder, and the agent starts in another.
    if let Some(program) =
        command.first_mut().filter(|program| Path::new(program).components().count() > 1)
    {
        *program = path::absolute(&program)?.display().to_string();
    }
    let catalogue = Catalogue::load(&home.runtimes_file())?;
    let launch = match runtime {
        Some(id) => Launch::Runtime { id: catalogue.runtime_id(&id)?.to_owned() },
        None => Launch::Command { command },
    };
    let setup = AgentSetup { launch, folder, mode, model };
    catalogue.check(&setup)?;
    let profile = Profile::load(&home.local_device_folder())?
        .context("this hub runs no device; start it with `agentbean up`")?;
    Ok(client
        .call(CreateAgent { device_id: profile.device_id, name, setup, offered: false })
        .await?)
}

async fn list(client: &Client, team_id: TeamId) -> Result<Vec<Agent>> {
    Ok(client.all(|paging| ListAgents { team_id, channel_id: None, paging }).await?)
}

/// The agent that a person means by this name.
pub(crate) async fn find(client: &Client, team_id: TeamId, name: &str) -> Result<Agent> {
    pick("agent", name, list(client, team_id).await?, |agent| &agent.name)
        .map_err(|error| anyhow!("{error}, or add it with `agentbean agent add`"))
}

/// The item with this name, whatever its letter case.
pub(crate) fn pick<T>(
    kind: &str,
    name: &str,
    items: Vec<T>,
    name_of: fn(&T) -> &String,
) -> Result<T> {
    let (key, names) = (
        Name::parse(name)?.key(),
        items.iter().map(name_of).cloned().collect::<Vec<_>>().join(", "),
    );
    let found = items
        .into_iter()
        .find(|item| Name::parse(name_of(item)).is_ok_and(|other| other.key() == key));
    found.with_context(|| format!("no {kind} is named {name:?}; use one of [{names}]"))
}

fn describe(agent: &Agent) -> String {
    let Agent { name, folder_name, mode, status, .. } = agent;
    let runtime = agent.runtime.as_deref().unwrap_or("a command");
    let risk = if mode.risk() == Risk::Normal {
        String::new()
    } else {
        format!(" (risk: {})", mode.risk())
    };
    let problem = agent.problem.map(|problem| format!(" ({problem})")).unwrap_or_default();
    format!("@{name}: {runtime} in {folder_name}, mode {mode}{risk}, {status}{problem}")
}
