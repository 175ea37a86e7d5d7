use agentbean_client::Client;
use agentbean_contracts::*;

use crate::support::{AGENTBEAN, Machine};

/// Makes these programs look installed. They are never started.
fn install(machine: &Machine, programs: &[&str]) {
    for program in programs {
        let path =
            machine.folder("bin").join(program).with_extension(std::env::consts::EXE_EXTENSION);
        std::fs::write(&path, "").unwrap();
        #[cfg(unix)]
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
}

#[tokio::test]
async fn installed_runtimes_that_ask_first_become_agents_once_and_never_on_the_home_or_root_folder()
{
    let machine = Machine::new();
    install(&machine, &["claude-agent-acp", "gemini", "codex", "pi-acp", "pi"]);
    let home = machine.folder("home");
    for folder in [&*home, home.parent().unwrap(), home.ancestors().last().unwrap()] {
        let mut up = machine.command(AGENTBEAN, &["up", "--port", "0"]);
        up.current_dir(folder);
        let hub = machine.start(up).await;
        assert_eq!(hub.agents().await, []);
        hub.kill().await;
    }

    let hub = machine.up().await;
    let agents = hub.coding_agents().await;
    let shown: Vec<_> = agents
        .iter()
        .map(|agent| {
            (&*agent.name, agent.folder_name.as_deref().unwrap(), agent.mode.unwrap(), agent.status)
        })
        .collect();
    assert_eq!(
        shown,
        ["claude", "gemini"].map(|name| (
            name,
            "project",
            PermissionMode::Default,
            AgentStatus::Online
        ))
    );
    let [device] = hub
        .client
        .all(|paging| ListDevices { team_id: hub.team_id, paging })
        .await
        .unwrap()
        .try_into()
        .unwrap();
    let codex =
        device.facts.unwrap().runtimes.into_iter().find(|runtime| runtime.id == "codex").unwrap();
    assert_eq!(codex.state, RuntimeState::AdapterMissing);

    machine
        .succeed(&["agent", "add", "claude", "--runtime", "Claude-Code", "--mode", "plan"])
        .await;
    machine.succeed(&["agent", "remove", "gemini"]).await;
    hub.kill().await;
    let [claude] = machine.up().await.coding_agents().await.try_into().unwrap();
    assert_eq!((claude.id, claude.mode), (agents[0].id, Some(PermissionMode::Plan)));
}

#[tokio::test]
async fn a_runtime_whose_name_a_paired_host_has_is_added_under_another() {
    let machine = Machine::new();
    install(&machine, &["codex-acp"]);
    let hub = machine.gateway().await;
    machine.succeed(&["pair", "codex"]).await;
    hub.kill().await;
    assert!(machine.up().await.greeting().await.contains("@codex-agent (in project)"));
}

#[tokio::test]
async fn of_two_hubs_on_one_home_one_runs_and_the_other_says_which() {
    let machine = Machine::new();
    let first = machine.up().await;
    let complaint = machine.fail(&["up", "--port", "0"]).await;
    assert!(
        complaint.contains(&format!("process {}, at {}", first.pid(), first.client.url())),
        "{complaint}"
    );
    machine.succeed(&["call", "auth:whoami"]).await;

    first.kill().await;
    assert!(machine.fail(&["call", "auth:whoami"]).await.contains("no hub runs"));
    machine.up().await;
}

#[tokio::test]
async fn a_port_in_use_names_the_flag() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let complaint = Machine::new()
        .fail(&["up", "--port", &taken.local_addr().unwrap().port().to_string()])
        .await;
    assert!(complaint.contains("in use") && complaint.contains("--port"), "{complaint}");
}

#[tokio::test]
async fn the_admin_token_can_come_from_the_environment() {
    let mut machine = Machine::new();
    machine.environment.push(("AGENTBEAN_ADMIN_TOKEN".into(), "too-short".into()));
    let complaint = machine.fail(&["up", "--port", "0"]).await;
    assert!(complaint.contains("AGENTBEAN_ADMIN_TOKEN") && complaint.contains("16"), "{complaint}");

    machine.environment.push(("AGENTBEAN_ADMIN_TOKEN".into(), "sixteen-or-longer".into()));
    let hub = machine.up().await;
    assert_eq!(
        Client::new(hub.client.url(), "sixteen-or-longer")
            .unwrap()
            .call(WhoAmI {})
            .await
            .unwrap()
            .role,
        Role::Owner
    );
    assert_eq!(machine.succeed(&["token"]).await, "sixteen-or-longer\n");
    machine.add_scripted_agent("bot", &[]).await;
    assert_eq!(
        machine.succeed(&["ask", "bot", r#"script: [{"sayEnv":"AGENTBEAN_ADMIN_TOKEN"}]"#]).await,
        "unset\n"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn the_home_folder_is_private() {
    use std::os::unix::fs::MetadataExt;
    let machine = Machine::new();
    let _hub = machine.up().await;
    for path in ["", "hub", "hub/token", "devices/local", "devices/local/profile.json"] {
        assert_eq!(
            machine.folder("home").join(".agentbean").join(path).metadata().unwrap().mode() & 0o077,
            0,
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_runtime_added_between_starts_is_offered_and_another_project_is_told_that_it_has_no_agent()
 {
    let machine = Machine::new();
    machine.up().await.kill().await;
    install(&machine, &["my-agent"]);
    std::fs::write(
        machine.home().runtimes_file(),
        "[[runtime]]\nid = 'mine'\ncommand = ['my-agent']",
    )
    .unwrap();
    let hub = machine.up().await;
    assert_eq!(hub.coding_agents().await[0].name, "mine");
    hub.kill().await;

    let mut up = machine.command(AGENTBEAN, &["up", "--port", "0"]);
    up.current_dir(machine.folder("another"));
    let mut hub = machine.start(up).await;
    assert!(hub.output.next_line().await.unwrap().unwrap().ends_with("@mine (in project)"));
    assert!(hub.output.next_line().await.unwrap().unwrap().contains("agentbean agent add"));
}
