//! Ends the processes that a run left behind and that nothing else ties to it: those with a session
//! and an environment of their own.
//!
//! On Linux, the command line asks to become the parent of each descendant whose own parent ends. Such an
//! orphan does not show which run it came from, so it is ended once no run that is older than it is
//! still under way.

use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use super::system::{self, Status};

struct Children {
    /// The first process of each run that is under way.
    leaders: Vec<Pid>,
    /// Those that serve many runs, and those that this process had before its first, as after `server & exec xmlmin`.
    lasting: Vec<Pid>,
}

/// Empty unless [`adopt_orphans`] was called, and then nothing here has any effect.
static CHILDREN: OnceLock<Mutex<Children>> = OnceLock::new();

/// From now on, takes any new child outside our own process group for a run's orphan. This is only
/// for a program that owns its process: a library's host has children of its own.
pub(crate) fn adopt_orphans() {
    CHILDREN.get_or_init(|| {
        let inherited = system::own_children();
        // Orphans that could not be listed would stay as zombies, so they are then left to the system.
        #[cfg(target_os = "linux")]
        if inherited.is_some() {
            let _ = rustix::process::set_child_subreaper(Some(getpid()));
        }
        Mutex::new(Children { leaders: Vec::new(), lasting: inherited.unwrap_or_default() })
    });
}

fn children() -> Option<MutexGuard<'static, Children>> {
    Some(CHILDREN.get()?.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Children {
    /// Collects the orphans that have ended, and returns the others.
    fn living_orphans(&self) -> Vec<(Pid, Status)> {
        // In a new namespace of ids our group may be 0, which `rustix::process::getpgrp` does not allow for.
        let own_group = Status::of(getpid()).map(|status| status.group);
        let mut orphans = Vec::new();
        for pid in system::own_children().unwrap_or_default() {
            if self.leaders.contains(&pid) || self.lasting.contains(&pid) {
                continue;
            }
            // A child in our own group is no part of a run, and whoever started it waits for it.
            let Some(status) = Status::of(pid).filter(|status| Some(status.group) != own_group) else {
                continue;
            };
            if matches!(waitpid(Some(pid), WaitOptions::NOHANG), Ok(None)) {
                orphans.push((pid, status));
            }
        }
        orphans
    }
}

/// Starts the first process of a run. The lock keeps another thread from taking it for an orphan meanwhile.
pub(super) fn spawn_leader(command: &mut Command) -> io::Result<Child> {
    let Some(mut children) = children() else { return command.spawn() };
    let child = command.spawn()?;
    children.leaders.push(Pid::from_child(&child));
    Ok(child)
}

/// Notes that `leader` has begun no run.
pub(super) fn note_server(leader: Pid) {
    if let Some(mut children) = children() {
        children.leaders.retain(|&other| other != leader);
        children.lasting.push(leader);
    }
}

/// Notes that the run which `leader` began is over.
pub(super) fn forget_leader(leader: Pid) {
    if let Some(mut children) = children() {
        children.leaders.retain(|&other| other != leader);
        children.lasting.retain(|&other| other != leader);
    }
}

/// Collects the orphans that have ended. A test may be waiting for its daemon to be gone.
pub(super) fn reap() {
    if let Some(children) = children() {
        children.living_orphans();
    }
}

/// Kills the orphans that cannot belong to a run under way, and tells whether there were any.
pub(super) fn kill_abandoned() -> bool {
    let Some(children) = children() else { return false };
    let mut orphans = children.living_orphans();
    if orphans.is_empty() {
        return false;
    }
    let oldest_run = children.leaders.iter().filter_map(|&leader| Status::of(leader)).map(|it| it.started).min();
    orphans.retain(|(_, status)| oldest_run.is_none_or(|oldest| status.started < oldest));
    for (pid, _) in &orphans {
        let _ = kill_process(*pid, Signal::KILL);
    }
    !orphans.is_empty()
}
