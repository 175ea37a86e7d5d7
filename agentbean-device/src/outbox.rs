//! Results, kept on disk and sent again until the hub acknowledges them.

use std::{
    fs, io,
    path::{Path, PathBuf},
    pin::pin,
    time::Duration,
};

use agentbean_client::{Connection, create_private_folder, write_private_file};
use agentbean_contracts::*;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::{Error, error::at};

/// A result that is acknowledged this soon is never written here: the hub's disk was as quick.
const SAVE_AFTER: Duration = Duration::from_millis(20);

/// The pause before a result is offered again to a hub that could not store it.
const PAUSE: Duration = Duration::from_secs(1);

/// How often a fault in the hub is taken for a passing one.
const FAULTS_TOLERATED: u32 = 3;

/// All that the hub has yet to hear of a run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) earlier: Vec<SaveRun>,
    pub(crate) finish: FinishRun,
}

impl Report {
    pub(crate) fn dispatch_id(&self) -> DispatchId {
        self.finish.last.progress.dispatch_id
    }
}

pub(crate) struct Outbox {
    folder: PathBuf,
}

impl Outbox {
    /// Opens the outbox, and returns the reports that an earlier process left in it.
    pub(crate) fn open(state_folder: &Path) -> Result<(Self, Vec<Report>), Error> {
        let outbox = Self { folder: state_folder.join("outbox") };
        create_private_folder(&outbox.folder).map_err(at(&outbox.folder))?;
        let mut reports = Vec::new();
        for entry in fs::read_dir(&outbox.folder).map_err(at(&outbox.folder))? {
            let path = entry.map_err(at(&outbox.folder))?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                match fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?)) {
                    Ok(report) => reports.push(report),
                    Err(error) => set_aside(&path, &error),
                }
            }
        }
        Ok((outbox, reports))
    }

    /// Returns once the hub has the report, has refused it for good, or has refused this device.
    pub(crate) async fn deliver(&self, hub: &Connection, report: Report) {
        let path = self.folder.join(format!("{}.json", report.dispatch_id()));
        let mut sending = pin!(send(hub, &report));
        let sent = match timeout(SAVE_AFTER, &mut sending).await {
            Ok(Ok(())) => Ok(()),
            early => {
                if let Err(error) = save(&path, &report).await {
                    tracing::warn!(path = %path.display(), %error, "a result could not be saved; it is lost if this process ends");
                }
                match early {
                    Ok(refused) => refused,
                    Err(_) => sending.await,
                }
            }
        };
        match sent {
            Ok(()) => drop(fs::remove_file(&path)),
            Err(error) if matches!(error.code(), None | Some(ErrorCode::Unauthenticated)) => {}
            Err(error) => {
                set_aside(&path, &error);
                let _ = hub.call(refusal_notice(report.dispatch_id(), &error)).await;
            }
        }
    }
}

async fn save(path: &Path, report: &Report) -> io::Result<()> {
    let (path, json) = (path.to_owned(), serde_json::to_vec(report)?);
    tokio::task::spawn_blocking(move || write_private_file(&path, &json)).await?
}

async fn send(hub: &Connection, report: &Report) -> Result<(), agentbean_client::Error> {
    for stretch in &report.earlier {
        insist(hub, stretch).await?;
    }
    insist(hub, &report.finish).await.map(drop)
}

/// Repeats a call for as long as the hub's storage is unavailable.
pub(crate) async fn insist<O: Operation + Clone>(
    hub: &Connection,
    input: &O,
) -> Result<O::Output, agentbean_client::Error> {
    let mut faults = 0;
    loop {
        match hub.call(input.clone()).await {
            Err(error) if error.is_transient() => {}
            Err(error)
                if error.code() == Some(ErrorCode::Internal) && faults < FAULTS_TOLERATED =>
            {
                faults += 1
            }
            settled => return settled,
        }
        sleep(PAUSE).await;
    }
}

fn set_aside(path: &Path, cause: &dyn std::error::Error) {
    let aside = path.with_extension("refused");
    let kept = fs::rename(path, &aside).is_ok();
    tracing::warn!(path = %aside.display(), %cause, kept, "a result cannot be delivered, and was set aside");
}

/// Ends the run with nothing but the reason, so that the conversation is not left waiting.
fn refusal_notice(dispatch_id: DispatchId, cause: &agentbean_client::Error) -> FinishRun {
    let detail =
        format!("the hub refused the result, which is kept in the device's outbox: {cause}");
    FinishRun {
        last: SaveRun {
            progress: Progress { dispatch_id, from: 0, to: 0, steps: Vec::new() },
            session_id: None,
        },
        outcome: RunOutcome::Failed {
            failure: Failure { kind: FailureKind::AgentError, detail: Some(detail) },
        },
    }
}
