//! The one path that every call takes: authenticate, look for a receipt, handle, commit.

use agentbean_contracts::{
    Ack, AuditId, Caller, Effect, ErrorCode, Operation, for_each_operation, limits::KEY_BYTES,
};
use agentbean_store::Receipt;
use futures_util::future::BoxFuture;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Hub,
    audit::Entry,
    auth::{TokenHash, hash},
    context::{Context, Followup},
    error::{Error, Result},
};

/// An operation's one implementation. It runs in a transaction, as plain blocking code, after the
/// caller's credential has been checked. An `Err` undoes all that it did.
pub(crate) trait Handler: Operation {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Self::Output>;
}

/// An operation that waits for something between its transactions: a device, a hash or a message.
pub(crate) trait Staged: Operation {
    fn serve(self, call: Admitted) -> impl Future<Output = Result<Reply>> + Send;
}

impl<O: Handler> Staged for O {
    fn serve(self, call: Admitted) -> impl Future<Output = Result<Reply>> + Send {
        call.finish(O::EFFECT != Effect::Read, |cx| self.handle(cx))
    }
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

impl Reply {
    pub(crate) fn of(output: impl Serialize, audit: Option<AuditId>) -> Result<Self> {
        let audit_event_id = audit.map(|id| id.to_string());
        let ack = serde_json::to_string(&Ack { audit_event_id, ..Ok(output).into() })?;
        Ok(Self { ack, followup: None })
    }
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

    fn start_call<O: Staged>(&self, call: Call<'_>) -> BoxFuture<'static, Result<Reply>> {
        let claim = call.idempotency_key.filter(|_| O::EFFECT == Effect::Write);
        let prepared = parse::<O>(call.input).and_then(|input| {
            let claim = claim.map(|key| Claim::new(key, O::NAME, call.input)).transpose()?;
            Ok((input, claim))
        });
        let admitted =
            |claim| Admitted { hub: self.clone(), caller: O::CALLER, token: call.token, claim };
        match prepared {
            Ok((input, claim)) => Box::pin(input.serve(admitted(claim))),
            Err(error) => admitted(None).refuse(error),
        }
    }
}

/// A call whose every transaction first checks the caller's credential.
pub(crate) struct Admitted {
    pub(crate) hub: Hub,
    pub(crate) token: Option<TokenHash>,
    caller: Caller,
    claim: Option<Claim>,
}

impl Admitted {
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { caller, token, .. } = *self;
        self.hub.database().read(move |cx| cx.admit(caller, token).and_then(|()| work(cx))).await
    }

    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Self { caller, token, .. } = *self;
        self.hub.database().write(move |cx| cx.admit(caller, token).and_then(|()| work(cx))).await
    }

    /// Runs the call's last transaction, whose output is the answer.
    pub(crate) fn finish<T: Serialize>(
        mut self,
        writes: bool,
        work: impl FnOnce(&mut Context<'_, '_>) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<Reply>> + Send {
        let claim = self.claim.take();
        let work = move |cx: &mut Context<'_, '_>| {
            if let Some(ack) =
                claim.as_ref().map(|claim| claim.earlier_ack(cx)).transpose()?.flatten()
            {
                return Ok(Reply { ack, followup: None });
            }
            let Reply { ack, .. } = Reply::of(work(cx)?, cx.attempted.as_ref().map(Entry::id))?;
            claim.map(|claim| claim.remember(cx, &ack)).transpose()?;
            Ok(Reply { ack, followup: cx.followup.take() })
        };
        self.transact(writes, Box::new(work))
    }

    /// Bad input is reported only to a caller with a credential, and never needs the writer.
    fn refuse(self, error: Error) -> BoxFuture<'static, Result<Reply>> {
        Box::pin(self.transact(false, Box::new(|_| Err(error))))
    }

    async fn transact(self, writes: bool, work: Work) -> Result<Reply> {
        let mut reply = if writes { self.write(work).await? } else { self.read(work).await? };
        match reply.followup.take() {
            Some(Followup::Relay { team, audience, frame }) => {
                self.hub.delivery().relay(team, audience, frame);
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
    (cx.device_id().map(|id| id.to_string()))
        .or_else(|_| cx.agent_id().map(|id| id.to_string()))
        .or_else(|_| cx.user_id().map(|id| id.to_string()))
}

impl Context<'_, '_> {
    pub(crate) fn admit(&mut self, caller: Caller, token: Option<TokenHash>) -> Result<()> {
        if caller != Caller::Anyone {
            self.authenticate(token)?;
        }
        match caller {
            Caller::Person => self.user_id().map(drop),
            Caller::Device => self.device_id().map(drop),
            Caller::PersonOrDevice => {
                self.device_id().map(drop).or_else(|_| self.user_id().map(drop))
            }
            Caller::Paired => self.agent_id().map(drop),
            Caller::Anyone => Ok(()),
        }
    }
}
