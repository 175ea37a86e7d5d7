use std::process::Stdio;

use agentbean_contracts::*;
use agentbean_testkit::agent::{Action, script};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{AGENTBEAN, Machine, next_approval};

#[tokio::test]
async fn ask_prints_the_answer_and_succeeds_only_if_the_run_does() {
    let machine = Machine::new();
    let _hub = machine.up().await;
    machine.add_scripted_agent("Code Bot", &[]).await;
    machine.add_scripted_agent("Code Bot hello", &["--reply", "not asked"]).await;
    assert!(machine.fail(&["ask", "code bot", " "]).await.contains("empty"));
    assert_eq!(
        machine.succeed(&["ask", "@code bot", "hello", "there"]).await,
        "echo: @Code Bot  hello there\n"
    );

    let failing = script(&[
        Action::say("partial"),
        Action::Fail { code: -32000, message: "no login".into() },
    ]);
    let output = machine.output(&["ask", "code bot", &failing]).await;
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"partial\n"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Sign in on its device"));

    let mut piped = machine
        .command(AGENTBEAN, &["ask", "code bot", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    piped.stdin.take().unwrap().write_all("\u{feff}```\n令牌\n```\n".as_bytes()).await.unwrap();
    assert_eq!(
        String::from_utf8(piped.wait_with_output().await.unwrap().stdout).unwrap(),
        "echo: @Code Bot\n```\n令牌\n```\n"
    );
}

#[tokio::test]
async fn without_a_terminal_ask_streams_and_waits_for_an_approval_given_elsewhere() {
    let machine = Machine::new();
    let hub = machine.up().await;
    machine.add_scripted_agent("bot", &[]).await;
    let request = script(&[Action::say("Live."), Action::write("a.txt", "hi")]);
    let mut ask = machine
        .command(AGENTBEAN, &["ask", "bot", &request])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut streamed = [0; 5];
    ask.stdout.as_mut().unwrap().read_exact(&mut streamed).await.unwrap();
    assert_eq!(&streamed, b"Live.");

    let approval = next_approval(&mut hub.client.connect(hub.team_id, Some(0)).1).await;
    let listed: Value = serde_json::from_str(
        &machine
            .succeed(&["call", "approval:list", &json!({ "teamId": hub.team_id }).to_string()])
            .await,
    )
    .unwrap();
    assert_eq!(listed["data"]["items"], json!([approval]));
    machine
        .succeed(&[
            "call",
            "approval:reply",
            &json!({ "approvalId": approval.id, "optionId": "allow" }).to_string(),
        ])
        .await;

    let output = ask.wait_with_output().await.unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("+ hi"));
    assert_eq!(std::fs::read_to_string(machine.folder("bot").join("a.txt")).unwrap(), "hi");
}

#[tokio::test]
async fn agents_are_added_listed_and_removed() {
    let machine = Machine::new();
    let hub = machine.up().await;
    let (folder, program) =
        (machine.folder("elsewhere"), agentbean_testkit::agent::command().remove(0));
    let added = machine
        .succeed(&[
            "agent",
            "add",
            "wild",
            "--dir",
            folder.to_str().unwrap(),
            "--mode",
            "fullAccess",
            "--",
            &program,
        ])
        .await;
    assert!(added.contains("in elsewhere, mode fullAccess (risk: extreme)"), "{added}");
    let listed = machine.succeed(&["agent", "list"]).await;
    assert!(listed.ends_with(added.strip_prefix("Added ").unwrap()), "{listed}");
    machine.succeed(&["agent", "remove", "WILD"]).await;
    assert_eq!(hub.coding_agents().await, []);
}

#[tokio::test]
async fn each_mistake_is_answered_with_its_fix() {
    let machine = Machine::new();
    for command in [&["token"][..], &["open"], &["ask", "bot", "hi"], &["call", "auth:whoami"]] {
        assert!(machine.fail(command).await.contains("agentbean up"));
    }
    let hub = machine.up().await;
    for (command, fix) in [
        (&["agent", "add", "a", "--runtime", "claude", "--dir", "missing"][..], "--dir"),
        (&["agent", "add", "a", "--runtime", "claude"], "npm install"),
        (&["agent", "add", "a", "--runtime", "clod"], "claude, codex"),
        (&["agent", "add", "a", "--runtime", "pi"], "bypassPermissions"),
        (&["agent", "add", "a", "--runtime", "claude", "--mode", "yolo"], "acceptEdits"),
        (&["agent", "add", "a", "--", "no-such-program"], "no-such-program"),
        (&["agent", "add", "a", "--runtime", "scout", "--model", "m"], "--model"),
        (&["up", "--public-url", "https://hub.example/path"], "no path"),
        (&["agent", "add", "a"], "--runtime"),
        (&["ask", "nobody", "hi"], "agentbean agent add"),
        (&["call", "no/such?op"], "openapi.json"),
        (&["call", "message:send", "{"], "not valid JSON"),
    ] {
        let complaint = machine.fail(command).await;
        assert!(complaint.contains(fix), "{command:?}: {complaint}");
    }
    assert_eq!((hub.coding_agents().await, hub.history().await), (vec![], vec![]));
}

#[tokio::test]
async fn token_and_open_give_working_credentials() {
    let machine = Machine::new();
    let hub = machine.up().await;
    let client =
        agentbean_client::Client::new(hub.client.url(), &machine.succeed(&["token"]).await)
            .unwrap();
    for link in [hub.link.clone(), machine.succeed(&["open"]).await] {
        let code =
            link.trim().strip_prefix(&format!("{}/sign-in#", client.url())).unwrap().to_owned();
        assert_eq!(
            client.call(SignIn { code }).await.unwrap().identity,
            client.call(WhoAmI {}).await.unwrap()
        );
    }
}

#[tokio::test]
async fn ask_cancels_its_request_when_its_reader_goes_away() {
    let machine = Machine::new();
    let hub = machine.up().await;
    machine.add_scripted_agent("bot", &[]).await;
    let endless = script(&[Action::Stream { chunks: u32::MAX, per_second: 100 }]);
    let mut ask = machine
        .command(AGENTBEAN, &["ask", "bot", &endless])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    ask.stdout.take().unwrap().read_u8().await.unwrap();
    assert!(!ask.wait().await.unwrap().success());
    assert_eq!(hub.history().await.pop().unwrap().run.unwrap().status, DispatchStatus::Cancelled);
}
