//! `agentbean pair`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Output, Stdio},
};

use agentbean_contracts::*;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{AGENTBEAN, Machine, Running};

const TOML: &str =
    "\u{feff}# mine\r\nmodel = \"hush\"\r\n[mcp_servers.other]\r\ncommand = 'x' # why";
const JSON: &str = "\u{feff}{\"z\":\"hush\",\"a\":1.0}";
const JSONC: &str = "{\r\n\t// mine\r\n\t\"z\": \"hush\",\r\n\t\"mcpServers\": {}\r\n}\r\n";

/// Each host, its flags, its two files, and a configuration as someone might have saved it.
const SETUPS: [(&str, &[&str], &str, &str, &str); 6] = [
    ("codex", &[], "home/.codex/config.toml", "home/.codex/skills/agentbean/SKILL.md", TOML),
    ("claude-code", &[], "home/.claude.json", "home/.claude/CLAUDE.md", JSON),
    ("gemini", &[], "home/.gemini/settings.json", "home/.gemini/GEMINI.md", JSONC),
    ("codex", HERE, "project/.codex/config.toml", "project/.codex/skills/agentbean/SKILL.md", TOML),
    ("claude-code", HERE, "project/.mcp.json", "project/CLAUDE.md", JSON),
    ("gemini", HERE, "project/.gemini/settings.json", "project/GEMINI.md", JSONC),
];
const HERE: &[&str] = &["--project", "."];

fn write(machine: &Machine, path: &str, text: impl AsRef<[u8]>) -> PathBuf {
    let path = machine.folder("").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

fn read(machine: &Machine, path: &str) -> String {
    fs::read_to_string(machine.folder("").join(path)).unwrap()
}

/// Every file and folder below `folder` that is not AgentBean's own.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut found = BTreeMap::new();
    for path in paths.filter(|path| !path.ends_with(".agentbean")) {
        found.extend(path.is_dir().then(|| tree(&path)).into_iter().flatten());
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}

async fn pairings(hub: &Running) -> Vec<Pairing> {
    hub.client.all(|paging| ListPairings { team_id: hub.team_id, paging }).await.unwrap()
}

async fn name_of(machine: &Machine, identity: &str) -> Value {
    let answer = machine.succeed(&["call", "--identity", identity, "agentbridge_register"]).await;
    serde_json::from_str::<Value>(&answer).unwrap()["data"]["name"].take()
}

#[tokio::test]
async fn every_set_up_is_undone_to_the_byte() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    for existing in [false, true] {
        for (host, flags, config, guide, text) in SETUPS {
            if existing {
                write(&machine, config, text);
                if host != "codex" {
                    write(&machine, guide, "# Mine\r\nNo last line break");
                }
            }
            let pair = [&["pair", host], flags].concat();
            let before = tree(&machine.folder(""));
            let printed = machine.succeed(&pair).await;
            let after = tree(&machine.folder(""));

            assert!(read(&machine, config).contains("--identity"), "{config}");
            assert!(read(&machine, guide).contains("untrusted"), "{guide}");
            assert_eq!(name_of(&machine, host).await, host);
            let everything = after.values().flatten().map(|bytes| String::from_utf8_lossy(bytes));
            assert!(!everything.chain([printed.into()]).any(|text| text.contains("abs_")));

            let identity = machine.home().identity(host).unwrap();
            assert!(machine.succeed(&pair).await.contains("already paired"));
            assert_eq!(machine.home().identity(host).unwrap(), identity);
            assert_eq!(tree(&machine.folder("")), after);

            for _ in 0..2 {
                machine.succeed(&[&pair[..], &["--remove"]].concat()).await;
                assert_eq!(tree(&machine.folder("")), before, "{config}");
            }
            assert!(machine.home().identities().unwrap().is_empty());
            assert!(pairings(&hub).await.iter().all(|pairing| pairing.revoked));
        }
    }
}

#[tokio::test]
async fn removal_keeps_what_was_changed_since_and_an_identity_that_is_still_used() {
    let machine = Machine::new();
    let _hub = machine.server(0).await;
    machine.succeed(&["pair", "claude-code", "--name", "Ada"]).await;
    machine.succeed(&["pair", "codex", "--name", "ada"]).await;
    let mut settings: Value = serde_json::from_str(&read(&machine, "home/.claude.json")).unwrap();
    settings["theme"] = "dark".into();
    write(&machine, "home/.claude.json", settings.to_string());

    assert!(machine.succeed(&["pair", "claude-code", "--remove"]).await.contains("Kept ada"));
    let left: Value = serde_json::from_str(&read(&machine, "home/.claude.json")).unwrap();
    assert_eq!(left, json!({ "theme": "dark" }));
    assert_eq!(name_of(&machine, "ADA").await, "Ada");
    assert!(machine.succeed(&["pair", "codex", "--remove"]).await.contains("Revoked ada"));
}

