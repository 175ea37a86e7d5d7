//! Paired clients' secrets: stored as salted scrypt hashes, and hashed once a process.
//!
//! The hash is the credential's. So a client is authenticated like any caller, by a look-up inside
//! each call's transaction, and what is remembered here can never outlive a revocation.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agentbean_contracts::ClientId;

use crate::{
    auth::{TokenHash, new_token},
    database::Database,
    error::{Error, Result},
};

/// Lets screening recognize a secret that someone has pasted into a file.
const PREFIX: &str = "abs_";
const SECRET_BYTES: usize = PREFIX.len() + 64;

/// A secret that has yet to be stored.
pub(super) struct NewSecret {
    pub(super) text: String,
    pub(super) salt: String,
    pub(super) hash: TokenHash,
}

#[derive(Default)]
pub(crate) struct Secrets {
    /// For each client, the fast hash of the last secret that was right, and its scrypt hash.
    verified: Mutex<HashMap<ClientId, (TokenHash, TokenHash)>>,
    /// One hashing at a time, so that wrong guesses cost one core and 16 MiB at most.
    hashing: Arc<tokio::sync::Mutex<()>>,
}

type Turn = tokio::sync::OwnedMutexGuard<()>;

impl Secrets {
    pub(super) async fn make(&self) -> Result<NewSecret> {
        let (text, salt) = (format!("{PREFIX}{}", new_token()?), new_token()?);
        let turn = self.hashing.clone().lock_owned().await;
        let (hash, _) = scrypt(turn, text.clone(), salt.clone()).await?;
        Ok(NewSecret { text, salt, hash })
    }

    /// What stands for a client's secret in the store, if it is or once was the right one.
    pub(crate) async fn token(
        &self,
        database: &Database,
        id: ClientId,
        secret: &str,
    ) -> Result<Option<TokenHash>> {
        if secret.len() != SECRET_BYTES || !secret.starts_with(PREFIX) {
            return Ok(None);
        }
        let fast = TokenHash::of(secret);
        let known =
            || self.verified().get(&id).filter(|known| known.0 == fast).map(|known| known.1);
        if let Some(hash) = known() {
            return Ok(Some(hash));
        }
        let Some(pairing) = database.read(move |cx| Ok(cx.tx.pairing(id)?)).await? else {
            return Ok(None);
        };
        let turn = self.hashing.clone().lock_owned().await;
        // A call that came at the same time may have had its turn first.
        if let Some(hash) = known() {
            return Ok(Some(hash));
        }
        let (hash, _turn) = scrypt(turn, secret.to_owned(), pairing.salt).await?;
        let credential = database.read(move |cx| Ok(cx.tx.credential(&hash.stored())?)).await?;
        Ok(credential.map(|_| {
            self.verified().insert(id, (fast, hash));
            hash
        }))
    }

    fn verified(&self) -> MutexGuard<'_, HashMap<ClientId, (TokenHash, TokenHash)>> {
        self.verified.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The turn goes with the work, which a caller that hangs up cannot stop.
async fn scrypt(turn: Turn, secret: String, salt: String) -> Result<(TokenHash, Turn)> {
    let work = move || {
        let (params, mut hash) = (scrypt::Params::new(14, 8, 1).map_err(Error::internal)?, [0; 32]);
        scrypt::scrypt(secret.as_bytes(), salt.as_bytes(), &params, &mut hash)
            .map_err(Error::internal)?;
        Ok((TokenHash::from(hash), turn))
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
