//! Transactions, and the audit record that each owes.

use std::sync::Arc;

use agentbean_store::Store;

use crate::{
    Settings,
    context::Context,
    error::{Error, Result},
};

/// The store and the settings: all that a transaction needs.
#[derive(Clone)]
pub(crate) struct Database {
    store: Arc<dyn Store>,
    pub(crate) settings: Arc<Settings>,
}

impl Database {
    pub(crate) fn new(store: impl Store, settings: Settings) -> Self {
        Self { store: Arc::new(store), settings: Arc::new(settings) }
    }

    /// An attempt is recorded only if it is refused: one that passes here is yet to be carried out.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let settings = self.settings.clone();
        let outcome = self.store.read(move |tx| {
            let mut cx = Context::new(tx, &settings);
            work(&mut cx).map_err(|error| error.ending(cx.attempted))
        });
        match outcome.await {
            Err(error) => Err(self.record_refusal(error).await),
            done => done,
        }
    }

    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let settings = self.settings.clone();
        let outcome = self.store.write(move |tx| {
            let mut cx = Context::new(tx, &settings);
            match (work(&mut cx), cx.attempted.take()) {
                (Ok(output), entry) => {
                    entry.map(|entry| entry.record(&mut cx)).transpose()?;
                    Ok(Ok(output))
                }
                (Err(error), entry) if cx.keeps_changes => Ok(Err(error.ending(entry))),
                (Err(error), entry) => Err(error.ending(entry)),
            }
        });
        match outcome.await.flatten() {
            Err(error) => Err(self.record_refusal(error).await),
            done => done,
        }
    }

    /// Returns the refusal once it is on disk, or else why it is not.
    async fn record_refusal(&self, error: Error) -> Error {
        let Some(entry) = error.entry.clone() else { return error };
        let settings = self.settings.clone();
        let record = self.store.write(move |tx| entry.record(&mut Context::new(tx, &settings)));
        Box::pin(record).await.err().unwrap_or(error)
    }
}
