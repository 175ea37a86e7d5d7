//! `agentbean up`.

use std::path::Path;

use agentbean_bins::{HostedHub, HubOptions, say, sign_in_link, stop_requested};
use agentbean_client::Home;
use agentbean_contracts::{Agent, ListAgents, SCOUT_RUNTIME as SCOUT};
use agentbean_device::{Catalogue, Settings, offer_runtimes, offer_scout, project_folder};
use anyhow::Result;

pub(crate) async fn run(home: &Home, options: &HubOptions) -> Result<()> {
    let stop = stop_requested()?;
    let mut settings = Settings::in_home(home, home.local_device_folder());
    settings.catalogue = Catalogue::load(&home.runtimes_file())?;
    settings.suggested_folder = project_folder(".".as_ref());

    let hub = HostedHub::start(home, options).await?;
    let (profile, device) = hub.start_device(settings.clone()).await?;
    offer_runtimes(&hub.admin, &profile, &settings).await?;
    offer_scout(&hub.admin, &profile, &settings).await?;

    let agents = hub
        .admin
        .all(|paging| ListAgents { team_id: hub.team_id, channel_id: None, paging })
        .await?;
    let summary = summary(&agents, settings.suggested_folder.as_deref().map(Path::new));
    let public = home.public_url().map(|url| format!("\n  Public:  {url}")).unwrap_or_default();
    let link = sign_in_link(&hub.admin).await?;
    let note = "The link works once; `agentbean open` makes another. Press Ctrl-C to stop.";
    say(&format!(
        "AgentBean is running.\n\n  Sign in: {link}\n  Agents:  {summary}{public}\n\n{note}"
    ))?;
    hub.run_with(device, stop).await
}

/// Who there is, and what to do first.
fn summary(agents: &[Agent], project: Option<&Path>) -> String {
    let describe = |agent: &Agent| match &agent.folder_name {
        Some(folder) => format!("@{} (in {folder})", agent.name),
        None => format!("@{} (paired)", agent.name),
    };
    let names = agents.iter().map(describe).collect::<Vec<_>>().join(", ");
    let is_here = |agent: &&Agent| {
        project.zip(agent.folder_name.as_ref()).is_some_and(|(here, folder)| here.ends_with(folder))
    };
    let has_scout = (agents.iter().filter(is_here))
        .any(|agent| agent.name == SCOUT && agent.runtime.as_deref() == Some(SCOUT));
    match (project, has_scout) {
        (_, true) => format!(
            "{names}\n  Try:     \"@{SCOUT} find TODO\" on the page, or: agentbean ask {SCOUT} \"find TODO\"\n           \
             @{SCOUT} searches and shows this folder's files. It is not a language model."
        ),
        (None, _) if agents.is_empty() => {
            "none yet. Start in a project's folder, or add one on the page.".to_owned()
        }
        (Some(_), _) if agents.is_empty() => "none yet. Add one on the page.".to_owned(),
        (Some(_), _) if !agents.iter().any(|agent| is_here(&agent)) => format!(
            "{names}\n           None works in this folder. Add one: agentbean agent add NAME --runtime claude (or scout)"
        ),
        _ => names,
    }
}
