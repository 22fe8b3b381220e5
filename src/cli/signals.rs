//! What this process does about signals and its own limits.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::flag::register;

use crate::Cancel;

/// Turns the signals that ask us to end into a cancellation, so that we clean up and keep the best.
pub(super) fn cancel_on_signals() -> io::Result<Cancel> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGQUIT].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
        register(signal, Arc::clone(&flag))?;
    }
    // Caught, a limit on file size is a write error like any other.
    register(SIGXFSZ, Arc::default())?;
    Ok(flag.into())
}

fn is_under_nohup() -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Hundreds of crashes are expected, and their core files would cost time and fill the disk.
pub(super) fn forgo_core_files() {
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), ..getrlimit(Resource::Core) });
}

/// Each job holds a few pipes, and the usual limit on open files is as low as 256.
pub(super) fn allow_files_for(jobs: usize) {
    let (limit, needed) = (getrlimit(Resource::Nofile), 64 + 10 * jobs as u64);
    if limit.current.is_some_and(|current| current < needed) {
        let _ =
            setrlimit(Resource::Nofile, Rlimit { current: Some(needed.min(limit.maximum.unwrap_or(needed))), ..limit });
    }
}
