//! The one path that every call takes: authenticate, look for a receipt, handle, commit.

use agentbean_contracts::{
    Ack, Caller, Effect, ErrorCode, Operation, for_each_operation, limits::KEY_BYTES,
};
use agentbean_store::Receipt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;

use crate::{
    Hub,
    auth::{TokenHash, hash},
    context::{Context, Followup},
    error::{Error, Result},
};

/// An operation's one implementation. It runs in a transaction, as plain blocking code, after the
/// caller's credential has been checked. An `Err` undoes all that it did.
pub(crate) trait Handler: Operation {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Self::Output>;
}

/// A call, as any transport receives it.
pub(crate) struct Call<'a> {
    pub(crate) operation: &'a str,
    pub(crate) input: &'a [u8],
    pub(crate) token: Option<TokenHash>,
    pub(crate) idempotency_key: Option<String>,
}

pub(crate) struct Reply {
    /// The successful `Ack`, as JSON.
    pub(crate) ack: String,
    pub(crate) followup: Option<Followup>,
}

impl Hub {
    /// Parses the input at once, so that the future borrows nothing from the transport.
    pub(crate) fn run(&self, call: Call<'_>) -> BoxFuture<'static, Result<Reply>> {
        macro_rules! by_name {
            ($($name:literal $caller:ident $effect:ident $input:ident => $output:ty;)+) => {
                match call.operation {
                    $($name => self.start_call::<agentbean_contracts::$input>(call),)+
                    unknown => Box::pin(std::future::ready(Err(unknown_operation(unknown)))),
                }
            };
        }
        for_each_operation!(by_name)
    }

    fn start_call<O: Handler>(&self, call: Call<'_>) -> BoxFuture<'static, Result<Reply>> {
        let claim = call.idempotency_key.filter(|_| O::EFFECT == Effect::Write);
        let prepared = parse::<O>(call.input).and_then(|input| {
            let claim = claim.map(|key| Claim::new(key, O::NAME, call.input)).transpose()?;
            Ok((input, claim))
        });
        // Bad input is reported only to a caller with a credential, and never needs the writer.
        let writes = O::EFFECT != Effect::Read && prepared.is_ok();
        let work = move |cx: &mut Context<'_, '_>| {
            cx.admit(O::CALLER, call.token)?;
            let (input, claim) = prepared?;
            if let Some(ack) =
                claim.as_ref().map(|claim| claim.earlier_ack(cx)).transpose()?.flatten()
            {
                return Ok(Reply { ack, followup: None });
            }
            let ack = serde_json::to_string(&Ack::from(Ok(input.handle(cx)?)))?;
            claim.map(|claim| claim.remember(cx, &ack)).transpose()?;
            Ok(Reply { ack, followup: cx.followup.take() })
        };
        Box::pin(self.clone().transact(writes, Box::new(work)))
    }

    async fn transact(self, writes: bool, work: Work) -> Result<Reply> {
        let mut reply = if writes {
            self.database().write(work).await?
        } else {
            self.database().read(work).await?
        };
        match reply.followup.take() {
            Some(Followup::Relay { team, audience, frame }) => {
                self.delivery().relay(team, audience, frame)
            }
            other => reply.followup = other,
        }
        Ok(reply)
    }
}

type Work = Box<dyn FnOnce(&mut Context<'_, '_>) -> Result<Reply> + Send>;

fn unknown_operation(name: &str) -> Error {
    Error::new(
        ErrorCode::UnknownOperation,
        format!("there is no operation \"{name:.64}\"; /api/v1/openapi.json lists them"),
    )
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).trim_ascii();
    let json = if json.is_empty() { b"{}" } else { json };
    serde_json::from_slice(json).map_err(|error| {
        if !error.is_data() {
            return Error::invalid(format!("the input is not valid JSON: {error}"));
        }
        // Tracking the path is slow, so only input that has failed is read that way.
        let located = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(json),
        );
        let cause = located.err().map_or_else(|| error.to_string(), |error| error.to_string());
        Error::invalid(format!(
            "the input does not fit: {cause:.300}; /api/v1/openapi.json describes it"
        ))
    })
}

/// Checks a key that a client made up.
pub(crate) fn check_key(name: &str, key: &str) -> Result<()> {
    if key.len() > KEY_BYTES {
        return Err(Error::too_large(name, KEY_BYTES, "bytes"));
    }
    if key.is_empty() || key.contains('\0') {
        return Err(Error::invalid(format!("{name} is empty or holds NUL; use a UUID")));
    }
    Ok(())
}

/// An idempotency key, tied to the request that first used it.
struct Claim {
    key: String,
    request_hash: String,
}

impl Claim {
    fn new(key: String, operation: &str, input: &[u8]) -> Result<Self> {
        check_key("the idempotency key", &key)?;
        Ok(Self { key, request_hash: hex::encode(hash(&[operation.as_bytes(), input])) })
    }

    fn earlier_ack(&self, cx: &mut Context<'_, '_>) -> Result<Option<String>> {
        match cx.tx.receipt(&actor(cx)?, &self.key)? {
            Some(receipt) if receipt.request_hash == self.request_hash => Ok(Some(receipt.ack)),
            Some(_) => Err(Error::conflict(
                "this idempotency key was used for another request; use a new key",
            )),
            None => Ok(None),
        }
    }

    /// A write that announced nothing, such as a heartbeat, is safe to run again and needs no receipt.
    fn remember(self, cx: &mut Context<'_, '_>, ack: &str) -> Result<()> {
        if cx.tx.has_appended() {
            let Self { key, request_hash } = self;
            let expires_at = cx.now + cx.settings.receipt_lifetime;
            cx.tx.insert(&Receipt {
                actor: actor(cx)?,
                key,
                request_hash,
                ack: ack.to_owned(),
                expires_at,
            })?;
        }
        Ok(())
    }
}

fn actor(cx: &Context<'_, '_>) -> Result<String> {
    cx.device_id().map(|id| id.to_string()).or_else(|_| cx.user_id().map(|id| id.to_string()))
}

impl Context<'_, '_> {
    fn admit(&mut self, caller: Caller, token: Option<TokenHash>) -> Result<()> {
        if caller != Caller::Anyone {
            self.authenticate(token)?;
        }
        match caller {
            Caller::Person => self.user_id().map(drop),
            Caller::Device => self.device_id().map(drop),
            Caller::Anyone | Caller::PersonOrDevice => Ok(()),
        }
    }
}
