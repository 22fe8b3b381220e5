//! Starts each run through a scheduler's own command, such as `srun`.
//!
//! The job is a small shell script that brackets the command's standard error with two marks. The
//! first starts the clock, so time in the queue is free. The second carries the exit status, so a
//! job without it was lost by the scheduler, and says nothing about the case.

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{io, thread};

use regex::bytes::Regex;
use rustix::process::Signal;

use crate::Cancel;
use crate::judge::signal;
use crate::judge::{Exit, Note, Notes, Observation};
use crate::programs::process::{self, Limits};
use crate::programs::shell;
use crate::programs::workspace::Stage;

const START_MARK: &str = "xmlmin-job-started\n";
/// Takes the folder, the file for standard input, a file to make as the command starts, and the command.
/// The shell's own report of a
/// crash is silenced, since a local run has none.
const JOB: &str = r#"cd "$1" && exec <"$2" 3>&2 2>/dev/null || exit; begun=$3; shift 3
command -v "$1" >/dev/null || { echo "$1: not found on $(uname -n)" >&3; exit 127; }
echo xmlmin-job-started >&3; true >"$begun"; (exec "$@" 2>&3 3>&-); echo "xmlmin-job-ended $?" >&3"#;
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)xmlmin-job-started\n(.*?)(?:xmlmin-job-ended (\d+)\n|\z)").expect("a valid pattern")
});
/// What `slurmstepd` and `srun` print for a job that passed its memory limit, whatever its own exit status was.
static OUT_OF_MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)error: (?:Detected \d+ oom.kill event|\S+ tasks? [\d,-]+: Out Of Memory)")
        .expect("a valid pattern")
});

/// `srun` cancels its job on SIGTERM, but needs a moment to reach the controller.
const GRACE: Duration = Duration::from_secs(15);
/// The waits between attempts outlast the restart of a controller.
const PAUSES: [Duration; 5] =
    [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(30), Duration::from_secs(90)];
/// A launcher that has never run a job is more likely mistyped than unlucky.
const RETRIES_BEFORE_FIRST_JOB: usize = 2;

/// The words that go before each command.
pub(crate) struct Launcher {
    words: Vec<OsString>,
    notes: Notes,
    has_worked: AtomicBool,
}

/// The launcher ended without a verdict.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct LostJob {
    cause: String,
    /// The command had started.
    had_begun: bool,
}

impl Launcher {
    /// Splits `line` into words as a shell does.
    pub fn new(line: &str, notes: Notes) -> io::Result<Self> {
        let words = shlex::split(line).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            io::Error::other("--launcher needs a command with balanced quotes, such as 'srun -n1'".to_string())
        })?;
        Ok(Self { words: words.into_iter().map(OsString::from).collect(), notes, has_worked: false.into() })
    }

    pub(super) fn program(&self) -> &OsString {
        &self.words[0]
    }

    /// Runs one job.
    pub(super) fn run(
        &self,
        stage: &Stage<'_>,
        words: &[OsString],
        stdin: Option<&Path>,
        limits: Limits<'_>,
    ) -> io::Result<Observation> {
        let mut command = stage.command(self.program())?;
        command.args(&self.words[1..]).args(["/bin/sh", "-c", JOB, "xmlmin-job"]);
        // A scheduler may drop the output of a job that is cancelled as it starts, and with it the first mark.
        let begun = stage.temporary().with_file_name("begun");
        let _ = std::fs::remove_file(&begun);
        command.arg(stage.current()).arg(stdin.unwrap_or(Path::new("/dev/null"))).arg(&begun).args(words);
        let limits = Limits { memory: None, start_mark: Some(START_MARK), grace: GRACE, listener: None, ..limits };
        let launched = process::run(&mut command, limits)?;

        let job = BRACKETED.captures(&launched.stderr);
        let had_begun = job.is_some() || begun.exists();
        let status = job.as_ref().and_then(|job| str::from_utf8(job.get(2)?.as_bytes()).ok()?.parse().ok());
        let exit = match (launched.exit, status) {
            (stopped @ (Exit::TimedOut | Exit::Cancelled), _) => stopped,
            // That is the case's doing, and would happen again.
            _ if job.is_some() && OUT_OF_MEMORY.is_match(&launched.stderr) => Exit::OutOfMemory,
            (Exit::Code(0), Some(code)) => signal::from_shell_code(code).map_or(Exit::Code(code), Exit::Signal),
            (exit, _) => {
                let said = String::from_utf8_lossy(&launched.stderr).replace(START_MARK, "");
                let cause =
                    said.lines().rfind(|line| !line.trim().is_empty()).map_or_else(|| exit.to_string(), str::to_owned);
                return Err(io::Error::other(LostJob { cause, had_begun }));
            }
        };
        let duration = if had_begun { launched.duration } else { Duration::ZERO };
        let stderr = job.map(|job| job[1].to_vec()).unwrap_or_default();
        Ok(Observation { exit, stderr, duration, ..launched })
    }

    /// Repeats `attempt` until a job runs to its end.
    pub(super) fn persist(
        &self,
        cancel: &Cancel,
        attempt: impl Fn() -> io::Result<Observation>,
    ) -> io::Result<Observation> {
        let retries = if self.has_worked.load(Relaxed) { PAUSES.len() } else { RETRIES_BEFORE_FIRST_JOB };
        let mut pauses = PAUSES[..retries].iter();
        let (mut was_killed, mut lost_runs) = (false, 0);
        loop {
            let cause = match attempt() {
                // A scheduler may signal the command before the script around it. Only if that
                // happens twice is it the case's doing.
                Ok(seen) if is_killed(seen.exit) && !std::mem::replace(&mut was_killed, true) => {
                    lost_runs += 1;
                    seen.exit.to_string()
                }
                Ok(seen) => {
                    self.has_worked.store(true, Relaxed);
                    return Ok(Observation { lost_runs, ..seen });
                }
                Err(cause) => {
                    let LostJob { cause, had_begun } = cause.downcast()?;
                    lost_runs += usize::from(had_begun);
                    cause
                }
            };
            let Some(&pause) = pauses.next() else {
                return Err(io::Error::other(format!(
                    "the launcher ({}) keeps failing: {cause}",
                    shell::join(&self.words)
                )));
            };
            let _ = self.notes.send(Note::Warning(format!("A job was lost and is started again: {cause}")));
            let lost = Instant::now();
            while lost.elapsed() < pause && !cancel.is_cancelled() {
                thread::sleep(Duration::from_millis(20));
            }
            if cancel.is_cancelled() {
                return Ok(Observation { lost_runs, ..Observation::new(Exit::Cancelled, Duration::ZERO) });
            }
        }
    }
}

fn is_killed(exit: Exit) -> bool {
    [Signal::TERM, Signal::KILL].iter().any(|signal| exit == Exit::Signal(signal.as_raw()))
}
