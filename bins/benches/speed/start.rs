//! Start-up time, and the cost of doing nothing.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use agentbean_contracts::CreateDeviceInvite;
use tokio::{net::TcpStream, time::sleep};

use crate::{
    Machine,
    load::Target,
    machine,
    measure::{Samples, cpu_time, report, resident_memory},
    support::{DAEMON, Running, SERVER},
};

const IDLE: Duration = Duration::from_secs(20);

pub async fn run() {
    let (for_hub, for_up) = (machine(), machine());
    let hub = for_hub.server(0).await;
    let start = Instant::now();
    let up = for_up.up().await;
    report("`agentbean up`, first start to its link", Samples(vec![start.elapsed()]), "", "");

    let for_daemon = machine();
    let code = hub.client.call(CreateDeviceInvite { team_id: hub.team_id }).await.unwrap().code;
    let joining =
        ["--invite-code", &code, "--server-url", hub.client.url(), "--profile-id", "team"];
    for_daemon.succeed(&[&["device", "connect", "--no-service"], &joining[..]].concat()).await;
    let daemon = for_daemon.command(DAEMON, &[]).stdout(Stdio::null()).spawn().unwrap();
    sleep(Duration::from_secs(1)).await;

    let before = [hub.pid(), up.pid(), daemon.id().unwrap()].map(|pid| (pid, cpu_time(pid)));
    sleep(IDLE).await;
    let [hub_idle, up_idle, daemon_idle] = before.map(|(pid, before)| {
        format!(
            "{}; {:.2}% CPU",
            resident_memory(pid),
            100.0 * (cpu_time(pid) - before).div_duration_f64(IDLE)
        )
    });
    report("Idle hub", hub_idle, "20 MiB", "");
    report("Idle `agentbean up`, hub and device", up_idle, "", "");
    report("Idle daemon", daemon_idle, "12 MiB; 0.1% CPU", "");
    drop(daemon);
    report("Restart to healthy after `kill -9`", restarts(&for_hub, hub).await, "50 ms", "");
    report(
        "`agentbean call`, start to exit",
        Samples::take(50, async || drop(for_up.succeed(&["call", "auth:whoami"]).await)).await,
        "",
        "",
    );
}

/// From starting the process to the answer of `GET /health`.
pub async fn restarts(machine: &Machine, hub: Running) -> Samples {
    let target = Target::of(machine, &hub);
    hub.kill().await;
    let mut times = Vec::new();
    for _ in 0..9 {
        let start = Instant::now();
        let mut process = machine
            .command(SERVER, &["--port", &target.port.to_string()])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while TcpStream::connect(("127.0.0.1", target.port)).await.is_err() {
            assert!(process.try_wait().unwrap().is_none(), "the hub ended");
            std::thread::sleep(Duration::from_micros(200));
        }
        target.http().await.exchange("GET /health HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n").await;
        times.push(start.elapsed());
        process.kill().await.unwrap();
    }
    Samples(times)
}
