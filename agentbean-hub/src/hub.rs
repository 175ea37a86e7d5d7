//! The hub: its parts, and its start and end.

use std::{io, sync::Arc};

use agentbean_contracts::{Ack, ApiError, Operation};
use agentbean_store::Store;
use axum::{Router, serve::ListenerExt};
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Settings,
    auth::TokenHash,
    context::Context,
    error::{Error, Result},
    events::Delivery,
    operations::Call,
    timers, transport,
};

/// How long requests in flight get to finish when the hub stops.
const DRAIN: std::time::Duration = std::time::Duration::from_secs(5);

/// A running hub. Clones share it. It stops when told to, or when the last clone is dropped.
#[derive(Clone)]
pub struct Hub {
    database: Database,
    delivery: Arc<Delivery>,
    stopped: CancellationToken,
    _stop_on_drop: Arc<DropGuard>,
}

/// The store and the settings: all that a transaction needs.
#[derive(Clone)]
pub(crate) struct Database {
    store: Arc<dyn Store>,
    pub(crate) settings: Arc<Settings>,
}

impl Hub {
    /// Starts a hub on a store. Call this inside a tokio runtime.
    pub fn start(store: impl Store, settings: Settings) -> Self {
        let stopped = CancellationToken::new();
        let delivery = Arc::new(Delivery::new(stopped.clone()));
        let deliver = delivery.clone().run(store.commits());
        let database = Database { store: Arc::new(store), settings: Arc::new(settings) };
        tokio::spawn(stopped.clone().run_until_cancelled_owned(deliver));
        tokio::spawn(stopped.clone().run_until_cancelled_owned(timers::run(database.clone())));
        Self { database, delivery, _stop_on_drop: Arc::new(stopped.clone().drop_guard()), stopped }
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

    /// Serves the hub, and `pages` at every other path, until [`stop`](Self::stop) is called.
    pub async fn serve(self, listener: TcpListener, pages: Router) -> io::Result<()> {
        // Small frames must leave at once, not wait to fill a packet.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let app = self.router().fallback_service(pages).into_make_service();
        let serving = axum::serve(listener, app)
            .with_graceful_shutdown(self.stopped.clone().cancelled_owned());
        let overdue = async {
            self.stopped.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        };
        tokio::select! {
            result = serving => result,
            () = overdue => Ok(()),
        }
    }

    /// Closes the sockets and ends the timers. All that was acknowledged is already on disk.
    pub fn stop(&self) {
        self.stopped.cancel();
    }

    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn delivery(&self) -> &Arc<Delivery> {
        &self.delivery
    }
}

impl std::fmt::Debug for Hub {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Hub")
            .field("settings", &self.database.settings)
            .finish_non_exhaustive()
    }
}

impl Database {
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let settings = self.settings.clone();
        self.store.read(move |tx| work(&mut Context::new(tx, &settings))).await
    }

    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let settings = self.settings.clone();
        self.store.write(move |tx| work(&mut Context::new(tx, &settings))).await
    }
}
