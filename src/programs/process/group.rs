//! A child together with everything that it starts.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{orphans, system};

/// Set for each child and inherited by its descendants, so that those which leave its process
/// group, as `timeout` and daemons do, can still be found.
pub(crate) const MARK_VARIABLE: &str = "XMLMIN_RUN";
/// A process that forks as fast as we kill must not hold us for ever.
const MOST_SWEEPS: usize = 50;

/// Shared while a child is started, and held alone by [`without_spawning`].
static SPAWNING: RwLock<()> = RwLock::new(());

/// Calls `write` while no child is being started. A new child holds our open files for a moment, and a program
/// that is open for writing cannot be run.
pub(crate) fn without_spawning<T>(write: impl FnOnce() -> T) -> T {
    let _alone = SPAWNING.write().unwrap_or_else(PoisonError::into_inner);
    write()
}

/// A child in a process group of its own. Dropping it kills the child and its descendants.
pub(crate) struct Group {
    child: Child,
    mark: String,
    status: Option<ExitStatus>,
}

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let id = format!("{}-{}", std::process::id(), SERIAL.fetch_add(1, Ordering::Relaxed));
        let _spawning = SPAWNING.read().unwrap_or_else(PoisonError::into_inner);
        let child = orphans::spawn_leader(command.env(MARK_VARIABLE, &id).process_group(0))?;
        Ok(Self { child, mark: format!("{MARK_VARIABLE}={id}"), status: None })
    }

    /// Starts a child that serves many runs, and is none itself. What a run leaves behind does not wait for its end.
    pub fn spawn_server(command: &mut Command) -> io::Result<Self> {
        let group = Self::spawn(command)?;
        orphans::note_server(group.pid());
        Ok(group)
    }

    /// The value of [`MARK_VARIABLE`] for its processes.
    pub fn id(&self) -> &str {
        &self.mark[MARK_VARIABLE.len() + 1..]
    }

    /// For its pipes. Do not wait on it: once it is reaped, its group's id may be another's.
    pub fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    /// The memory that the child and its descendants have written to, in bytes.
    pub fn memory(&self) -> u64 {
        system::memory_of(self.pid(), &self.mark)
    }

    /// The CPU time of the child and its descendants so far. `None` without `/proc`.
    pub fn cpu_time(&self) -> Option<std::time::Duration> {
        system::cpu_time_of(self.pid(), &self.mark)
    }

    /// Kills whatever is left, and returns how the child itself ended.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // These fail only where the process has gone already.
        let _ = kill_process_group(self.pid(), Signal::KILL);
        let _ = self.child.kill();
        for _ in 0..MOST_SWEEPS {
            let strays = system::marked_descendants(self.pid(), &self.mark);
            if strays.is_empty() {
                break;
            }
            for stray in strays {
                let _ = kill_process(stray, Signal::KILL);
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let status = self.child.wait();
        orphans::forget_leader(self.pid());
        // The children of each orphan that is killed become orphans in turn.
        for _ in 0..MOST_SWEEPS {
            if !orphans::kill_abandoned() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(*self.status.insert(status?))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
