//! Warm runs of a Python program: its modules are imported once, and each run is a fork of that process.
//!
//! The first run lists the imports. Warm runs are trusted only once two of them have given just what two cold runs
//! gave, on cases with different outcomes. Those are the input and the empty document, unless the search is resumed.

mod hook;
mod server;

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use regex::bytes::Regex;

use self::hook::Hook;
use self::server::Server;
use super::CommandProgram;
use crate::judge::{Exit, Mode, Observation, Request};
use crate::programs::process::Limits;
use crate::programs::workspace::{Stage, Workspace};
use crate::session::Variant;
use crate::{Case, Purpose};

/// A shorter start is not worth the runs that check warm ones.
const SHORTEST_START: Duration = Duration::from_millis(100);
/// Warm runs are used only if one of the two checks is this many times as fast as its cold run.
const LEAST_GAIN: f64 = 1.25;
/// With fewer runs left than this, the checks would cost more than they gain.
const FEWEST_SPARE_RUNS: usize = 10;

pub(super) struct Python {
    hook: Hook,
    trust: Mutex<Trust>,
    /// At most one for each worker.
    idle: Mutex<HashMap<usize, Server>>,
}

enum Trust {
    /// No run has been made.
    Unknown,
    /// A run has been made, and one with another outcome is awaited.
    Learning(Box<Sample>),
    Trusted,
    /// Runs are cold, for good or while warm ones are being checked.
    None,
}

/// A cold run.
struct Sample {
    case: Case,
    seen: Observation,
}

