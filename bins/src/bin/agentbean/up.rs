//! `agentbean up`.

use std::io::{self, Write};

use agentbean_bins::{HostedHub, HubOptions, sign_in_link, stop_requested};
use agentbean_client::Home;
use agentbean_contracts::ListAgents;
use agentbean_device::{Catalogue, Device, Profile, Settings, offer_runtimes, project_folder};
use anyhow::Result;

pub(crate) async fn run(home: &Home, options: &HubOptions) -> Result<()> {
    let stop = stop_requested()?;
    let mut settings = Settings::new(home.local_device_folder());
    settings.catalogue = Catalogue::load(&home.runtimes_file())?;
    settings.suggested_folder = project_folder(".".as_ref());

    let hub = HostedHub::start(home, options).await?;
    let profile =
        Profile::load_or_register(&settings.state_folder, &hub.admin, hub.team_id).await?;
    offer_runtimes(&hub.admin, &profile, &settings).await?;
    let in_a_project = settings.suggested_folder.is_some();
    let mut device = Device::start(&profile, settings)?;
    device.ready().await?;
    greet(&hub, in_a_project).await?;

    let ended = tokio::select! {
        () = stop => device.stop().await,
        error = device.failed() => Err(error),
    };
    hub.stop().await?;
    Ok(ended?)
}

async fn greet(hub: &HostedHub, in_a_project: bool) -> Result<()> {
    let agents = hub
        .admin
        .all(|paging| ListAgents { team_id: hub.team_id, channel_id: None, paging })
        .await?;
    let agents: Vec<_> =
        agents.iter().map(|agent| format!("@{} (in {})", agent.name, agent.folder_name)).collect();
    let agents = match agents.join(", ") {
        list if !list.is_empty() => crate::terminal::inert(&list),
        _ if in_a_project => "none yet. The page shows how to install one.".to_owned(),
        _ => "none yet. Start in a project's folder, or add one on the page.".to_owned(),
    };
    let link = sign_in_link(&hub.admin).await?;
    let note = "The link works once; `agentbean open` makes another. Press Ctrl-C to stop.";
    Ok(writeln!(
        io::stdout(),
        "AgentBean is running.\n\n  Sign in: {link}\n  Agents:  {agents}\n\n{note}"
    )?)
}
