use std::fs;

use agentbean_contracts::*;

use crate::support::{AGENTBEAN, Machine, Running, read_as};

async fn names(hub: &Running) -> Vec<String> {
    hub.projects().await.into_iter().map(|project| project.name).collect()
}

#[tokio::test]
async fn it_shares_the_current_folder_and_says_what_to_do_next() {
    let machine = Machine::new();
    machine.write("project/a.txt", "hello");
    let mut hub = machine.gateway().await;
    let (greeting, url) = (hub.greeting().await, hub.client.url());
    for part in [
        &format!("{url}/gateway"),
        &format!("{url}/mcp"),
        "Project: project (",
        "agentbean pair claude-code",
    ] {
        assert!(greeting.contains(part), "{greeting}");
    }
    assert_eq!(hub.agents().await, []);
    assert_eq!(
        read_as(&hub.paired("guest", AccessLevel::TrustedRead).await, "a.txt").await,
        "hello"
    );
    for command in [&["token"][..], &["open"], &["call", "auth:whoami"], &["share", "--list"]] {
        machine.succeed(command).await;
    }
}

#[tokio::test]
async fn it_launches_no_agent_not_even_one_that_up_ran() {
    let machine = Machine::new();
    let (hub, log) = (machine.up().await, machine.folder("logs").join("bot"));
    machine.add_scripted_agent("bot", &["--log", log.to_str().unwrap()]).await;
    hub.kill().await;

    let hub = machine.gateway().await;
    for command in [
        &["ask", "bot", "hi"][..],
        &["ask", "scout", "hi"],
        &["agent", "add", "a", "--runtime", "scout"],
    ] {
        let complaint = machine.fail(command).await;
        assert!(complaint.contains("agentbean up"), "{complaint}");
    }
    let devices =
        hub.client.all(|paging| ListDevices { team_id: hub.team_id, paging }).await.unwrap();
    assert!(!log.exists() && devices[0].facts.as_ref().unwrap().runtimes.is_empty());
    hub.kill().await;

    let _hub = machine.up().await;
    machine.succeed(&["ask", "bot", "hi"]).await;
    assert!(log.exists());
}

#[tokio::test]
async fn a_root_that_is_no_longer_configured_is_unshared_and_one_shared_by_hand_stays() {
    let machine = Machine::new();
    let hub = machine.gateway().await;
    machine.succeed(&["share", machine.folder("by-hand").to_str().unwrap()]).await;
    hub.kill().await;

    machine.folder("other");
    for (settings, shared) in [
        (
            "AGENTBRIDGE_PROJECT_ROOT=../other\nAGENTBRIDGE_PROJECT_NAME=My App",
            &["by-hand", "My App"][..],
        ),
        ("AGENTBRIDGE_PROJECT_ROOT=../by-hand", &["by-hand"]),
        ("", &["by-hand", "project"]),
    ] {
        machine.write("project/.env", settings);
        let hub = machine.gateway().await;
        assert_eq!(names(&hub).await, shared);
        hub.kill().await;
    }

    let mut too_wide = machine.command(AGENTBEAN, &["gateway", "--port", "0"]);
    too_wide.current_dir(machine.folder("home"));
    assert_eq!(names(&machine.start(too_wide).await).await, ["by-hand"]);
}

#[tokio::test]
async fn a_root_is_unshared_only_by_a_start_that_succeeds_and_never_once_its_owner_shared_it() {
    let machine = Machine::new();
    let set = |root: &str, name: &str| {
        machine.folder(root);
        let settings =
            format!("AGENTBRIDGE_PROJECT_ROOT=../{root}\nAGENTBRIDGE_PROJECT_NAME={name}");
        machine.write("project/.env", &settings);
    };
    let hub = machine.gateway().await;
    machine.succeed(&["share", "."]).await;
    hub.kill().await;

    set("a/app", "");
    let mut hub = machine.gateway().await;
    assert_eq!(names(&hub).await, ["project", "app"]);
    assert!(!hub.greeting().await.contains("Stopped sharing"));
    let before = hub.projects().await;
    hub.kill().await;

    for (root, name) in [("b/app", "Project"), ("home/.agentbean", "app")] {
        set(root, name);
        machine.fail(&["gateway", "--port", "0"]).await;
    }
    let hub = machine.up().await;
    assert_eq!(hub.projects().await, before);
    hub.kill().await;

    set("b/app", "");
    let mut hub = machine.gateway().await;
    assert_eq!(names(&hub).await, ["project", "app"]);
    let old = before[1].folder.as_ref().unwrap();
    assert!(hub.greeting().await.contains(&format!("Stopped sharing app ({old})")));
}