impl Python {
    /// `None` unless the command is a Python program. Only Linux lets a running process enter another's sandbox.
    pub fn of(command: &[OsString], workspace: &Workspace) -> Option<Self> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        let hook = Hook::for_program(&command[0], &workspace.home().join("python")).ok()??;
        Some(Self { hook, trust: Mutex::new(Trust::Unknown), idle: Mutex::default() })
    }

    /// Makes a run of `program`, warm if that is trusted and the request allows it.
    pub fn run(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        // CPU time must include the start, and a file with a new name would need other arguments.
        let is_plain = request.mode == Mode::Plain && request.variant == Variant::PLAIN && request.cpu_limit.is_none();
        if !is_plain || request.is_cold || case.files().iter().any(|file| file.former_path().is_some()) {
            return program.run_cold(case, request);
        }
        let (is_first, is_trusted) = {
            let trust = lock(&self.trust);
            (matches!(*trust, Trust::Unknown), matches!(*trust, Trust::Trusted))
        };
        let mut lost_runs = 0;
        if is_trusted && !matches!(request.purpose, Purpose::Input | Purpose::Confirm) {
            match self.run_warm(program, case, request) {
                Ok(seen) => return Ok(seen),
                Err(_) if request.cancel.is_cancelled() => {
                    return Ok(Observation::new(Exit::Cancelled, Duration::ZERO));
                }
                Err(_) => (*lock(&self.trust), lost_runs) = (Trust::None, 1),
            }
        }
        let seen = match is_first {
            true => program.run_staged(case, request, |stage, words, stdin| {
                let list = |command: &mut Command| self.hook.add_to(command, "list");
                program.run_here(stage, &self.hook.words(words), stdin, request, list)
            }),
            false => program.run_cold(case, request),
        }?;
        if let Some(first) = self.learn(case, &seen, request) {
            let samples = [Sample { case: case.clone(), seen: seen.clone() }, first];
            if self.is_worth_trust(program, &samples, request, &mut lost_runs) {
                *lock(&self.trust) = Trust::Trusted;
            } else {
                lock(&self.idle).clear();
            }
        }
        Ok(Observation { lost_runs, ..seen })
    }

    /// Takes in a cold run. Gives the first one if it is now time to check warm runs against the two.
    fn learn(&self, case: &Case, seen: &Observation, request: &Request<'_>) -> Option<Sample> {
        let mut trust = lock(&self.trust);
        let has_ended = matches!(seen.exit, Exit::Code(_) | Exit::Signal(_));
        match std::mem::replace(&mut *trust, Trust::None) {
            Trust::Unknown if seen.exit == Exit::Cancelled => *trust = Trust::Unknown,
            Trust::Unknown if self.hook.has_listed() => {
                *trust = Trust::Learning(Box::new(Sample { case: case.clone(), seen: seen.clone() }));
            }
            // All forks have the same seeds for hashes and random numbers, so a flaky program would seem steady.
            Trust::Learning(first) if has_ended && first.case == *case && !are_alike(&first.seen, seen) => {}
            Trust::Learning(first)
                if has_ended && !are_alike(&first.seen, seen) && request.spare_runs >= FEWEST_SPARE_RUNS =>
            {
                return Some(*first);
            }
            other @ (Trust::Learning(_) | Trust::Trusted) => *trust = other,
            Trust::Unknown | Trust::None => {}
        }
        None
    }

    /// Starts a server, and runs each sample again. Adds the runs that it makes to `runs`.
    fn is_worth_trust(
        &self,
        program: &CommandProgram,
        samples: &[Sample],
        request: &Request<'_>,
        runs: &mut usize,
    ) -> bool {
        if samples.iter().any(|sample| sample.seen.duration < SHORTEST_START) {
            return false;
        }
        let Ok(server) = self.start(program, &samples[0].case, request) else { return false };
        let start_time = server.start_time;
        if start_time < SHORTEST_START {
            return false;
        }
        lock(&self.idle).insert(request.worker, server);
        let mut gains = false;
        for Sample { case, seen: cold } in samples {
            *runs += 1;
            // A hang is seen at the limit that the cold run had.
            let limit = if cold.exit == Exit::TimedOut { cold.duration } else { request.limit };
            let warm = self.run_warm(program, case, &Request { limit, ..*request });
            let Some(warm) = warm.ok().filter(|warm| are_alike(warm, cold)) else { return false };
            gains |= (warm.duration - start_time).mul_f64(LEAST_GAIN) <= cold.duration;
        }
        gains
    }

    fn run_warm(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let waiting = lock(&self.idle).remove(&request.worker);
        let mut server = waiting.map_or_else(|| self.start(program, case, request), Ok)?;
        let limits = Limits::of(program.options.memory_limit, request);
        let seen = program.run_staged(case, request, |stage, _, stdin| server.run(stage, stdin, limits))?;
        lock(&self.idle).insert(request.worker, server);
        Ok(seen)
    }

    /// The server sees each file of `case` empty. So if a module reads one as it is imported, the checks show that.
    fn start(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Server> {
        let blank = Case::of_files(case.files().iter().map(|file| file.with_bytes(Vec::new())).collect());
        let stage: Stage<'_> = program.workspace.stage(&blank, request.worker)?;
        let words = program.template.fill(|file| stage.argument_for(file));
        let server = Server::start(&self.hook, &stage, &words, Limits::of(program.options.memory_limit, request))?;
        program.workspace.leave_to_server(request.worker)?;
        Ok(server)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether two runs ended the same way and made the same output, but for addresses and times.
fn are_alike(one: &Observation, other: &Observation) -> bool {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)0x[0-9a-f]{6,}|\d\d:\d\d:\d\d(?:[.,]\d+)?|\d+\.\d+ ?(?:m?s|seconds)\b")
            .expect("the pattern is fixed")
    });
    let is_same = |one: &[u8], other: &[u8]| NOISE.replace_all(one, b"") == NOISE.replace_all(other, b"");
    let mut files = one.written.iter().zip(&other.written);
    one.exit == other.exit
        && is_same(&one.stdout, &other.stdout)
        && is_same(&one.stderr, &other.stderr)
        && one.written.len() == other.written.len()
        && files.all(|(one, other)| one.0 == other.0 && is_same(&one.1, &other.1))
}
