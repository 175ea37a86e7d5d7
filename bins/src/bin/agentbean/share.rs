//! `agentbean share`.

use std::path::{self, Path, PathBuf};

use agentbean_bins::say;
use agentbean_client::Home;
use agentbean_contracts::{ErrorCode, Project};
use agentbean_device::{Error, Sharing, full_path, project_folder};
use anyhow::{Context, Result, anyhow, ensure};

use crate::agent::pick;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder [default: this one]
    dir: Option<PathBuf>,
    /// The project's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Stop sharing the folder, or the project with --name; its grants end
    #[arg(long)]
    remove: bool,
    /// List the folders that this device shares
    #[arg(long, conflicts_with_all = ["dir", "name", "remove"])]
    list: bool,
    /// The hub to share with, if this machine is a device of several; `local` is its own
    #[arg(long, value_name = "ID")]
    profile_id: Option<String>,
}

pub(crate) async fn run(home: &Home, options: Options) -> Result<()> {
    let sharing = Sharing::in_home(home, options.profile_id.as_deref()).await?;
    let said = match options {
        Options { list: true, .. } => list(&sharing).await?,
        Options { remove: true, dir, name, .. } => remove(&sharing, dir, name).await?,
        Options { dir, name, .. } => add(&sharing, dir, name).await?,
    };
    Ok(say(&said)?)
}

async fn add(sharing: &Sharing, dir: Option<PathBuf>, name: Option<String>) -> Result<String> {
    let folder = match dir {
        Some(dir) => {
            let folder = full_path(&dir).map_err(|cause| anyhow!("cannot share {}: {cause}; name a folder that exists", dir.display()))?;
            ensure!(dir.is_dir(), "{} is a file; share the folder that holds it", dir.display());
            folder
        }
        None => project_folder(".".as_ref()).context(
            "this folder is too wide to share by default; go to a project's folder, or name one: agentbean share DIR",
        )?,
    };
    let project = sharing.share(&folder, name).await.map_err(|error| match &error {
        Error::Hub(refusal)
            if refusal.code() == Some(ErrorCode::Unavailable) && sharing.joined_hub().is_some() =>
        {
            anyhow!("{error}\nThis device is online only while `agentbean-daemon` runs.")
        }
        Error::Hub(refusal) if refusal.code() == Some(ErrorCode::Conflict) => {
            anyhow!("{error} (--name)")
        }
        _ => error.into(),
    })?;
    let next = match sharing.joined_hub() {
        Some(url) => format!("keep `agentbean-daemon` running, and answer their requests at {url}"),
        None => "pair one with `agentbean pair claude-code`, and answer its requests in the web UI (`agentbean open`)".to_owned(),
    };
    Ok(format!(
        "Shared {}, read-only. Paired agents read only what you grant.\nNext: {next}",
        describe(&project)
    ))
}

async fn remove(sharing: &Sharing, dir: Option<PathBuf>, name: Option<String>) -> Result<String> {
    let project = match (dir, name) {
        (None, Some(name)) => {
            pick("project of this device", &name, sharing.list().await?, |project| &project.name)?
        }
        (dir, _) => {
            let dir = path::absolute(dir.unwrap_or_else(|| ".".into()))?;
            let found = sharing.find(&former_path(&dir).display().to_string()).await?;
            found.with_context(|| {
                format!(
                    "{} is not shared; see `agentbean share --list`, and remove by --name",
                    dir.display()
                )
            })?
        }
    };
    sharing.unshare(project.id).await?;
    Ok(format!("Stopped sharing {}. Its grants have ended.", describe(&project)))
}

/// The full path of a folder that may since have been deleted.
fn former_path(dir: &Path) -> PathBuf {
    let resolved = dir.ancestors().find_map(|above| {
        let rest = dir.strip_prefix(above).ok()?;
        Some(Path::new(&full_path(above).ok()?).components().chain(rest.components()).collect())
    });
    resolved.unwrap_or_else(|| dir.to_owned())
}

async fn list(sharing: &Sharing) -> Result<String> {
    let line =
        |project: &Project| describe(project) + if project.online { "" } else { ", offline" };
    let lines: Vec<_> = sharing.list().await?.iter().map(line).collect();
    Ok(if lines.is_empty() {
        "This device shares no folder. Share one: agentbean share DIR".to_owned()
    } else {
        lines.join("\n")
    })
}

pub(crate) fn describe(project: &Project) -> String {
    format!("{} ({})", project.name, project.folder.as_deref().unwrap_or_default())
}
