//! A typed client for an AgentBean hub.
//!
//! [`Client`] calls operations over HTTP. [`Client::connect`] opens a WebSocket that carries the same
//! calls and a team's events, and reconnects by itself. [`Client::ask`] follows one request to an
//! agent, and [`Home`] finds the hub that runs on this machine.
//!
//! ```
//! use agentbean_client::{Client, Update, contracts::*};
//!
//! # #[tokio::main] async fn main() -> agentbean_testkit::hub::Result<()> {
//! # let hub = agentbean_testkit::hub::TestHub::start().await?;
//! # let (url, token, channel) = (hub.url(), hub.admin().token.as_str(), hub.channel());
//! let client = Client::new(url, token)?;
//! let me = client.call(WhoAmI {}).await?;
//!
//! let (_connection, mut events) = client.connect(me.team_id, None);
//! events.connected().await?;
//! client.call(SendMessage::new(channel, "hello")).await?;
//!
//! let Update::Event { event: Event::MessageCreated { message }, .. } = events.next().await? else {
//!     panic!("the message comes first");
//! };
//! assert_eq!(message.body, "hello");
//! # Ok(()) }
//! ```
//!
//! # Features
//!
//! - `tls` (default): hubs at `https://` addresses, through rustls.

mod ask;
mod error;
mod home;
mod http;
mod identity;
mod socket;

pub use agentbean_contracts as contracts;
pub use ask::{Answer, AnswerEvent};
pub use error::Error;
pub use home::{Home, HomeError, HubLock, create_private_folder, write_private_file};
pub use http::Client;
pub use identity::{IdentityError, SavedIdentity};
pub use socket::{Connection, Events, Update};
