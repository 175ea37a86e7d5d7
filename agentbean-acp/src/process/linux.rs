//! What Linux adds to the supervisor: it adopts the tree's orphans, and can list them.
//! All of this runs between `fork` and `exec`.

use std::mem::{MaybeUninit, zeroed};

use libc::{c_ulong, pid_t};
use rustix::fs::{Mode, OFlags, RawDir};

pub fn become_supervisor() {
    // SAFETY: the name is a C string, and the other call touches no memory.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as c_ulong);
        // Under its own name it survives `killall` of the program that it cleans up after.
        libc::prctl(libc::PR_SET_NAME, c"acp-supervisor".as_ptr());
    }
}

pub fn die_with_supervisor() {
    // SAFETY: the call touches no memory.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong) };
}

/// Closes every descriptor from `first` on. Fails before Linux 5.9.
pub fn close_from(first: u32) -> bool {
    // SAFETY: the supervisor never returns to the code that owns these descriptors.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) == 0 }
}

pub fn each_child(visit: impl FnMut(pid_t)) {
    let Ok(proc) = rustix::fs::open(c"/proc", OFlags::DIRECTORY, Mode::empty()) else { return };
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut entries = RawDir::new(proc, &mut buffer);
    let numbers = std::iter::from_fn(|| {
        let entry = entries.next()?.ok()?;
        Some(entry.file_name().to_str().ok().and_then(|name| name.parse().ok()))
    });
    numbers.flatten().filter(|&process| is_child(process)).for_each(visit);
}

/// Only a parent may wait for a process, and its id cannot be reused until the parent has.
fn is_child(process: pid_t) -> bool {
    let look_only = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: a zeroed `siginfo_t` is valid, and lives for the call.
    unsafe { libc::waitid(libc::P_PID, process.cast_unsigned(), &mut zeroed(), look_only) == 0 }
}