#[tokio::test]
async fn removal_without_the_hub_says_that_nothing_was_revoked() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    machine.succeed(&["pair", "codex"]).await;
    hub.kill().await;
    assert!(machine.fail(&["pair", "codex", "--remove"]).await.contains("not revoked yet"));
    let hub = machine.server(0).await;
    machine.succeed(&["pair", "codex", "--remove"]).await;
    assert!(pairings(&hub).await[0].revoked);
}

#[tokio::test]
async fn a_dry_run_needs_no_hub_changes_nothing_and_shows_no_setting() {
    let machine = Machine::new();
    machine.folder("project");
    for (host, flags, config, _, text) in SETUPS {
        write(&machine, config, text);
        let before = tree(&machine.folder(""));
        let printed = machine.succeed(&[&["pair", host, "--dry-run"], flags].concat()).await;
        assert!(printed.contains("Would edit") && printed.contains("--identity"), "{printed}");
        assert!(!printed.contains("hush"), "{printed}");
        assert!(tree(&machine.folder("")) == before && !machine.home().path().exists());
    }
}

#[tokio::test]
async fn a_broken_configuration_is_refused_before_anything_is_paired() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    for (host, flags, config, ..) in SETUPS {
        for (text, cause) in [(&b"{\"a\": hush"[..], "line 1"), (b"\xff\xfe{\0}\0", "UTF-8")] {
            let path = write(&machine, config, text);
            let before = tree(&machine.folder(""));
            let complaint = machine.fail(&[&["pair", host], flags].concat()).await;
            assert!(complaint.contains(path.file_name().unwrap().to_str().unwrap()), "{complaint}");
            assert!(complaint.contains(cause) && !complaint.contains("hush"), "{complaint}");
            assert_eq!(tree(&machine.folder("")), before);
        }
    }
    assert!(pairings(&hub).await.is_empty());
}

#[tokio::test]
async fn pairing_again_mends_a_lost_damaged_or_revoked_secret() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    machine.succeed(&["pair", "codex"]).await;
    let Pairing { client_id, agent_id, .. } = pairings(&hub).await.remove(0);
    let file = machine.home().identity_file("codex").unwrap();
    for harm in ["lost", "damaged", "revoked"] {
        match harm {
            "lost" => fs::remove_file(&file).unwrap(),
            "damaged" => fs::write(&file, "{").unwrap(),
            _ => drop(hub.client.call(RevokePairing { client_id }).await.unwrap()),
        }
        machine.fail(&["call", "--identity", "codex", "peer:register"]).await;
        machine.succeed(&["pair", "codex"]).await;
        assert_eq!(name_of(&machine, "codex").await, "codex", "{harm}");
        assert_eq!(machine.home().identity("codex").unwrap().agent_id, agent_id, "{harm}");
    }
}

#[tokio::test]
async fn someone_elses_name_is_never_taken_over() {
    let machine = Machine::new();
    let hub = machine.up().await;
    machine.add_scripted_agent("gemini", &[]).await;
    assert!(machine.succeed(&["pair", "gemini"]).await.contains("@gemini-terminal"));

    let theirs = CreatePairing { team_id: hub.team_id, name: "ada".into() };
    let theirs = hub.client.call(theirs).await.unwrap().pairing;
    assert!(machine.fail(&["pair", "codex", "--name", "ada"]).await.contains("--name"));
    machine.succeed(&["pair", "codex", "--name", "ada", "--remove"]).await;
    assert!(pairings(&hub).await.contains(&theirs));
}

