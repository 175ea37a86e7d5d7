use std::time::{Duration, Instant};

use agentbean_client::Update;
use agentbean_contracts::*;
use agentbean_testkit::{
    agent::{Action, script},
    hub::{PATIENCE, next_update},
};
use sysinfo::{Pid, ProcessStatus, ProcessesToUpdate, Signal, System};

use crate::support::{Machine, Running};

fn processes() -> System {
    let mut system = System::new().unwrap();
    system.refresh_processes(ProcessesToUpdate::All, true);
    system
}

/// Starts a run that leaves a grandchild which ignores SIGTERM, and returns every process under the hub.
async fn start_stubborn_tree(
    machine: &Machine,
    hub: &Running,
    then: &[Action],
) -> (DispatchId, Vec<Pid>) {
    let mut events = hub.client.connect(hub.team_id, None).1;
    events.connected().await.unwrap();
    let spawn = [
        Action::SpawnGrandchild { pid_file: "pid".into(), detach: cfg!(target_os = "linux") },
        Action::say("spawned"),
    ];
    let id = hub.send(&format!("@bot {}", script(&[&spawn, then].concat()))).await;
    let has_spoken = |update| {
        matches!(
            update,
            Update::Progress(_)
                | Update::Event {
                    event: Event::MessageCreated { message: Message { run: Some(_), .. } },
                    ..
                }
        )
    };
    next_update(&mut events, |update| has_spoken(update).then_some(())).await.unwrap();

    let system = processes();
    let grandchild =
        std::fs::read_to_string(machine.folder("bot").join("pid")).unwrap().trim().parse().unwrap();
    let ancestry =
        std::iter::successors(Some(grandchild), |&pid| system.process(pid).unwrap().parent());
    let tree: Vec<_> = ancestry.take_while(|pid| pid.as_u32() != hub.pid()).collect();
    assert!((2..=3).contains(&tree.len()), "{tree:?}");
    (id, tree)
}

async fn assert_all_end(tree: &[Pid]) {
    let deadline = Instant::now() + PATIENCE;
    let is_running = |system: &System, pid| {
        system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
    };
    while tree.iter().any(|&pid| is_running(&processes(), pid)) {
        assert!(Instant::now() < deadline, "some of {tree:?} are left");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[tokio::test]
async fn no_process_is_left_after_cancel_removal_a_stop_or_kill_9() {
    let machine = Machine::new();
    let mut hub = machine.up().await;
    machine.add_scripted_agent("bot", &[]).await;

    let (id, tree) = start_stubborn_tree(&machine, &hub, &[Action::IgnoreCancel]).await;
    hub.client.call(CancelDispatch { dispatch_id: Some(id), channel_id: None }).await.unwrap();
    assert_all_end(&tree).await;

    let (_, idle_tree) = start_stubborn_tree(&machine, &hub, &[]).await;
    machine.succeed(&["agent", "remove", "bot"]).await;
    assert_all_end(&idle_tree).await;

    machine.add_scripted_agent("bot", &[]).await;
    let (_, tree) = start_stubborn_tree(&machine, &hub, &[Action::Hang]).await;
    processes().process(Pid::from_u32(hub.pid())).unwrap().kill_with(Signal::Term).unwrap();
    assert!(hub.process.wait().await.unwrap().success());
    assert_all_end(&tree).await;

    let hub = machine.up().await;
    let (_, tree) = start_stubborn_tree(&machine, &hub, &[Action::IgnoreCancel]).await;
    hub.kill().await;
    assert_all_end(&tree).await;
}
