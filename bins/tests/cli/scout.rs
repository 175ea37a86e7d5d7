use std::process::Stdio;

use agentbean_contracts::*;

use crate::support::{AGENTBEAN, Machine, next_approval};

#[tokio::test]
async fn the_first_command_does_real_work_with_no_coding_agent() {
    let machine = Machine::new();
    machine.write("project/src/a.rs", "// TODO: finish\n");
    let mut hub = machine.up().await;
    let greeting = hub.greeting().await;
    assert!(
        greeting.contains("agentbean ask scout \"find TODO\"")
            && greeting.contains("not a language model")
    );

    let mut events = hub.client.connect(hub.team_id, None).1;
    events.connected().await.unwrap();
    let mut ask = machine.command(AGENTBEAN, &["ask", "scout", "find TODO"]);
    let ask = ask.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let approval_id = next_approval(&mut events).await.id;
    hub.client.call(ReplyApproval { approval_id, option_id: "once".into() }).await.unwrap();
    let output = ask.wait_with_output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "I searched the project for `TODO`:\n\n`src/a.rs`\n\n```\n1: // TODO: finish\n```\n"
    );
}

#[tokio::test]
async fn up_adds_the_scout_once_even_beside_earlier_agents() {
    let machine = Machine::new();
    let mut too_wide = machine.command(AGENTBEAN, &["up", "--port", "0"]);
    too_wide.current_dir(machine.folder("home"));
    let hub = machine.start(too_wide).await;
    machine.add_scripted_agent("bot", &[]).await;
    assert_eq!(hub.agents().await.len(), 1);
    hub.kill().await;

    let hub = machine.up().await;
    let listed = machine.succeed(&["agent", "list"]).await;
    assert!(listed.ends_with("@scout: scout in project, mode default, online\n"), "{listed}");
    machine.succeed(&["agent", "remove", "scout"]).await;
    hub.kill().await;
    assert_eq!(machine.up().await.agents().await.len(), 1);
}

#[tokio::test]
async fn a_scout_never_shows_the_home_that_its_folder_holds() {
    let mut machine = Machine::new();
    machine.environment.push(("AGENTBEAN_HOME".into(), machine.folder("project/plain").into()));
    let _hub = machine.up().await;
    machine.succeed(&["agent", "add", "Look Out", "--runtime", "Scout", "--mode", "plan"]).await;
    let token = machine.succeed(&["token"]).await;
    let found = machine.succeed(&["ask", "look out", "find", &token[..12]]).await;
    assert!(found.contains("found nothing"), "{found}");
    let shown = machine.succeed(&["ask", "look out", "show plain/hub/address.json"]).await;
    assert!(shown.contains("protected"), "{shown}");
}

#[tokio::test]
async fn paired_agents_are_listed_and_cannot_be_asked() {
    let machine = Machine::new();
    let hub = machine.up().await;
    hub.paired("guest", AccessLevel::AskBeforeRead).await;
    assert!(
        machine.succeed(&["agent", "list"]).await.contains("@guest: paired, level ask_before_read")
    );
    assert!(machine.fail(&["ask", "guest", "hi"]).await.contains("paired agent"));
    assert!(machine.succeed(&["ask", "scout", "hi"]).await.contains("not a language model"));
    hub.kill().await;
    assert!(machine.up().await.greeting().await.contains("@guest (paired)"));
}
