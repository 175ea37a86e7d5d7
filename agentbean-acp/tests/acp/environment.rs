use agentbean_acp::*;
use agentbean_testkit::agent::Action;

use crate::rig::*;

async fn variable(session: &mut Session, name: &str) -> String {
    play(session, &[Action::SayEnv(name.into())]).await.text()
}

#[tokio::test]
async fn only_listed_variables_reach_the_agent() {
    let passed = ["LC_TIME", "no_proxy", "SSL_CERT_DIR", "MINE_KEY"];
    let withheld = ["GITHUB_TOKEN", "ANTHROPIC_API_KEY", "AGENTBEAN_ADMIN_TOKEN"];
    if let Some(mut again) = run_again("environment::only_listed_variables_reach_the_agent") {
        return assert_passes(
            again.envs(passed.iter().chain(&withheld).map(|name| (name, "ours"))),
        );
    }
    let rig = Rig::plain().into_runtime("variables = ['MINE_*', 'AGENT*']\nenv = { ASK = 'yes' }");
    let builder = rig.builder().env("GIVEN", "given").env("AGENTBEAN_HOME", "x").env("ASK", "no");
    let mut session = builder.start().await.unwrap();
    let expected = (passed.map(|name| (name, "ours")).into_iter())
        .chain(withheld.map(|name| (name, "unset")))
        .chain([("GIVEN", "given"), ("AGENTBEAN_HOME", "unset"), ("ASK", "yes")]);
    for (name, value) in expected {
        assert_eq!(variable(&mut session, name).await, value, "{name}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_runtime_under_a_version_manager_is_found_and_gets_its_variables() {
    let name = "environment::a_runtime_under_a_version_manager_is_found_and_gets_its_variables";
    if let Some(mut again) = run_again(name) {
        let home = tempfile::tempdir().unwrap();
        again.env("HOME", home.path()).env("PATH", home.path().join("empty"));
        return assert_passes(again.env("ANTHROPIC_API_KEY", "made-up").env("GEMINI_API_KEY", "x"));
    }
    let versions = std::env::home_dir().unwrap().join(".nvm/versions/node");
    let (old, new) = (versions.join("v9.0.0/bin"), versions.join("v24.1.0/bin"));
    install(&old, "claude-agent-acp");
    install(&new, "node");
    std::os::unix::fs::symlink(std::env::current_exe().unwrap(), new.join("claude-agent-acp"))
        .unwrap();

    let mut rig = Rig::plain();
    rig.catalogue = Catalogue::builtin();
    assert_eq!(rig.catalogue.scan()[0].state, RuntimeState::Ready);
    let Launch::Command { command } = &mut rig.setup.launch else { unreachable!() };
    command[0] = "claude-agent-acp".into();
    let mut session = rig.start().await;
    assert!(variable(&mut session, "PATH").await.starts_with(&format!("{}:", new.display())));
    assert_eq!(variable(&mut session, "ANTHROPIC_API_KEY").await, "made-up");
    assert_eq!(variable(&mut session, "GEMINI_API_KEY").await, "unset");
}
