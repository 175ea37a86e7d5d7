//! `agentbean agent`.

use std::{
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use agentbean_client::{Client, Home};
use agentbean_contracts::*;
use agentbean_device::{
    Catalogue, check_setup, full_path, joined_profiles, local_device, runtime_id,
};
use agentbean_domain::names::Name;
use anyhow::{Context, Result, anyhow, ensure};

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
    /// A runtime from the catalogue, such as claude, codex or gemini, or the built-in scout
    #[arg(long, value_name = "ID", group = "launch")]
    runtime: Option<String>,
    /// Any program that speaks ACP, with its arguments
    #[arg(last = true, group = "launch")]
    command: Vec<String>,
}

pub(crate) async fn run(home: &Home, command: Command) -> Result<()> {
    let client = hub_here(home)?;
    let team_id = client.call(WhoAmI {}).await?.team_id;
    let lines = match command {
        Command::Add(options) => {
            vec![format!("Added {}", describe(&add(home, &client, team_id, options).await?))]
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

/// A machine that only joined a hub has its own credential, and no person's.
fn hub_here(home: &Home) -> Result<Client> {
    home.client().map_err(|error| match joined_profiles(home) {
        Ok(joined) if !joined.is_empty() => anyhow!(
            "this machine has joined a hub elsewhere, and runs none; manage its agents in that hub's web UI, or start a hub here with `agentbean up`"
        ),
        _ => error.into(),
    })
}

async fn add(home: &Home, client: &Client, team_id: TeamId, options: Add) -> Result<Agent> {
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
        Some(id) => Launch::Runtime { id: runtime_id(&catalogue, &id)?.to_owned() },
        None => Launch::Command { command },
    };
    ensure!(
        model.is_none() || launch != Launch::Runtime { id: SCOUT_RUNTIME.to_owned() },
        "the scout is not a language model; leave out --model"
    );
    let setup = AgentSetup { launch, folder, mode, model };
    let device = local_device(home, client, team_id).await?;
    let device = device.context("this hub runs no device; start it with `agentbean up`")?;
    ensure!(
        device.facts.is_none_or(|facts| !facts.runtimes.is_empty()),
        "`agentbean gateway` runs no agents; stop it, and start `agentbean up`"
    );
    check_setup(&catalogue, &setup)?;
    Ok(client.call(CreateAgent { device_id: device.id, name, setup, offered: false }).await?)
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
    let Agent { name, status, .. } = agent;
    let (Some(folder_name), Some(mode)) = (&agent.folder_name, agent.mode) else {
        return format!(
            "@{name}: paired, level {}, {status}",
            agent.level.unwrap_or(AccessLevel::ChatOnly)
        );
    };
    let runtime = agent.runtime.as_deref().unwrap_or("a command");
    let risk = if mode.risk() == Risk::Normal {
        String::new()
    } else {
        format!(" (risk: {})", mode.risk())
    };
    let problem = agent.problem.map(|problem| format!(" ({problem})")).unwrap_or_default();
    format!("@{name}: {runtime} in {folder_name}, mode {mode}{risk}, {status}{problem}")
}
