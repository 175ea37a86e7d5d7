//! Making, checking and revoking secrets.

use agentbean_contracts::{ApiError, CredentialId, DeviceId, ErrorCode, Event, Timestamp, UserId};
use agentbean_store::{Audience, Credential, CredentialKind, Log};
use sha2::{Digest, Sha256};

use crate::{
    context::{Context, new_id},
    error::{Error, Result},
};

/// A new secret of 256 random bits.
pub fn new_token() -> Result<String, ApiError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(hex::encode(bytes))
}

pub(crate) fn hash(parts: &[&[u8]]) -> [u8; 32] {
    parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize().into()
}

/// What stands for a token beyond the transport that received it. Tokens are long and random, so a
/// fast hash is enough.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TokenHash([u8; 32]);

impl TokenHash {
    pub(crate) fn of(token: &str) -> Self {
        Self(hash(&[token.as_bytes()]))
    }

    pub(crate) fn stored(self) -> String {
        hex::encode(self.0)
    }
}

impl From<[u8; 32]> for TokenHash {
    fn from(hash: [u8; 32]) -> Self {
        Self(hash)
    }
}

impl Context<'_, '_> {
    /// Checked inside each call's own transaction, so a revocation holds from its commit on.
    pub(crate) fn authenticate(&mut self, token: Option<TokenHash>) -> Result<CredentialId> {
        let credential = token.map(|token| self.unexpired_credential(token)).transpose()?.flatten();
        let credential = credential.filter(|credential| credential.kind != CredentialKind::Link).ok_or_else(|| {
            let message = "the credential is missing, wrong or expired; \
                           send `Authorization: Bearer` with the output of `agentbean token`, or sign in again. \
                           A paired agent sends X-AgentBridge-Client-Id and its secret, or is paired again";
            Error::new(ErrorCode::Unauthenticated, message)
        })?;
        Ok(self.credential.insert(credential).id)
    }

    pub(super) fn unexpired_credential(&mut self, token: TokenHash) -> Result<Option<Credential>> {
        let credential = self.tx.credential(&token.stored())?;
        Ok(credential.filter(|credential| credential.expires_at.is_none_or(|end| self.now < end)))
    }

    /// Stores a new credential, and returns its token.
    pub(crate) fn issue(
        &mut self,
        kind: CredentialKind,
        user_id: UserId,
        device_id: Option<DeviceId>,
        expires_at: Option<Timestamp>,
    ) -> Result<String> {
        let token = new_token()?;
        let hash = TokenHash::of(&token).stored();
        self.tx.insert(&Credential {
            id: new_id(),
            hash,
            kind,
            user_id,
            device_id,
            agent_id: None,
            expires_at,
        })?;
        Ok(token)
    }

    pub(crate) fn revoke(&mut self, credential_id: CredentialId) -> Result<()> {
        if self.tx.delete_credential(credential_id)? {
            self.tx.append(
                Log::System,
                Audience::Team,
                &Event::CredentialRevoked { credential_id },
            )?;
        }
        Ok(())
    }
}
