//! Runs one child to its end, within limits, and leaves nothing of it behind.

mod capture;
mod echo;
mod group;
mod orphans;
mod system;

use std::io::{self, PipeReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

pub(crate) use self::capture::Capture;
use self::echo::Echo;
pub(crate) use self::group::{Group, MARK_VARIABLE, without_spawning};
pub(crate) use self::orphans::adopt_orphans;
pub(crate) use self::system::total_memory;
use crate::Cancel;
use crate::judge::{Exit, Mode, Notes, Observation, Request};

/// How soon a cancellation is noticed. Output and the child's exit are noticed at once.
const TICK: Duration = Duration::from_millis(20);
/// Every run is counted as one of the command's, so it gets this long to start before it is cancelled.
const TIME_TO_START: Duration = Duration::from_millis(50);
/// A program fills at most a few hundred megabytes in this time.
const MEMORY_INTERVAL: Duration = Duration::from_millis(100);

/// What a child may use.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub time: Duration,
    /// In bytes, for the child and its descendants together.
    pub memory: Option<u64>,
    /// For them together too. CPU time is measured only if this is given.
    pub cpu: Option<Duration>,
    pub cancel: &'a Cancel,
    /// The clock starts only once this is on standard error.
    pub start_mark: Option<&'a str>,
    /// How long a child that must stop has between SIGTERM and SIGKILL.
    pub grace: Duration,
    /// Gets the child's output as it comes, once that has been running for a while.
    pub listener: Option<&'a Notes>,
}

impl<'a> Limits<'a> {
    pub fn new(time: Duration, memory: Option<u64>, cancel: &'a Cancel) -> Self {
        Self { time, memory, cpu: None, cancel, start_mark: None, grace: Duration::ZERO, listener: None }
    }

    pub fn of(memory: Option<u64>, request: &Request<'a>) -> Self {
        // A debugger needs much memory of its own.
        let memory = memory.filter(|_| request.mode != Mode::Debugged);
        Self { cpu: request.cpu_limit, listener: request.listener, ..Self::new(request.limit, memory, request.cancel) }
    }
}

/// Runs `command`, whose standard input the caller has set, and captures its output.
///
/// # Errors
/// If it cannot be started.
pub(crate) fn run(command: &mut Command, limits: Limits<'_>) -> io::Result<Observation> {
    run_with(command, limits, |_| Ok(()))
}

/// Like [`run`], and calls `started` as soon as there is a child.
pub(crate) fn run_with(
    command: &mut Command,
    limits: Limits<'_>,
    started: impl FnOnce(&Group) -> io::Result<()>,
) -> io::Result<Observation> {
    let (exited, mut exit_signal) = io::pipe()?;
    let mut group = Group::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let streams = [Capture::new(group.child().stdout.take())?, Capture::new(group.child().stderr.take())?];
    let pid = group.pid();
    // A pipe makes the exit something that `poll` can wait for, on every Unix.
    thread::Builder::new().spawn(move || {
        wait_without_reaping(pid);
        // Closing it is not enough on macOS, where another worker's child may have inherited it.
        let _ = exit_signal.write_all(b"!");
    })?;

    started(&group)?;
    let mut running = Running { group, streams, exited };
    let (stopped, duration) = running.watch(limits)?;
    let cpu_time = limits.cpu.and_then(|_| running.group.cpu_time());
    if stopped.is_some() && !limits.grace.is_zero() {
        running.terminate(limits.grace)?;
    }
    let own_exit = exit_of(running.group.end()?);
    let [stdout, stderr] = running.streams.map(Capture::finish);
    Ok(Observation { stdout, stderr, cpu_time, ..Observation::new(stopped.unwrap_or(own_exit), duration) })
}

pub(crate) fn exit_of(status: ExitStatus) -> Exit {
    status.signal().map_or_else(|| Exit::Code(status.code().unwrap_or(-1)), Exit::Signal)
}

/// An unreaped child keeps its id, so its group can be killed with no risk of hitting another.
fn wait_without_reaping(pid: Pid) {
    while matches!(waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT), Err(Errno::INTR)) {}
}

struct Running {
    group: Group,
    streams: [Capture; 2],
    exited: PipeReader,
}

impl Running {
    /// Waits for the child's exit or for a reason to stop it, which is returned with the time taken.
    fn watch(&mut self, limits: Limits<'_>) -> io::Result<(Option<Exit>, Duration)> {
        let spawned = Instant::now();
        let mut began = spawned;
        let mut awaited_mark = limits.start_mark;
        let mut memory_checked = began;
        let mut echo = limits.listener.map(Echo::new);
        let stopped = loop {
            if self.has_exited_after_tick()? {
                break None;
            }
            if let Some(mark) = awaited_mark {
                began = Instant::now();
                if String::from_utf8_lossy(self.streams[1].bytes()).contains(mark) {
                    awaited_mark = None;
                }
            }
            if let Some(echo) = &mut echo {
                echo.pass_on(self.streams.each_ref().map(Capture::bytes), began.elapsed());
            }
            if limits.cancel.is_cancelled() && spawned.elapsed() >= TIME_TO_START {
                break Some(Exit::Cancelled);
            }
            if awaited_mark.is_none() && began.elapsed() >= limits.time {
                break Some(Exit::TimedOut);
            }
            if limits.cpu.is_some_and(|most| self.group.cpu_time().is_some_and(|taken| taken >= most)) {
                break Some(Exit::TimedOut);
            }
            if memory_checked.elapsed() >= MEMORY_INTERVAL {
                orphans::reap();
                if limits.memory.is_some_and(|most| self.group.memory() > most) {
                    break Some(Exit::OutOfMemory);
                }
                memory_checked = Instant::now();
            }
        };
        Ok((stopped, began.elapsed()))
    }

    fn terminate(&mut self, grace: Duration) -> io::Result<()> {
        let _ = kill_process(self.group.pid(), Signal::TERM);
        let asked = Instant::now();
        while asked.elapsed() < grace && !self.has_exited_after_tick()? {}
        Ok(())
    }

    fn has_exited_after_tick(&mut self) -> io::Result<bool> {
        let mut watched = vec![PollFd::new(&self.exited, PollFlags::IN)];
        watched.extend(self.streams.iter().filter_map(Capture::pipe).map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        match poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() })) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(cause) => return Err(cause.into()),
        }
        let has_exited = !watched[0].revents().is_empty();
        self.streams.iter_mut().for_each(Capture::read_available);
        Ok(has_exited)
    }
}
