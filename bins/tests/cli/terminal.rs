use std::{fs::File, process::Stdio};

use agentbean_contracts::DispatchStatus;
use agentbean_testkit::agent::{Action, script};
use rustix::pty::{self, OpenptFlags};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use crate::support::{AGENTBEAN, Machine};

/// Starts `ask` with a terminal for its input, and returns once it has asked its question.
async fn ask_until_prompted(machine: &Machine, actions: &[Action]) -> (Child, File, String) {
    let keyboard =
        pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::unlockpt(&keyboard).unwrap();
    let terminal = pty::ioctl_tiocgptpeer(
        &keyboard,
        OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC,
    )
    .unwrap();
    let mut command = machine.command(AGENTBEAN, &["ask", "bot", &script(actions)]);
    let mut ask =
        command.stdin(terminal).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stderr, mut shown) = (BufReader::new(ask.stderr.as_mut().unwrap()), String::new());
    while !shown.contains("Allow it?") {
        assert!(stderr.read_line(&mut shown).await.unwrap() > 0, "{shown}");
    }
    (ask, keyboard.into(), shown)
}

#[tokio::test]
async fn ask_puts_an_approval_to_the_terminal_and_shows_it_undisguised() {
    let machine = Machine::new();
    let _hub = machine.up().await;
    machine.add_scripted_agent("bot", &[]).await;
    for (typed, said) in [("what?\nN\n", "rejected\n"), ("y\n", "ran\n")] {
        let (ask, mut keyboard, shown) =
            ask_until_prompted(&machine, &[Action::Run("rm -r x\r\u{1b}[2Kls".into())]).await;
        assert!(shown.contains("$ rm -r x") && !shown.contains(['\r', '\u{1b}']), "{shown:?}");
        std::io::Write::write_all(&mut keyboard, typed.as_bytes()).unwrap();
        assert_eq!(String::from_utf8(ask.wait_with_output().await.unwrap().stdout).unwrap(), said);
    }
}

#[tokio::test]
async fn ctrl_c_cancels_the_request() {
    let machine = Machine::new();
    let hub = machine.up().await;
    machine.add_scripted_agent("bot", &[]).await;
    let (mut ask, _keyboard, _) =
        ask_until_prompted(&machine, &[Action::write("a.txt", "hi")]).await;
    let pid = rustix::process::Pid::from_raw(ask.id().unwrap().try_into().unwrap()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
    assert_eq!(ask.wait().await.unwrap().code(), Some(130));
    assert_eq!(hub.history().await.pop().unwrap().run.unwrap().status, DispatchStatus::Cancelled);
}
