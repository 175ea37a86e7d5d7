//! The hub: its parts, and its start and end.

use std::{io, sync::Arc};

use agentbean_contracts::{Ack, ApiError, Operation};
use agentbean_mcp::HttpService;
use agentbean_store::Store;
use axum::{Router, serve::ListenerExt};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Settings, auth::TokenHash, database::Database, error::Error, events::Delivery,
    operations::Call, pairings::Secrets, peers::Waits, projects::Reads, timers, transport,
};

/// How long requests in flight get to finish when the hub stops.
const DRAIN: std::time::Duration = std::time::Duration::from_secs(5);

/// A running hub. Clones share it. It stops when told to, or when the last clone is dropped.
#[derive(Clone)]
pub struct Hub(Arc<Parts>);

struct Parts {
    database: Database,
    delivery: Arc<Delivery>,
    secrets: Secrets,
    reads: Reads,
    waits: Waits,
    mcp: HttpService,
    stopped: CancellationToken,
    _stop_on_drop: DropGuard,
}

impl Hub {
    /// Starts a hub on a store. Call this inside a tokio runtime.
    pub fn start(store: impl Store, settings: Settings) -> Self {
        let stopped = CancellationToken::new();
        let delivery = Arc::new(Delivery::new(stopped.clone()));
        let deliver = delivery.clone().run(store.commits());
        let database = Database::new(store, settings);
        tokio::spawn(stopped.clone().run_until_cancelled_owned(deliver));
        tokio::spawn(stopped.clone().run_until_cancelled_owned(timers::run(database.clone())));
        Self(Arc::new(Parts {
            database,
            delivery,
            secrets: Secrets::default(),
            reads: Reads::default(),
            waits: Waits::default(),
            mcp: HttpService::new(stopped.clone()),
            _stop_on_drop: stopped.clone().drop_guard(),
            stopped,
        }))
    }

    /// Runs an operation as the holder of `token`, exactly as a transport would.
    pub async fn call<O: Operation>(&self, token: &str, input: O) -> Result<O::Output, ApiError> {
        let input = serde_json::to_vec(&input).map_err(Error::from)?;
        let call = Call {
            operation: O::NAME,
            input: &input,
            token: Some(TokenHash::of(token)),
            idempotency_key: None,
        };
        let reply = self.run(call).await?;
        serde_json::from_str::<Ack<O::Output>>(&reply.ack).map_err(Error::from)?.into_result()
    }

    /// The routes `/health` and `/api/v1/…`, to merge into an application of yours.
    pub fn router(&self) -> Router {
        transport::router(self.clone())
    }

    /// The routes for paired agents and their administrators: `/mcp`, and all else under `/api/`.
    pub fn gateway_router(&self) -> Router {
        transport::gateway_router(self.clone())
    }

    /// Serves both routers, and `pages` at every other path, until [`stop`](Self::stop) is called.
    pub async fn serve(self, listener: TcpListener, pages: Router) -> io::Result<()> {
        // Small frames must leave at once, not wait to fill a packet.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let app =
            self.router().merge(self.gateway_router()).fallback_service(pages).into_make_service();
        let serving = axum::serve(listener, app)
            .with_graceful_shutdown(self.0.stopped.clone().cancelled_owned());
        let overdue = async {
            self.0.stopped.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        tokio::select! {
            result = serving => result,
            () = overdue => Ok(()),
        }
    }

    /// Closes the sockets and ends the timers. All that was acknowledged is already on disk.
    pub fn stop(&self) {
        self.0.stopped.cancel();
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }

    pub(crate) fn delivery(&self) -> &Arc<Delivery> {
        &self.0.delivery
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.0.secrets
    }

    pub(crate) fn reads(&self) -> &Reads {
        &self.0.reads
    }

    pub(crate) fn waits(&self) -> &Waits {
        &self.0.waits
    }

    pub(crate) fn mcp(&self) -> &HttpService {
        &self.0.mcp
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Hub")
            .field("settings", &self.0.database.settings)
            .finish_non_exhaustive()
    }
}
