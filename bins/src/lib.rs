//! What the binaries share. It is no API: embed the `agentbean-*` crates instead.

use std::{
    io::{self, Write},
    net::Ipv4Addr,
    process::ExitCode,
};

use agentbean_client::{Client, Home, HubLock};
use agentbean_contracts::{CreateSignInLink, TeamId};
use agentbean_hub::{Hub, Settings};
use agentbean_store::SqliteStore;
use anyhow::{Context, Result, anyhow};
use tokio::{net::TcpListener, task::JoinHandle};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

/// A request is allocated on one thread and freed on another, which system allocators do slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The options of a command that runs a hub.
#[derive(Debug, clap::Args)]
pub struct HubOptions {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 4100)]
    port: u16,
    /// The runs that one person or agent may start in a minute
    #[arg(long, value_name = "N", default_value_t = Settings::default().runs_per_minute, value_parser = clap::value_parser!(u32).range(1..))]
    runs_per_minute: u32,
}

/// The hub of a home folder, being served.
#[derive(Debug)]
pub struct HostedHub {
    /// A client that acts as its administrator.
    pub admin: Client,
    /// The administrator's team.
    pub team_id: TeamId,
    hub: Hub,
    serving: JoinHandle<io::Result<()>>,
    _lock: HubLock,
}

impl HostedHub {
    /// Claims the folder and the port, opens the database, and starts to serve.
    pub async fn start(home: &Home, options: &HubOptions) -> Result<Self> {
        let lock = home.lock_hub()?;
        let port = options.port;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
            let cause = if error.kind() == io::ErrorKind::AddrInUse {
                "it is in use".to_owned()
            } else {
                error.to_string()
            };
            anyhow!("cannot listen on port {port}: {cause}; choose another with --port")
        })?;
        let database = lock.database();
        let store = SqliteStore::open(&database)
            .with_context(|| format!("cannot open {}", database.display()))?;
        let mut settings = Settings::default();
        settings.runs_per_minute = options.runs_per_minute;
        let hub = Hub::start(store, settings);

        let admin =
            match std::env::var_os("AGENTBEAN_ADMIN_TOKEN").filter(|token| !token.is_empty()) {
                Some(token) => hub
                    .set_admin_token(token.to_string_lossy().trim())
                    .await
                    .context("AGENTBEAN_ADMIN_TOKEN")?,
                None => {
                    hub.set_admin_token(&home.token()?.map_or_else(agentbean_hub::new_token, Ok)?)
                        .await?
                }
            };
        let url = format!("http://{}", listener.local_addr()?);
        lock.publish(&url, &admin.token)?;
        let serving = tokio::spawn(hub.clone().serve(listener, pages()));
        Ok(Self {
            admin: Client::new(&url, &admin.token)?,
            team_id: admin.team_id,
            hub,
            serving,
            _lock: lock,
        })
    }

    /// Stops serving, once the requests in flight are answered.
    pub async fn stop(self) -> Result<()> {
        self.hub.stop();
        Ok(self.serving.await??)
    }
}

#[cfg(feature = "web")]
fn pages() -> axum::Router {
    agentbean_web::router()
}

#[cfg(not(feature = "web"))]
fn pages() -> axum::Router {
    let note = "This build has no web UI. Install it without --no-default-features to get one.\n";
    axum::Router::new().fallback(async move || (axum::http::StatusCode::NOT_FOUND, note))
}

/// A new one-time link that signs a browser in as the client's person.
pub async fn sign_in_link(client: &Client) -> Result<String> {
    Ok(format!("{}{}", client.url(), client.call(CreateSignInLink {}).await?.path))
}

/// Starts to listen for Ctrl-C and SIGTERM. The future waits for the first.
#[cfg(unix)]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Starts to listen for Ctrl-C. The future waits for it.
#[cfg(windows)]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// Runs a command with logging set up, and turns its error into a message and an exit code.
pub fn run(command: impl Future<Output = Result<ExitCode>>) -> ExitCode {
    let result = start_logging().and_then(|()| {
        let runtime = tokio::runtime::Runtime::new()?;
        runtime.block_on(command)
    });
    result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error:#}");
        ExitCode::FAILURE
    })
}

fn start_logging() -> Result<()> {
    let filter = std::env::var("AGENTBEAN_LOG").unwrap_or_else(|_| "warn".to_owned());
    let filter: Targets = filter
        .parse()
        .context("AGENTBEAN_LOG must look like `debug` or `agentbean_device=debug`")?;
    Ok(tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(filter)
        .try_init()?)
}
