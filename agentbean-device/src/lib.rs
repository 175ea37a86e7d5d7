//! The AgentBean daemon as a library: it takes a hub's dispatches and runs them on local agents.
//!
//! A device connects outward only, and trusts its hub: it starts whatever agents its owner has set up
//! there. It keeps nothing but its [`Profile`] and the results that the hub has yet to acknowledge.
//!
//! ```
//! use agentbean_client::contracts::*;
//! use agentbean_device::{Device, Profile, Settings};
//!
//! # #[tokio::main] async fn main() -> agentbean_testkit::hub::Result<()> {
//! # let hub = agentbean_testkit::hub::TestHub::start().await?;
//! # let (owner, team_id, state) = (hub.client(), hub.admin().team_id, tempfile::tempdir()?);
//! let profile = Profile::register(owner, team_id).await?;
//! let mut device = Device::start(&profile, Settings::new(state.path()))?;
//! device.ready().await?;
//!
//! let devices = owner.all(|paging| ListDevices { team_id, paging }).await?;
//! assert!(devices[0].online);
//! device.stop().await?;
//! # Ok(()) }
//! ```

mod agents;
mod approvals;
mod daemon;
mod error;
mod offers;
mod outbox;
mod profile;
mod runs;
mod settings;

pub use agentbean_acp::Catalogue;
pub use daemon::Device;
pub use error::Error;
pub use offers::{full_path, offer_runtimes, project_folder};
pub use profile::Profile;
pub use settings::Settings;