#[tokio::test]
async fn its_own_database_and_token_leave_those_of_up_alone_and_are_never_read() {
    let mut machine = Machine::new();
    machine.environment.push(("AGENTBEAN_HOME".into(), machine.folder("project/plain").into()));
    machine.up().await.kill().await;
    let profile = || fs::read(machine.home().local_device_folder().join("profile.json")).unwrap();
    let before = (profile(), machine.succeed(&["token"]).await);

    machine.write("project/.env", "AGENTBRIDGE_DB_PATH=data/deep/notes.txt\r\nAGENTBRIDGE_ADMIN_TOKEN=made-up-for-this-test\r\n");
    let hub = machine.gateway().await;
    assert_eq!(machine.succeed(&["token"]).await, "made-up-for-this-test\n");
    assert!(machine.succeed(&["share", "--list"]).await.starts_with("project ("));
    let guest = hub.paired("guest", AccessLevel::TrustedRead).await;
    for path in [
        "plain/hub/token",
        "plain/hub/address.json",
        "data/deep/notes.txt",
        "data/deep/notes.txt-wal",
        ".env",
    ] {
        assert_eq!(read_as(&guest, path).await, "file.protected", "{path}");
    }
    #[cfg(unix)]
    for file in fs::read_dir(machine.folder("project/data/deep")).unwrap() {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap()) & 0o077,
            0
        );
    }
    hub.kill().await;

    let hub = machine.up().await;
    assert_eq!((profile(), machine.succeed(&["token"]).await), before);
    assert_eq!(hub.agents().await.len(), 1);
}

#[tokio::test]
async fn a_setting_that_cannot_be_used_is_named_and_its_value_is_not() {
    let machine = Machine::new();
    let foreign = machine.folder("project").join("walrus.db");
    rusqlite::Connection::open(&foreign)
        .unwrap()
        .execute_batch("CREATE TABLE notes (text TEXT)")
        .unwrap();
    let state = || (fs::read(&foreign).unwrap(), foreign.metadata().unwrap().permissions());
    let before = state();
    machine.folder("project/walrus");
    for (name, value, cause) in [
        ("AGENTBRIDGE_HOST", "0.0.0.0", "loopback only"),
        ("AGENTBRIDGE_ADMIN_TOKEN", "walrus", "16"),
        ("AGENTBRIDGE_DB_PATH", "walrus.db", "not AgentBean's"),
        ("AGENTBRIDGE_DB_PATH", "walrus", "name a file"),
        ("AGENTBRIDGE_PROJECT_ROOT", "../home/.agentbean", "never shared"),
        ("AGENTBRIDGE_PROJECT_NAME", "walrus@sea", "no @"),
    ] {
        machine.write("project/.env", &format!("{name}={value}"));
        let complaint = machine.fail(&["gateway", "--port", "0"]).await;
        assert!(
            complaint.contains(name) && complaint.contains(cause) && !complaint.contains(value),
            "{complaint}"
        );
    }
    assert_eq!(state(), before);
}

#[tokio::test]
async fn share_adds_renames_lists_and_removes() {
    let machine = Machine::new();
    assert!(machine.fail(&["share"]).await.contains("agentbean up"));
    let hub = machine.up().await;
    assert_eq!(hub.projects().await, []);
    assert!(machine.succeed(&["share"]).await.contains("agentbean pair"));
    machine.succeed(&["share", "--name", "Main"]).await;
    machine.succeed(&["share", "."]).await;
    machine.folder("other");
    assert!(machine.fail(&["share", "../other", "--name", "main"]).await.contains("--name"));
    machine.succeed(&["share", "../other"]).await;
    assert_eq!(names(&hub).await, ["Main", "other"]);
    assert_eq!(machine.succeed(&["share", "--list"]).await.lines().count(), 2);

    let mut too_wide = machine.command(AGENTBEAN, &["share"]);
    let refused = too_wide.current_dir(machine.folder("home")).output().await.unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("too wide"));
    assert!(machine.fail(&["share", "missing"]).await.contains("exists"));

    #[cfg(unix)]
    fs::remove_dir(machine.folder("other")).unwrap();
    machine.succeed(&["share", "--remove", "../other/"]).await;
    machine.succeed(&["share", "--remove", "--name", "MAIN"]).await;
    assert!(machine.fail(&["share", "--remove"]).await.contains("not shared"));
    assert_eq!(hub.projects().await, []);
}
