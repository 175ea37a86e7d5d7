//! `agentbean device`.

use agentbean_bins::say;
use agentbean_client::Home;
use agentbean_contracts::{CreateDeviceInvite, WhoAmI};
use agentbean_device::{Profile, profile_folder};
use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a code with which another machine joins this hub, and print the command to run there
    Invite,
    /// Join a hub as one of its devices
    Connect(Connect),
}

#[derive(clap::Args)]
pub(crate) struct Connect {
    /// The code from `agentbean device invite` or the web UI; it works once
    #[arg(long, value_name = "CODE")]
    invite_code: String,
    /// The hub's address
    #[arg(long, value_name = "URL")]
    server_url: String,
    /// A name for this connection, on this machine
    #[arg(long, value_name = "ID", default_value = "default")]
    profile_id: String,
    /// Install no background service; you run `agentbean-daemon` yourself
    #[arg(long)]
    no_service: bool,
    /// Accept plain http to another machine, which anyone on the network can read and change
    #[arg(long)]
    allow_http: bool,
}

pub(crate) async fn run(home: &Home, command: Command) -> Result<()> {
    let said = match command {
        Command::Invite => invite(home).await?,
        Command::Connect(options) => connect(home, options).await?,
    };
    Ok(say(&said)?)
}

async fn invite(home: &Home) -> Result<String> {
    let client = home.client()?;
    let team_id = client.call(WhoAmI {}).await?.team_id;
    let code = client.call(CreateDeviceInvite { team_id }).await?.code;
    let public = home.public_url();
    let url = public.as_deref().unwrap_or(client.url());
    let reach = match &public {
        None => {
            "\nOnly this machine reaches that address. For another, put the hub behind a TLS proxy or tunnel,\nand start it with --public-url."
        }
        Some(url) if url.starts_with("http:") => {
            "\nThat address is not encrypted, so the command is refused unless you add --allow-http."
        }
        Some(_) => "",
    };
    Ok(format!(
        "Run this on the machine that is to join:\n\n  \
         agentbean device connect --invite-code {code} --server-url {url} --profile-id default --no-service\n\n\
         The code works once and expires soon. Whoever has it can add a device as you.{reach}"
    ))
}

async fn connect(home: &Home, options: Connect) -> Result<String> {
    let Connect { invite_code, server_url, profile_id, no_service, allow_http } = options;
    let folder = profile_folder(home, &profile_id)?;
    let profile = Profile::redeem(&folder, &server_url, &invite_code, allow_http).await?;
    let service =
        if no_service { "" } else { "No service was installed: this version has none.\n" };
    Ok(format!(
        "Joined {} as the profile {profile_id}.\n{service}\
         Next: run `agentbean-daemon` and leave it running (restart it if it already runs). Then share a\n\
         folder with `agentbean share DIR`, or add agents in the hub's web UI.",
        profile.server_url
    ))
}
