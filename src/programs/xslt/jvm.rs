//! One running JVM with `Runner.java` in it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use crate::Cancel;
use crate::judge::{Exit, Observation};
use crate::programs::builtin::wait_for_input;
use crate::programs::process::{Capture, Group, Limits};

/// What the runner prints before the exit code of each request.
const MARK: &[u8] = b"\0xmlmin-done ";
const START_LIMIT: Duration = Duration::from_secs(120);

pub(super) struct Jvm {
    group: Group,
    requests: Option<ChildStdin>,
    /// Standard output and error.
    streams: [Capture; 2],
}

impl Jvm {
    /// Returns once the runner is ready, or `None` if that was cancelled.
    pub fn start(command: &mut Command, cancel: &Cancel) -> io::Result<Option<Self>> {
        let mut group = Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let streams = [Capture::new(group.child().stdout.take())?, Capture::new(group.child().stderr.take())?];
        let mut jvm = Self { requests: group.child().stdin.take(), group, streams };
        let seen = jvm.answer(Limits::new(START_LIMIT, None, cancel), None)?;
        match seen.exit {
            Exit::Cancelled => Ok(None),
            _ if jvm.is_running() => Ok(Some(jvm)),
            exit => {
                let cause = complaint(&seen).unwrap_or_else(|| exit.to_string());
                Err(io::Error::other(format!("Java could not start the processor: {cause}")))
            }
        }
    }

    /// Makes one transformation. `Runner.java` says what the words of a request are.
    pub fn transform(&mut self, request: &[OsString], limits: Limits<'_>) -> io::Result<Observation> {
        let cpu_before = limits.cpu.and_then(|_| self.group.cpu_time());
        let words: Vec<String> =
            request.iter().map(|word| percent_encode(word.as_encoded_bytes(), NON_ALPHANUMERIC).to_string()).collect();
        if let Some(requests) = &mut self.requests {
            // If the JVM has died, the wait below tells how.
            let _ = requests.write_all((words.join(" ") + "\n").as_bytes());
        }
        self.answer(limits, cpu_before)
    }

    /// False after a crash or a hang.
    pub fn is_running(&self) -> bool {
        self.requests.is_some()
    }

    fn answer(&mut self, limits: Limits<'_>, cpu_before: Option<Duration>) -> io::Result<Observation> {
        let began = Instant::now();
        let mut cpu_time;
        let exit = loop {
            wait_for_input(self.streams.iter().filter_map(Capture::pipe).map(AsFd::as_fd))?;
            self.streams.iter_mut().for_each(Capture::read_available);
            cpu_time = cpu_before.and_then(|before| self.group.cpu_time()?.checked_sub(before));
            if let Some(code) = reported_code(self.streams[0].bytes()) {
                break Exit::Code(code);
            }
            let stopped = match () {
                () if limits.cancel.is_cancelled() => Some(Exit::Cancelled),
                () if began.elapsed() >= limits.time => Some(Exit::TimedOut),
                () if cpu_time.is_some() && cpu_time >= limits.cpu => Some(Exit::TimedOut),
                () if self.streams[0].pipe().is_some() => continue,
                () => None,
            };
            let status = self.group.end()?;
            self.requests = None;
            let own_exit = status.signal().map_or_else(|| Exit::Code(status.code().unwrap_or(-1)), Exit::Signal);
            break stopped.unwrap_or(own_exit);
        };
        self.streams[1].read_available();
        let [mut stdout, stderr] = self.streams.each_mut().map(Capture::take);
        if self.is_running() {
            stdout.truncate(stdout.iter().rposition(|&byte| byte == 0).unwrap_or_default());
        }
        Ok(Observation { stdout, stderr, cpu_time, ..Observation::new(exit, began.elapsed()) })
    }
}

/// Why a JVM did not start, in its own words.
pub(super) fn complaint(seen: &Observation) -> Option<String> {
    let is_preamble = |line: &&str| line.contains("Picked up ") || line.starts_with("Error occurred during init");
    seen.printed().lines().find(|line| !is_preamble(line)).map(str::to_owned)
}

fn reported_code(stdout: &[u8]) -> Option<i32> {
    let (digit, before) = stdout.strip_suffix(b"\n")?.split_last()?;
    (before.ends_with(MARK) && digit.is_ascii_digit()).then(|| i32::from(digit - b'0'))
}
