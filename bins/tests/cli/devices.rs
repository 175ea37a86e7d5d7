use std::process::Stdio;

use agentbean_contracts::*;
use agentbean_testkit::hub::PATIENCE;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, BufReader, Lines},
    process::{Child, ChildStderr, ChildStdout},
    time::timeout,
};

use crate::support::{DAEMON, Machine, Running, SERVER, read_as};

struct Daemon {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    errors: Lines<BufReader<ChildStderr>>,
}

impl Daemon {
    fn start(machine: &Machine) -> Self {
        let mut command = machine.command(DAEMON, &[]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { output, errors: BufReader::new(process.stderr.take().unwrap()).lines(), process }
    }
}

async fn next_line(lines: &mut Lines<BufReader<impl AsyncRead + Unpin>>) -> String {
    timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap()
}

async fn invite(hub: &Running) -> String {
    hub.client.call(CreateDeviceInvite { team_id: hub.team_id }).await.unwrap().code
}

fn connect<'a>(code: &'a str, url: &'a str, profile: &'a str) -> [&'a str; 8] {
    ["device", "connect", "--invite-code", code, "--server-url", url, "--profile-id", profile]
}

#[tokio::test]
async fn a_folder_of_one_machine_is_read_at_the_hub_of_another_once_its_owner_approves() {
    let (office, laptop) = (Machine::new(), Machine::new());
    let hub = office.gateway().await;
    office.succeed(&["share", "--remove"]).await;
    let invite = office.succeed(&["device", "invite"]).await;
    let command = invite.lines().find_map(|line| line.trim().strip_prefix("agentbean ")).unwrap();
    let joined = laptop.succeed(&command.split(' ').collect::<Vec<_>>()).await;
    assert!(joined.contains("agentbean-daemon") && !joined.contains("No service"), "{joined}");

    laptop.write("project/src/a.rs", "on the laptop");
    assert!(laptop.fail(&["share"]).await.contains("agentbean-daemon"));
    let mut daemon = Daemon::start(&laptop);
    assert!(next_line(&mut daemon.output).await.starts_with("default: ready"));
    laptop.succeed(&["share"]).await;
    let checked = laptop.succeed(&["doctor"]).await;
    assert!(checked.contains("ok    Profile default") && checked.contains("ok    Shared folder"));
    assert!(laptop.fail(&["agent", "add", "a", "--runtime", "scout"]).await.contains("web UI"));

    let guest = hub.paired("guest", AccessLevel::AskBeforeRead).await;
    let request = RequestAccess {
        project: None,
        scope: AccessScope::Directory,
        path: Some("src".into()),
        reason: "to review".into(),
    };
    let approval_id = guest.call(request).await.unwrap().id;
    assert_eq!(read_as(&guest, "src/a.rs").await, "access.not_granted");
    hub.client.call(ApproveAccess { approval_id, once: Some(true), minutes: None }).await.unwrap();
    assert_eq!(read_as(&guest, "src/a.rs").await, "on the laptop");
    assert_eq!(read_as(&guest, "src/a.rs").await, "access.not_granted");

    #[cfg(target_os = "linux")]
    {
        let pid = rustix::process::Pid::from_raw(daemon.process.id().unwrap().try_into().unwrap());
        rustix::process::kill_process(pid.unwrap(), rustix::process::Signal::TERM).unwrap();
        assert!(daemon.process.wait().await.unwrap().success());
        assert!(laptop.succeed(&["share", "--list"]).await.ends_with(", offline\n"));
        let checked = String::from_utf8(laptop.output(&["doctor"]).await.stdout).unwrap();
        assert!(checked.contains("offline; start `agentbean-daemon`"), "{checked}");
    }
    laptop.succeed(&["share", "--remove"]).await;
    assert_eq!(hub.projects().await, []);
}

#[tokio::test]
async fn a_mistake_spends_no_invite_and_overwrites_no_profile() {
    let (office, laptop) = (Machine::new(), Machine::new());
    let hub = office.server(0).await;
    let (first, second, url) = (invite(&hub).await, invite(&hub).await, hub.client.url());
    assert!(
        laptop.succeed(&connect(&first, url, "work")).await.contains("No service was installed")
    );
    let profile =
        || std::fs::read(laptop.home().devices_folder().join("work/profile.json")).unwrap();
    let saved = profile();

    for (command, fix) in [
        (connect(&second, url, "work"), "already saved"),
        (connect(&second, url, "Local"), "not `local`"),
        (connect(&second, url, "../hub"), "letters"),
        (connect(&second, url, ""), "letters"),
        (connect(&second, "http://hub.invalid", "other"), "--allow-http"),
        (connect(&second, "hub.invalid", "other"), "must look like"),
        (connect(&first, url, "other"), "invite"),
    ] {
        let complaint = laptop.fail(&command).await;
        assert!(complaint.contains(fix), "{command:?}: {complaint}");
    }
    laptop.succeed(&connect(&second, url, "other")).await;
    assert_eq!(profile(), saved);
}

#[tokio::test]
async fn the_daemon_runs_each_profile_whatever_becomes_of_the_others() {
    let (office, elsewhere, laptop) = (Machine::new(), Machine::new(), Machine::new());
    let mut daemon = Daemon::start(&laptop);
    assert!(next_line(&mut daemon.errors).await.contains("agentbean device invite"));
    assert!(!daemon.process.wait().await.unwrap().success());

    let (hub, other) = (office.server(0).await, elsewhere.server(0).await);
    laptop.up().await.kill().await;
    laptop.succeed(&connect(&invite(&hub).await, hub.client.url(), "work")).await;
    laptop.succeed(&connect(&invite(&other).await, other.client.url(), "club")).await;
    laptop.write("home/.agentbean/devices/broken/profile.json", "{");

    let mut daemon = Daemon::start(&laptop);
    let failure = next_line(&mut daemon.errors).await;
    assert!(failure.starts_with("broken: failed") && failure.contains("damaged"), "{failure}");
    for _ in ["work", "club"] {
        assert!(next_line(&mut daemon.output).await.contains(": ready"));
    }
    other.kill().await;
    assert!(next_line(&mut daemon.output).await.starts_with("club: waiting"));

    assert!(laptop.fail(&["share"]).await.contains("--profile-id: broken, club, work"));
    assert!(laptop.fail(&["share", "--profile-id", "home"]).await.contains("work"));
    laptop.succeed(&["share", "--profile-id", "work"]).await;
    assert_eq!(hub.projects().await.len(), 1);
    assert!(!Daemon::start(&laptop).process.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_public_address_is_served_and_named_in_invites() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let office = Machine::new();
    let command =
        office.command(SERVER, &["--port", "0", "--public-url", "https://Hub.example:443/"]);
    let hub = office.start(command).await;
    assert!(
        office.succeed(&["device", "invite"]).await.contains("--server-url https://hub.example --")
    );

    let token = office.home().token().unwrap().unwrap();
    for (host, status) in [("hub.example", "200"), ("other.example", "403")] {
        let mut stream = tokio::net::TcpStream::connect(("127.0.0.1", hub.port())).await.unwrap();
        let request = format!(
            "POST /api/v1/auth:whoami HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n\
             Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{{}}"
        );
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut line = [0; 12];
        stream.read_exact(&mut line).await.unwrap();
        assert!(line.ends_with(status.as_bytes()), "{host}");
    }
}