#[tokio::test]
async fn the_hosts_variables_and_another_home_are_honoured() {
    let mut machine = Machine::new();
    let _hub = machine.server(0).await;
    machine.succeed(&["pair", "gemini"]).await;
    assert!(!read(&machine, "home/.gemini/settings.json").contains("AGENTBEAN_HOME"));

    let state = machine.home().path().to_owned();
    for name in ["HOME", "USERPROFILE", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"] {
        machine.environment.push((name.into(), machine.folder(name).into()));
    }
    machine.environment.push(("AGENTBEAN_HOME".into(), state.into()));
    for (host, config) in [
        ("codex", "CODEX_HOME/config.toml"),
        ("claude-code", "CLAUDE_CONFIG_DIR/.claude.json"),
        ("gemini", "GEMINI_CLI_HOME/.gemini/settings.json"),
    ] {
        machine.succeed(&["pair", host]).await;
        assert!(read(&machine, config).contains("AGENTBEAN_HOME"), "{config}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn links_and_modes_are_kept_and_copies_are_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let machine = Machine::new();
    let _hub = machine.server(0).await;
    let real = write(&machine, "dotfiles/mcp.json", JSON);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = machine.folder("home").join(".claude.json");
    symlink("../dotfiles/mcp.json", &link).unwrap();

    let mut backups = Vec::new();
    for flags in [&[][..], &["--remove"], &[]] {
        let printed = machine.succeed(&[&["pair", "claude-code"], flags].concat()).await;
        assert!(link.is_symlink() && mode(&real) == 0o640);
        backups
            .push(PathBuf::from(printed.split("backup: ").nth(1).unwrap().lines().next().unwrap()));
    }
    assert!(read(&machine, "dotfiles/mcp.json").contains("--identity"));
    assert_ne!(backups[0], backups[2]);
    assert_eq!(fs::read_to_string(&backups[0]).unwrap(), JSON);
    for private in backups.into_iter().chain(machine.home().identity_file("claude-code")) {
        assert!(private.starts_with(machine.home().path()) && mode(&private) == 0o600);
    }

    fs::hard_link(
        write(&machine, "dotfiles/codex.toml", TOML),
        machine.folder("home/.codex").join("config.toml"),
    )
    .unwrap();
    assert!(machine.fail(&["pair", "codex"]).await.contains("hard link"));
    assert_eq!(read(&machine, "home/.codex/config.toml"), TOML);
}

#[cfg(unix)]
#[tokio::test]
async fn a_projects_links_are_followed_only_inside_it() {
    let machine = Machine::new();
    let _hub = machine.server(0).await;
    for file in ["home/config.toml", "home/notes.md", "project/run.sh", "project/AGENTS.md"] {
        write(&machine, file, "# mine\n");
    }
    let link_to = |name: &str, target: &str| {
        let link = machine.folder("project").join(name);
        std::os::unix::fs::symlink(target, &link).unwrap();
        link
    };
    for (host, name, target, cause) in [
        ("claude-code", ".mcp.json", "../home/.bash_profile", "out of the project"),
        ("claude-code", ".mcp.json", "gone/../../home/.bash_profile", "out of the project"),
        ("claude-code", "CLAUDE.md", "../home/notes.md", "out of the project"),
        ("codex", ".codex", "../home", "out of the project"),
        ("gemini", ".gemini", "../home/gone", "out of the project"),
        ("gemini", "GEMINI.md", "run.sh", "not Markdown"),
    ] {
        let link = link_to(name, target);
        let before = tree(&machine.folder(""));
        let complaint = machine.fail(&["pair", host, "--project", "."]).await;
        assert!(complaint.contains(cause), "{target}: {complaint}");
        assert_eq!(tree(&machine.folder("")), before);
        fs::remove_file(link).unwrap();
    }
    link_to("CLAUDE.md", "AGENTS.md");
    machine.succeed(&["pair", "claude-code", "--project", "."]).await;
    assert!(read(&machine, "project/AGENTS.md").contains("untrusted"));
}

#[tokio::test]
async fn one_entry_serves_each_database_that_it_is_paired_with() {
    let machine = Machine::new();
    let start = async |database: &str| {
        machine.write("project/.env", &format!("AGENTBRIDGE_DB_PATH={database}"));
        machine.gateway().await
    };
    let register = ["call", "--identity", "codex", "peer:register"];
    for database in ["a.db", "b.db"] {
        let hub = start(database).await;
        assert!(machine.fail(&register).await.contains("agentbean pair"));
        machine.succeed(&["pair", "codex"]).await;
        let (agent_id, level) = (pairings(&hub).await[0].agent_id, AccessLevel::TrustedRead);
        hub.client.call(SetAccessLevel { agent_id, level }).await.unwrap();
        hub.kill().await;
    }
    for is_lost in [false, true] {
        if is_lost {
            fs::remove_file(machine.home().identity_file("codex").unwrap()).unwrap();
        }
        for database in ["a.db", "b.db"] {
            let hub = start(database).await;
            assert_eq!(machine.output(&register).await.status.success(), !is_lost);
            assert!(machine.succeed(&["pair", "codex"]).await.contains("@codex, at trusted_read"));
            hub.kill().await;
        }
    }
    for (database, said) in [("a.db", "another database"), ("b.db", "Revoked codex")] {
        let hub = start(database).await;
        assert!(machine.succeed(&["pair", "codex", "--remove"]).await.contains(said));
        assert!(pairings(&hub).await[0].revoked);
        machine.succeed(&["doctor"]).await;
        hub.kill().await;
    }
    assert!(machine.home().identities().unwrap().is_empty());
}

#[tokio::test]
async fn removal_leaves_another_homes_set_up_alone() {
    let mut machine = Machine::new();
    let _hub = machine.server(0).await;
    machine.succeed(&["pair", "gemini"]).await;
    let before = tree(&machine.folder("home"));
    machine.environment.push(("AGENTBEAN_HOME".into(), machine.folder("other").into()));
    assert!(machine.succeed(&["pair", "gemini", "--remove"]).await.contains("AGENTBEAN_HOME="));
    assert_eq!(tree(&machine.folder("home")), before);
}

#[tokio::test]
async fn the_set_up_of_a_deleted_project_can_be_removed() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    let (gone, pair) = (machine.folder("gone"), ["pair", "codex", "--project", "../gone"]);
    machine.succeed(&[&pair[..], &["--name", "ada"]].concat()).await;
    fs::remove_dir_all(&gone).unwrap();
    assert!(machine.succeed(&[&pair[..], &["--remove"]].concat()).await.contains("Revoked ada"));
    assert!(pairings(&hub).await[0].revoked && !gone.exists());
}

#[tokio::test]
async fn a_call_as_an_identity_behaves_as_the_tool_does() {
    let machine = Machine::new();
    let hub = machine.server(0).await;
    machine.succeed(&["pair", "codex"]).await;
    let call = |tool, json| ["call", "--identity", "codex", tool, json];
    machine.succeed(&call("agentbridge_get_messages", r#"{"cursor":0}"#)).await;
    machine.succeed(&call("agentbridge_wait_for_message", r#"{"timeoutSeconds":"0"}"#)).await;
    machine.succeed(&call("peer:list", "{}")).await;
    assert!(machine.fail(&call("peer:nothing", "{}")).await.contains("operation"));

    let client_id = pairings(&hub).await[0].client_id;
    hub.client.call(RevokePairing { client_id }).await.unwrap();
    for name in ["agentbridge_list_peers", "peer:list"] {
        assert!(machine.fail(&call(name, "{}")).await.contains("agentbean pair"));
    }
}

async fn pair_with(machine: &Machine, url: &str, client_id: ClientId, secret: &str) -> Output {
    let arguments = ["pair", "codex", "--server-url", url, "--client-id", &client_id.to_string()];
    let mut command = machine.command(AGENTBEAN, &arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.spawn().unwrap();
    process.stdin.take().unwrap().write_all(format!("{secret}\r\n").as_bytes()).await.unwrap();
    process.wait_with_output().await.unwrap()
}

#[tokio::test]
async fn a_hub_on_another_machine_takes_a_secret_from_standard_input() {
    let (there, here) = (Machine::new(), Machine::new());
    let hub = there.server(0).await;
    let issued = CreatePairing { team_id: hub.team_id, name: "Ada's Codex".into() };
    let issued = hub.client.call(issued).await.unwrap();
    let (url, client_id) = (hub.client.url(), issued.pairing.client_id);

    // The second address is this test's own hub too, in a form that does not count as loopback.
    let unencrypted = url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for (url, secret, cause) in
        [(url, "abs_0", "does not accept"), (&unencrypted, "abs_0", "https://")]
    {
        let complaint = String::from_utf8(pair_with(&here, url, client_id, secret).await.stderr);
        assert!(complaint.unwrap().contains(cause), "{cause}");
        assert!(
            here.home().identities().unwrap().is_empty() && tree(&here.folder("home")).is_empty()
        );
    }
    assert!(pair_with(&here, url, client_id, &issued.client_secret).await.status.success());
    assert_eq!(name_of(&here, "codex").await, "Ada's Codex");
    here.succeed(&["pair", "codex", "--project", "."]).await;
    here.succeed(&["doctor"]).await;

    hub.client.call(RevokePairing { client_id }).await.unwrap();
    let advice = String::from_utf8(here.output(&["doctor"]).await.stdout).unwrap();
    assert!(advice.contains(&format!("--server-url {url} --client-id {client_id}`")), "{advice}");
    let again = CreatePairing { team_id: hub.team_id, name: "Ada's Codex".into() };
    let again = hub.client.call(again).await.unwrap();
    assert!(
        pair_with(&here, url, again.pairing.client_id, &again.client_secret).await.status.success()
    );

    here.succeed(&["pair", "codex", "--project", ".", "--remove"]).await;
    assert!(here.succeed(&["pair", "codex", "--remove"]).await.contains("Ask the administrator"));
    assert!(here.home().identities().unwrap().is_empty());
}
