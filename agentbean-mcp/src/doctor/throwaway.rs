//! A gateway that lives for one proof, with its own home and project.

use std::{fs, io, path::Path, process::Stdio, time::Duration};

use agentbean_client::Home;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStdout},
};

use super::{Finding, bare_command, rules};

const START_TIME: Duration = Duration::from_secs(60);

/// Proves the safety rules on a throwaway gateway and project, and reports each as it ends.
///
/// `agentbean` and `bridge` are those programs. No running hub and no saved identity is used. The
/// gateway and its files are gone when this returns, which it does early if `stop` completes.
pub async fn verify(
    agentbean: &Path,
    bridge: &Path,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(Finding),
) {
    const SUBJECT: &str = "A throwaway gateway";
    let unstarted = |error: io::Error| {
        Finding::of(SUBJECT, Err(format!("cannot start one: {error}; check the temporary folder")))
    };
    let root = match tempfile::Builder::new().prefix("agentbean-verify-").tempdir() {
        Ok(root) => root,
        Err(error) => return report(unstarted(error)),
    };
    let home = Home::at(root.path().join("home"));
    match launch(agentbean, root.path(), &home) {
        Err(error) => report(unstarted(error)),
        Ok(mut gateway) => {
            let mut output = gateway.stdout.take().map(BufReader::new);
            let proof = async {
                ready(output.as_mut(), root.path()).await?;
                rules::prove(&home, bridge, root.path(), &mut report).await
            };
            let outcome = tokio::select! {
                biased;
                () = stop => Err("stopped before every rule was tried".to_owned()),
                outcome = proof => outcome,
            };
            // Waited for, so that it writes nothing more into the folder.
            let _ = gateway.kill().await;
            if let Err(fault) = outcome {
                report(Finding::of(SUBJECT, Err(fault)));
            }
        }
    }
    let path = root.path().to_owned();
    if let Err(error) = root.close() {
        report(Finding::of(SUBJECT, Err(format!("{error}; delete {}", path.display()))));
    }
}

fn launch(agentbean: &Path, root: &Path, home: &Home) -> io::Result<Child> {
    let project = rules::make_project(root)?;
    bare_command(agentbean)
        .arg("gateway")
        // Not the project, whose `.env` it would take for its settings.
        .current_dir(root)
        .env("AGENTBEAN_HOME", home.path())
        .env("AGENTBRIDGE_PORT", "0")
        .env("AGENTBRIDGE_PROJECT_ROOT", project)
        .envs(["HOME", "USERPROFILE"].map(|name| (name, root)))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(fs::File::create(root.join("errors"))?)
        .kill_on_drop(true)
        .spawn()
}

async fn ready(output: Option<&mut BufReader<ChildStdout>>, root: &Path) -> Result<(), String> {
    let signalled = async {
        let mut lines = output?.lines();
        while !lines.next_line().await.ok()??.contains("Sign in: ") {}
        Some(())
    };
    tokio::time::timeout(START_TIME, signalled).await.ok().flatten().ok_or_else(|| {
        let errors = fs::read_to_string(root.join("errors")).unwrap_or_default();
        format!("it did not start ({}); try `agentbean gateway` by itself", errors.trim())
    })
}
