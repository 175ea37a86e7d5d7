//! Processes that only SIGKILL ends.

use std::{
    env, fs,
    io::{self, Read, Write},
    path::Path,
    process::{self, Command, Stdio},
    thread,
    time::Duration,
};

pub(super) const FLAG: &str = "--stubborn";
const DETACH: &str = "--detach";

/// Starts one, and writes its id to a file once it is ignoring SIGTERM.
pub(super) fn spawn(pid_file: &Path, detach: bool) -> io::Result<()> {
    let mut child = Command::new(env::current_exe()?)
        .args([super::MARKER, FLAG])
        .args(detach.then_some(DETACH))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()?;
    child.stdout.iter_mut().try_for_each(|ready| ready.read_exact(&mut [0]))?;
    // Renamed into place, so that whoever sees the file sees the id.
    let partial = pid_file.with_added_extension("partial");
    fs::write(&partial, child.id().to_string())?;
    fs::rename(partial, pid_file)
}

pub(super) fn run(flags: &[String]) -> io::Result<()> {
    ignore_sigterm();
    if flags.iter().any(|flag| flag == DETACH) {
        leave_process_group();
    }
    io::stdout().write_all(b"\n")?;
    linger()
}

/// Outlasts any test, but not a failed one's machine.
pub(super) fn linger() -> ! {
    thread::sleep(Duration::from_secs(600));
    process::exit(1)
}

#[allow(unsafe_code)]
pub(super) fn ignore_sigterm() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGTERM, libc::SIG_IGN);
    }
}

#[allow(unsafe_code)]
fn leave_process_group() {
    #[cfg(unix)]
    // SAFETY: the call takes no arguments and touches no memory.
    unsafe {
        libc::setsid();
    }
}
