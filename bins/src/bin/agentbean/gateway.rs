//! `agentbean gateway`.

use std::env;

use agentbean_bins::{HostedHub, say, sign_in_link, stop_requested};
use agentbean_client::Home;
use agentbean_contracts::{ErrorCode, Project};
use agentbean_device::{Error, GatewaySettings, Settings, Sharing};
use anyhow::{Context, Result, anyhow};

#[derive(clap::Args)]
#[command(after_help = "\
AGENTBRIDGE_HOST, _PORT, _ADMIN_TOKEN, _DB_PATH, _PROJECT_ROOT and _PROJECT_NAME are read from the
environment, or else from .env in this folder. The project is this folder unless another is named.")]
pub(crate) struct Options {
    /// The port on loopback; 0 picks a free one [default: AGENTBRIDGE_PORT, or 17890]
    #[arg(long)]
    port: Option<u16>,
}

pub(crate) async fn run(home: &Home, options: Options) -> Result<()> {
    let stop = stop_requested()?;
    let here = env::current_dir().context("cannot use the current folder; start in another")?;
    let gateway = GatewaySettings::load(&here, |name| match (name, options.port) {
        ("AGENTBRIDGE_PORT", Some(port)) => Some(port.to_string().into()),
        _ => env::var_os(name),
    })?;

    let hub = HostedHub::start_gateway(home, &gateway).await?;
    let mut settings = Settings::in_home(home, &hub.device_folder);
    settings.runs_agents = false;
    settings.private_paths.extend(gateway.database);
    let (profile, device) = hub.start_device(settings).await?;

    let sharing = Sharing::new(&profile)?;
    let root = gateway.project_root.as_deref();
    let set = sharing.set_root(&hub.device_folder, root, gateway.project_name).await;
    let (root, unshared) = match set {
        Ok(set) => set,
        Err(error) => return hub.run_with(device, async {}).await.and(Err(cannot_share(error))),
    };
    greet(&hub, root, unshared, sharing.list().await?).await?;
    hub.run_with(device, stop).await
}

/// The hub's own words may repeat a value from `.env`. Those of the device, which have a reason, do not.
fn cannot_share(error: Error) -> anyhow::Error {
    let Error::Hub(agentbean_client::Error::Refused(refusal)) = &error else { return error.into() };
    match (refusal.code, &refusal.reason) {
        (ErrorCode::Conflict, None) => anyhow!(
            "another shared folder has the project's name; set another in AGENTBRIDGE_PROJECT_NAME"
        ),
        (ErrorCode::InvalidInput, None) => anyhow!(
            "the project's name needs a letter or digit, 64 characters at most, and no @ or backtick; set one in AGENTBRIDGE_PROJECT_NAME"
        ),
        _ => anyhow!(
            "cannot share the project (AGENTBRIDGE_PROJECT_ROOT, or else this folder): {error}"
        ),
    }
}

async fn greet(
    hub: &HostedHub,
    root: Option<Project>,
    unshared: Option<Project>,
    shared: Vec<Project>,
) -> Result<()> {
    let others =
        shared.iter().filter(|project| root.as_ref().is_none_or(|root| root.id != project.id));
    let projects: Vec<_> = root.iter().chain(others).map(crate::share::describe).collect();
    let projects = if projects.is_empty() {
        "none, since this folder is too wide. Share one: agentbean share DIR".to_owned()
    } else {
        projects.join("\n           ")
    };
    let unshared = unshared.as_ref().map(crate::share::describe).map_or_else(String::new, |old| {
        format!("Stopped sharing {old}, the last start's project. Its grants have ended.\n")
    });
    let (link, url) = (sign_in_link(&hub.admin).await?, hub.admin.url());
    Ok(say(&format!(
        "The AgentBean gateway is running. It launches no agents.\n\n  \
         Sign in: {link}\n  \
         Panel:   {url}/gateway\n  \
         Project: {projects}\n  \
         MCP:     {url}/mcp\n  \
         Next:    agentbean pair claude-code (or codex), in another terminal\n\n\
         {unshared}The sign-in link works once; `agentbean open` makes another. Press Ctrl-C to stop."
    ))?)
}
