//! A paired agent's reads: decide, have the device read, then decide again, spend and audit in the
//! one transaction that releases the answer.
//!
//! The first decision holds nothing. Of many readers with one one-use grant, all may have the
//! device read, and only the first to commit is answered.

use agentbean_contracts::{limits::READ_BYTES, *};
use agentbean_permissions::{Action, Basis, ProjectPath};
use agentbean_store::ProjectRow;

use crate::{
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

async fn read<T: serde::Serialize + 'static>(
    call: Admitted,
    query: ProjectQuery,
    output_of: fn(ReadOutcome) -> Option<T>,
) -> Result<Reply> {
    let (project, query) =
        call.read(move |cx| Ok((decide(cx, &query, None)?.project, query))).await?;
    let outcome = call.hub.read_on_device(&project, query.clone()).await;
    call.finish(true, move |cx| {
        // Even a refusal tells something of the folder, so it too is for an agent that is still allowed.
        let Allowed { mut peer, basis, .. } = decide(cx, &query, Some(project.id))?;
        let output = output_of(outcome?)
            .ok_or_else(|| Error::internal("a device answered another kind of read"))?;
        grants::spend(cx, basis)?;
        pairings::note_call(cx, &mut peer)?;
        Ok(output)
    })
    .await
}

struct Allowed {
    peer: PairedAgent,
    project: ProjectRow,
    basis: Basis,
}

/// `chosen` is the project that the first decision found: its name may have passed to another since.
fn decide(
    cx: &mut Context<'_, '_>,
    query: &ProjectQuery,
    chosen: Option<ProjectId>,
) -> Result<Allowed> {
    let (place, action, audited_as) = match query {
        ProjectQuery::List(input) => (&input.place, Action::List, AuditAction::ListFiles),
        ProjectQuery::Read(input) => (&input.place, Action::Read, AuditAction::ReadFile),
        ProjectQuery::Search(input) => (&input.place, Action::Search, AuditAction::Search),
        ProjectQuery::GitStatus(input) => (&input.place, Action::GitStatus, AuditAction::GitStatus),
        ProjectQuery::GitDiff(input) => (&input.place, Action::GitChanges, AuditAction::GitDiff),
    };
    let peer = cx.peer_attempting(audited_as, &place.path)?;
    let chosen = chosen.map(Id::text);
    let name = chosen.as_ref().map(IdText::as_str).or(place.project.as_deref());
    let project = cx.project_named(peer.agent.team_id, name)?;
    let basis = grants::basis(cx, &peer, &project, action, &ProjectPath::parse(&place.path)?)?;
    check_size(query, place)?;
    Ok(Allowed { peer, project, basis })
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
