//! A paired agent's reads: decide, have the device read, then decide again, spend and audit in the
//! one transaction that releases the answer.
//!
//! The first decision holds nothing. Of many readers with one one-use grant, all may have the
//! device read, and only the first to commit is answered.

use agentbean_contracts::{limits::READ_BYTES, *};
use agentbean_permissions::{Action, Basis, ProjectPath, Scope};
use agentbean_store::ProjectRow;
use tokio::runtime::Handle;

use super::{recent::Opening, relay::offline};
use crate::{
    Hub,
    audit::{Entry, path_as_audited},
    auth::TokenHash,
    context::Context,
    error::{Error, Result},
    grants,
    lookup::PairedAgent,
    operations::{Admitted, Reply, Staged},
    pairings,
};

/// Bytes in a search's text, its glob, or a cursor.
const QUERY_BYTES: usize = 16 * 1024;

macro_rules! reads {
    ($($input:ident: $query:ident => $outcome:ident;)+) => {$(
        impl Staged for $input {
            async fn serve(self, call: Admitted) -> Result<Reply> {
                read(call, ProjectQuery::$query(self), |outcome| match outcome {
                    ReadOutcome::$outcome(output) => Some(output),
                    _ => None,
                })
                .await
            }
        }
    )+};
}

reads! {
    ListFiles: List => Entries;
    ReadFile: Read => Text;
    SearchProject: Search => Matches;
    GetGitStatus: GitStatus => GitStatus;
    GetGitDiff: GitDiff => GitChanges;
}

async fn read<T: serde::Serialize + Send + 'static>(
    call: Admitted,
    query: ProjectQuery,
    output_of: fn(ReadOutcome) -> Option<T>,
) -> Result<Reply> {
    let (hub, caller) = (call.hub.clone(), call.token);
    let recent = &hub.reads().recent;
    // Anything but reading one file may keep the device busy for long, so it is never guessed at.
    if let ProjectQuery::Read(input) = &query
        && let Some(project) = recent.guess(caller, &input.place)
    {
        let released = carry_out(&call, project, query.clone(), output_of).await;
        if !matches!(released, Ok(Some(_))) {
            recent.set(caller, None);
        }
        if let Some(reply) = released? {
            return Ok(reply);
        }
    }
    let first = call.read(move |cx| {
        let allowed = decide(cx, &query)?;
        // The socket of a device that has left or fallen asleep may still look open.
        if !cx.tx.device_is_online(allowed.project.device_id)? {
            return Err(offline());
        }
        Ok((allowed, query))
    });
    let (allowed, query) = first.await?;
    let Allowed { project, lasting_scope, .. } = allowed;
    if let ProjectQuery::Read(input) = &query {
        let (named, project) = (input.place.project.clone(), project.clone());
        recent.set(caller, lasting_scope.map(|scope| Opening { named, project, scope }));
    }
    let released = carry_out(&call, project, query, output_of).await?;
    released
        .ok_or_else(|| Error::conflict("the shared projects changed during this read; try again"))
}

/// `None` if the query no longer means this project.
async fn carry_out<T: serde::Serialize + Send + 'static>(
    call: &Admitted,
    project: ProjectRow,
    query: ProjectQuery,
    output_of: fn(ReadOutcome) -> Option<T>,
) -> Result<Option<Reply>> {
    let mut begun = Begun(Some((call.hub.clone(), call.token, query.clone())));
    let ProjectRow { team_id, device_id, folder, .. } = project;
    let outcome = call.hub.ask_device(team_id, device_id, folder, Some(query.clone())).await;
    begun.0 = None;
    let released = call.write(move |cx| {
        // Even a refusal tells something of the folder, so it too is for an agent that is still allowed.
        let Allowed { mut peer, basis, project: meant, .. } = decide(cx, &query)?;
        if meant.id != project.id {
            cx.attempted = None;
            return Ok(None);
        }
        let output = output_of(outcome?)
            .ok_or_else(|| Error::internal("a device answered another kind of read"))?;
        grants::spend(cx, basis)?;
        pairings::note_call(cx, &mut peer)?;
        Ok(Some((output, cx.attempted.as_ref().map(Entry::id))))
    });
    // Encoding the text is left until here, so that the one writer does not do it.
    released.await?.map(|(output, audit_id)| Reply::of(output, audit_id)).transpose()
}

/// A read that a device is carrying out. If its caller hangs up, it is audited all the same.
struct Begun(Option<(Hub, Option<TokenHash>, ProjectQuery)>);

impl Drop for Begun {
    fn drop(&mut self) {
        let (Some((hub, token, query)), Ok(runtime)) = (self.0.take(), Handle::try_current())
        else {
            return;
        };
        let refuse = move |cx: &mut Context<'_, '_>| -> Result<()> {
            cx.admit(Caller::Paired, token)?;
            decide(cx, &query)?;
            let message = "the caller left before the answer";
            Err(ApiError::new(ErrorCode::Unavailable, message).because("read.abandoned").into())
        };
        runtime.spawn(async move { hub.database().read(refuse).await });
    }
}

struct Allowed {
    peer: PairedAgent,
    project: ProjectRow,
    basis: Basis,
    lasting_scope: Option<Scope>,
}

fn decide(cx: &mut Context<'_, '_>, query: &ProjectQuery) -> Result<Allowed> {
    let (place, action, audited_as) = match query {
        ProjectQuery::List(input) => (&input.place, Action::List, AuditAction::ListFiles),
        ProjectQuery::Read(input) => (&input.place, Action::Read, AuditAction::ReadFile),
        ProjectQuery::Search(input) => (&input.place, Action::Search, AuditAction::Search),
        ProjectQuery::GitStatus(input) => (&input.place, Action::GitStatus, AuditAction::GitStatus),
        ProjectQuery::GitDiff(input) => (&input.place, Action::GitChanges, AuditAction::GitDiff),
    };
    let peer = cx.peer_attempting(audited_as, &path_as_audited(&place.path))?;
    let project = cx.project_named(peer.agent.team_id, place.project.as_deref())?;
    let (basis, lasting_scope) =
        grants::basis(cx, &peer, &project, action, &ProjectPath::parse(&place.path)?)?;
    check_size(query, place)?;
    Ok(Allowed { peer, project, basis, lasting_scope })
}

fn check_size(query: &ProjectQuery, place: &ProjectPlace) -> Result<()> {
    let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    match query {
        ProjectQuery::Read(input) if input.max_bytes > Some(READ_BYTES) => {
            Err(Error::too_large("maxBytes", READ_BYTES as usize, "bytes"))
        }
        ProjectQuery::Search(input) if input.query.len().max(length(&input.glob)) > QUERY_BYTES => {
            Err(Error::too_large("the search", QUERY_BYTES, "bytes"))
        }
        _ if length(&place.cursor) > QUERY_BYTES => {
            Err(Error::too_large("the cursor", QUERY_BYTES, "bytes"))
        }
        _ => Ok(()),
    }
}
