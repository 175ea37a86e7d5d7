//! Clocks, gauges and the report.

use std::{
    fs::File,
    io::{Seek, Write},
    path::Path,
    time::{Duration, Instant},
};

use sysinfo::{CpuRefreshKind, Pid, Process, ProcessesToUpdate, System};

pub fn describe_machine(folder: &Path) {
    let mut system = System::new().unwrap();
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let mut file = File::create(folder.join("sync")).unwrap();
    let syncs = (0..200).map(|_| {
        let start = Instant::now();
        file.rewind()
            .and_then(|()| file.write_all(&[1; 4096]))
            .and_then(|()| file.sync_all())
            .unwrap();
        start.elapsed()
    });
    let cpus = system.cpus();
    println!(
        "{} cores of {}; a disk sync takes {}\n",
        cpus.len(),
        cpus[0].brand(),
        Samples(syncs.collect())
    );
    println!("| Work | Measured | Target | Baseline |\n|---|---|---|---|");
}

pub fn report(work: &str, measured: impl ToString, target: &str, baseline: impl ToString) {
    println!("| {work} | {} | {target} | {} |", measured.to_string(), baseline.to_string());
}

fn inspect<T>(pid: u32, read: impl FnOnce(&Process) -> T) -> T {
    let (mut system, pid) = (System::new().unwrap(), Pid::from_u32(pid));
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
    read(system.process(pid).unwrap())
}

/// The user and system time of all of a process's threads.
pub fn cpu_time(pid: u32) -> Duration {
    Duration::from_millis(inspect(pid, Process::accumulated_cpu_time))
}

pub fn resident_memory(pid: u32) -> String {
    format!("{:.1} MiB", inspect(pid, Process::memory) as f64 / f64::from(1 << 20))
}

pub fn millis(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}

/// Shown as the median and the 99th percentile.
pub struct Samples(pub Vec<Duration>);

impl Samples {
    pub async fn take(count: usize, mut work: impl AsyncFnMut()) -> Self {
        let mut times = Vec::with_capacity(count);
        for _ in 0..count {
            let start = Instant::now();
            work().await;
            times.push(start.elapsed());
        }
        Self(times)
    }
}

impl std::fmt::Display for Samples {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut times = self.0.clone();
        times.sort_unstable();
        write!(formatter, "{}", millis(times[times.len() / 2]))?;
        if times.len() >= 100 {
            write!(formatter, " (p99 {})", millis(times[times.len() * 99 / 100]))
        } else {
            Ok(())
        }
    }
}
