//! `agentbean up`.

use std::{
    io::{self, Write},
    path::Path,
};

use agentbean_bins::{HostedHub, HubOptions, sign_in_link, stop_requested};
use agentbean_client::Home;
use agentbean_contracts::ListAgents;
use agentbean_device::{Catalogue, Device, Profile, Settings, offer_runtimes, project_folder};
use anyhow::Result;

use crate::terminal::inert;

pub(crate) async fn run(home: &Home, options: &HubOptions) -> Result<()> {
    let stop = stop_requested()?;
    let mut settings = Settings::new(home.local_device_folder());
    settings.catalogue = Catalogue::load(&home.runtimes_file())?;
    settings.suggested_folder = project_folder(".".as_ref());

    let hub = HostedHub::start(home, options).await?;
    let profile =
        Profile::load_or_register(&settings.state_folder, &hub.admin, hub.team_id).await?;
    let mut device = Device::start(&profile, settings.clone())?;
    device.ready().await?;
    offer_runtimes(&hub.admin, &profile, &settings).await?;
    greet(&hub, settings.suggested_folder.as_deref().map(Path::new)).await?;

    let ended = tokio::select! {
        () = stop => device.stop().await,
        error = device.failed() => Err(error),
    };
    hub.stop().await?;
    Ok(ended?)
}

async fn greet(hub: &HostedHub, project: Option<&Path>) -> Result<()> {
    let agents = hub
        .admin
        .all(|paging| ListAgents { team_id: hub.team_id, channel_id: None, paging })
        .await?;
    let names: Vec<_> =
        agents.iter().map(|agent| format!("@{} (in {})", agent.name, agent.folder_name)).collect();
    let names = names.join(", ");
    let summary = match project {
        None if agents.is_empty() => {
            "none yet. Start in a project's folder, or add one on the page.".to_owned()
        }
        Some(_) if agents.is_empty() => "none yet. The page shows how to install one.".to_owned(),
        Some(here) if !agents.iter().any(|agent| here.ends_with(&agent.folder_name)) => {
            format!(
                "{names}\n           None works in this folder. Add one: agentbean agent add NAME --runtime claude"
            )
        }
        _ => names,
    };
    let (link, summary) = (sign_in_link(&hub.admin).await?, inert(&summary));
    let note = "The link works once; `agentbean open` makes another. Press Ctrl-C to stop.";
    Ok(writeln!(
        io::stdout(),
        "AgentBean is running.\n\n  Sign in: {link}\n  Agents:  {summary}\n\n{note}"
    )?)
}
