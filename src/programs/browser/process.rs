//! A running browser, its throw-away home folder, and the limits of the current run.

use std::ffi::OsString;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use super::Setup;
use crate::Cancel;
use crate::judge::Exit;
use crate::programs::builtin::wait_for_input;
use crate::programs::process::{Capture, Group};
use crate::programs::workspace::Home;

/// A debug build on a busy machine needs this long.
const START_LIMIT: Duration = Duration::from_secs(180);
/// Adding up the memory of a dozen processes is not free.
const MEMORY_INTERVAL: Duration = Duration::from_millis(250);
/// How long a browser that has hung up gets to finish dying, so that its own status is seen.
const DYING_TIME: Duration = Duration::from_secs(3);

/// In bytes. Chromium makes a socket below that folder, and the path of a socket is limited.
const LONGEST_TEMPORARY_FOLDER: usize = 55;

/// Why a browser did not do as it was asked.
#[derive(Debug)]
pub(super) enum Stop {
    /// The process that holds the page died, and how, if that is known.
    ContentCrash(Option<Exit>),
    BrowserCrash(Exit),
    GpuCrash(Exit),
    /// Time or memory ran out, or the run was cancelled.
    Limit(Exit),
    /// The browser answered with this error.
    Refused(String),
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Refused(cause.to_string())
    }
}

/// Passes over a refusal, for a command that a page may cut short or make impossible.
pub(super) fn unless_refused<T>(outcome: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match outcome {
        Err(Stop::Refused(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub(super) struct Process {
    // First, so that the browser ends before its folder goes.
    pub group: Group,
    pub home: Home,
    /// Present if the home folder cannot serve as the temporary one.
    _temporary: Option<Home>,
    /// Standard error since the current run began.
    pub log: Capture,
    /// How much of the log [`Self::new_log_lines`] has given.
    searched: usize,
    pub deadline: Instant,
    cancel: Cancel,
    memory_limit: Option<u64>,
    memory_checked: Instant,
}

impl Process {
    pub fn make_home(setup: &Setup) -> io::Result<Home> {
        let work_dir = &setup.site.work_dir;
        Home::new(work_dir).map_err(|cause| {
            let place = work_dir.display();
            io::Error::other(format!(
                "cannot make a browser profile in {place}: {cause}; --work-dir chooses another place"
            ))
        })
    }

    /// Starts the browser through `launcher`, a shell script that gets it as `$0` and `$@`, and
    /// pipes from and to us as its standard input and output.
    pub fn start(
        setup: &Setup,
        home: Home,
        launcher: &str,
        arguments: Vec<OsString>,
        cancel: &Cancel,
    ) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", launcher]).arg(&setup.program).args(arguments);
        for variable in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env_remove(variable);
        }
        if let (None, Some(real_home)) = (env::var_os("XAUTHORITY"), env::var_os("HOME")) {
            command.env("XAUTHORITY", Path::new(&real_home).join(".Xauthority"));
        }
        command.envs(setup.page.environment.iter().cloned());
        let is_too_long = home.path().as_os_str().len() > LONGEST_TEMPORARY_FOLDER;
        let temporary = is_too_long.then(|| Home::new(Path::new("/tmp"))).transpose()?;
        command.env("HOME", home.path()).env("TMPDIR", temporary.as_ref().unwrap_or(&home).path());
        // Firefox then dies at once, and logs the signal.
        command.env("MOZ_CRASHREPORTER_DISABLE", "1");
        let mut group = Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let log = Capture::new(group.child().stderr.take())?;
        let (now, memory_limit) = (Instant::now(), setup.builtin.memory_limit);
        Ok(Self {
            group,
            home,
            _temporary: temporary,
            log,
            searched: 0,
            deadline: now + START_LIMIT,
            cancel: cancel.clone(),
            memory_limit,
            memory_checked: now,
        })
    }

    /// Starts the clock and the log afresh.
    pub fn begin(&mut self, limit: Duration, cancel: &Cancel) {
        self.log.read_available();
        self.log.take();
        self.searched = 0;
        (self.deadline, self.cancel) = (Instant::now() + limit, cancel.clone());
    }

    /// The whole lines that the log has gained since the last call.
    pub fn new_log_lines(&mut self) -> &[u8] {
        let log = self.log.bytes();
        let unsearched = log.get(self.searched..).unwrap_or(log);
        let lines = &unsearched[..unsearched.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
        self.searched = log.len() - unsearched.len() + lines.len();
        lines
    }

    /// Waits briefly for the log or for `source`.
    pub fn wait(&mut self, source: Option<BorrowedFd<'_>>) -> io::Result<()> {
        wait_for_input(source.into_iter().chain(self.log.pipe().map(AsFd::as_fd)))
    }

    /// Reads the log, and fails if the run must stop.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.log.read_available();
        if self.cancel.is_cancelled() {
            return Err(Stop::Limit(Exit::Cancelled));
        } else if Instant::now() >= self.deadline {
            return Err(Stop::Limit(Exit::TimedOut));
        }
        if let Some(most) = self.memory_limit.filter(|_| self.memory_checked.elapsed() >= MEMORY_INTERVAL) {
            self.memory_checked = Instant::now();
            if self.group.memory() > most {
                return Err(Stop::Limit(Exit::OutOfMemory));
            }
        }
        Ok(())
    }

    pub fn has_exited(&self) -> bool {
        use rustix::process::{WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG;
        !matches!(waitid(WaitId::Pid(self.group.pid()), options), Ok(None))
    }

    /// Ends a browser that has hung up, and says how it died.
    pub fn crash(&mut self) -> Stop {
        let began = Instant::now();
        while !self.has_exited() && began.elapsed() < DYING_TIME && self.wait(None).is_ok() {
            self.log.read_available();
        }
        self.log.read_available();
        self.group.end().map_or_else(Stop::from, |status| {
            Stop::BrowserCrash(status.signal().map_or_else(|| Exit::Code(status.code().unwrap_or(-1)), Exit::Signal))
        })
    }

    /// Says why the browser did not get as far as an empty page, unless that was cancelled.
    pub fn start_error(&self, setup: &Setup, stop: &Stop) -> Option<io::Error> {
        let cause = match stop {
            Stop::Limit(Exit::Cancelled) => return None,
            Stop::Limit(Exit::OutOfMemory) => "it needs a higher --memory-limit".to_string(),
            Stop::Limit(_) => "it does not answer".to_owned(),
            Stop::ContentCrash(_) | Stop::GpuCrash(_) => "it crashes on an empty page".to_owned(),
            Stop::BrowserCrash(exit) => format!("it ended with {exit}"),
            Stop::Refused(cause) => cause.clone(),
        };
        let log = super::log::without_noise(self.log.bytes());
        let last_words = log.lines().rfind(|line| !line.trim().is_empty());
        let last_words = last_words.map(|line| format!(", after \"{}\"", line.trim())).unwrap_or_default();
        Some(io::Error::other(format!("cannot start {}: {cause}{last_words}", setup.program.display())))
    }
}
