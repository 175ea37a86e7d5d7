//! What this device can run, and telling the hub when that changes.

use agentbean_client::Connection;
use agentbean_contracts::{limits::PROTOCOL_VERSION, *};

use crate::{Error, Settings, check_setup, full_path, runtimes};

/// The device's agents, and what the hub was last told.
#[derive(Default)]
pub(crate) struct Inventory {
    pub(crate) agents: Vec<BoundAgent>,
    told: Option<DeviceHello>,
}

impl Inventory {
    /// Makes the next report go out even if nothing here has changed, since its answer may have.
    pub(crate) fn invalidate(&mut self) {
        self.told = None;
    }

    /// Looks at the machine, and tells the hub unless it knows.
    pub(crate) async fn report(
        &mut self,
        hub: &Connection,
        settings: &Settings,
    ) -> Result<(), Error> {
        // The answer may bring new agents, and those need looking at too.
        loop {
            let (agents, settings) = (self.agents.clone(), settings.clone());
            let hello = tokio::task::spawn_blocking(move || inspect(&agents, settings))
                .await
                .map_err(|_| Error::Stopped)?;
            if self.told.as_ref() == Some(&hello) {
                return Ok(());
            }
            self.agents = hub.call(hello.clone()).await?.agents;
            self.told = Some(hello);
        }
    }
}

fn inspect(agents: &[BoundAgent], settings: Settings) -> DeviceHello {
    let check = |agent: &BoundAgent| AgentCheck {
        agent_id: agent.id,
        problem: match check_setup(&settings.catalogue, &agent.setup)
            .map_err(|error| error.failure().kind)
        {
            // A problem would keep its requests queued, and they are to fail with the cause.
            _ if !settings.runs_agents => None,
            Err(FailureKind::FolderMissing) => Some(AgentProblem::FolderMissing),
            Err(FailureKind::RuntimeMissing) => Some(AgentProblem::RuntimeMissing),
            // Waiting would not mend anything else, so its runs fail with the cause.
            _ => None,
        },
        real_folder: full_path(agent.setup.folder.as_ref()).ok(),
    };
    DeviceHello {
        protocol: PROTOCOL_VERSION,
        checks: agents.iter().map(check).collect(),
        facts: DeviceFacts {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            system: std::env::consts::OS.to_owned(),
            runtimes: if settings.runs_agents {
                runtimes::scan(&settings.catalogue)
            } else {
                Vec::new()
            },
            suggested_folder: settings.suggested_folder,
        },
    }
}
