//! `agentbean doctor`.

use std::fs;

use agentbean_contracts::*;

use crate::support::Machine;

/// Expects failure, and a failed check that names `subject` and `fix`.
async fn finds(machine: &Machine, subject: &str, fix: &str) {
    let output = machine.output(&["doctor"]).await;
    let printed = String::from_utf8(output.stdout).unwrap();
    let is_it = |line: &str| line.starts_with(&format!("FAIL  {subject}")) && line.contains(fix);
    assert!(!output.status.success() && printed.lines().any(is_it), "{printed}");
}

#[tokio::test]
async fn each_fault_on_the_path_is_found_and_its_fix_named() {
    let machine = Machine::new();
    finds(&machine, "Hub", "agentbean up").await;

    let hub = machine.up().await;
    let (team_id, shared) = (hub.team_id, machine.folder("shared"));
    machine.succeed(&["share", shared.to_str().unwrap()]).await;
    machine.succeed(&["pair", "codex"]).await;
    machine.succeed(&["pair", "gemini", "--project", "."]).await;
    let printed = machine.succeed(&["doctor"]).await;
    for subject in ["Hub", "Device", "Shared folder", "Identity codex", "Host codex", "Host gemini"]
    {
        assert!(printed.contains(&format!("ok    {subject}")), "{printed}");
    }

    hub.client.call(DisconnectGateway { team_id }).await.unwrap();
    finds(&machine, "Emergency disconnect", "control panel").await;
    hub.client.call(ResumeGateway { team_id }).await.unwrap();

    fs::remove_dir(&shared).unwrap();
    finds(&machine, "Shared folder", "put it back").await;
    fs::create_dir(&shared).unwrap();

    let client_id = machine.home().identity("codex").unwrap().client_id;
    hub.client.call(RevokePairing { client_id }).await.unwrap();
    finds(&machine, "Identity codex", "`agentbean pair codex`").await;
    machine.home().remove_identity("codex").unwrap();
    finds(&machine, "Host codex", "`agentbean pair codex`").await;
    machine.succeed(&["pair", "codex"]).await;

    let settings = machine.folder("project/.gemini").join("settings.json");
    let good = fs::read_to_string(&settings).unwrap();
    for (text, fix) in [
        (format!("\u{feff}{good}"), "byte order mark"),
        ("{".into(), "mend it"),
        ("{}".into(), "agentbean pair gemini --project"),
        (good.replace("agentbean-bridge", "gone/agentbean-bridge"), "no longer there"),
    ] {
        fs::write(&settings, text).unwrap();
        finds(&machine, "Host gemini", fix).await;
    }
    machine.succeed(&["pair", "gemini", "--project", "."]).await;
    machine.succeed(&["doctor"]).await;

    #[cfg(unix)]
    {
        let open = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(machine.home().path(), open).unwrap();
        finds(&machine, "Home folder", "chmod").await;
    }
}

fn with_temporary_folder() -> Machine {
    let mut machine = Machine::new();
    for name in ["TMPDIR", "TMP"] {
        machine.environment.push((name.into(), machine.folder("tmp").into()));
    }
    machine
}

fn left_nothing(machine: &Machine) -> bool {
    ["tmp", "home", "project"]
        .iter()
        .all(|name| machine.folder(name).read_dir().unwrap().count() == 0)
}

#[tokio::test]
async fn the_rules_are_proved_without_a_hub_or_the_users_settings() {
    let mut machine = with_temporary_folder();
    let database = machine.folder("project").join("mine.db");
    machine.environment.push(("AGENTBRIDGE_DB_PATH".into(), database.into()));
    let output = machine.output(&["doctor", "--verify"]).await;
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}");
    assert_eq!(printed.lines().filter(|line| line.starts_with("ok")).count(), 14, "{printed}");
    assert!(left_nothing(&machine));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_interrupted_proof_fails_and_cleans_up() {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::io::{AsyncBufReadExt, BufReader};

    let machine = with_temporary_folder();
    let mut command = machine.command(crate::support::AGENTBEAN, &["doctor", "--verify"]);
    let mut doctor = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(doctor.stdout.take().unwrap()).lines();
    lines.next_line().await.unwrap();
    let root = machine.folder("tmp").read_dir().unwrap().next().unwrap().unwrap().path();
    let lock = fs::File::open(root.join("home/hub/lock")).unwrap();

    kill_process(Pid::from_raw(doctor.id().unwrap() as i32).unwrap(), Signal::INT).unwrap();
    assert_eq!(doctor.wait().await.unwrap().code(), Some(1));
    assert!(left_nothing(&machine));
    assert!(lock.try_lock().is_ok(), "the gateway still runs");
}
