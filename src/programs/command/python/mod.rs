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
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use regex::bytes::Regex;

use self::hook::Hook;
use self::server::Server;
use super::CommandProgram;
use crate::judge::{Exit, Mode, Observation, Request};
use crate::programs::process::Limits;
use crate::programs::workspace::Workspace;
use crate::session::Variant;
use crate::{Case, Purpose};

/// A shorter start is not worth the runs that check warm ones.
const SHORTEST_START: Duration = Duration::from_millis(100);
/// Warm runs are used only if the last check is this many times as fast as its cold run.
const LEAST_GAIN: f64 = 1.25;
/// With fewer runs left than this, the checks would cost more than they gain.
const FEWEST_SPARE_RUNS: usize = 10;

pub(super) struct Python {
    hook: Hook,
    trust: Mutex<Trust>,
    /// At most one for each worker.
    idle: Mutex<HashMap<usize, Server>>,
}

#[derive(Clone)]
enum Trust {
    /// No run has been made.
    Unknown,
    /// A run has been made, and one with another outcome is awaited.
    Learning {
        first: Arc<Sample>,
        is_checked: bool,
    },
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
        let (trust, mut lost_runs) = (lock(&self.trust).clone(), 0);
        match &trust {
            Trust::Unknown => return self.run_first(program, case, request),
            // The input is run twice to see that it is steady. A new server has new seeds, so its run can be the second.
            Trust::Learning { first, is_checked: false }
                if request.purpose == Purpose::Input && first.case == *case =>
            {
                if let Some((seen, _)) = self.check(program, first, request, &mut lost_runs) {
                    *lock(&self.trust) = Trust::Learning { first: Arc::clone(first), is_checked: true };
                    return Ok(seen);
                }
                self.give_up();
            }
            Trust::Trusted if !matches!(request.purpose, Purpose::Input | Purpose::Confirm) => {
                match self.run_warm(program, case, request) {
                    Ok(seen) => return Ok(seen),
                    Err(_) if request.cancel.is_cancelled() => {
                        return Ok(Observation::new(Exit::Cancelled, Duration::ZERO));
                    }
                    Err(_) => lost_runs += 1,
                }
                self.give_up();
            }
            _ => {}
        }
        let sample = Sample { case: case.clone(), seen: program.run_cold(case, request)? };
        self.learn(program, &sample, request, &mut lost_runs);
        Ok(Observation { lost_runs, ..sample.seen })
    }

    /// A cold run that lists the program's imports.
    fn run_first(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let seen = program.run_staged(case, request, |stage, words, stdin| {
            let list = |command: &mut Command| self.hook.add_to(command, "list");
            program.run_here(stage, &self.hook.words(words), stdin, request, list)
        })?;
        let mut trust = lock(&self.trust);
        if matches!(*trust, Trust::Unknown) && seen.exit != Exit::Cancelled {
            let first = Arc::new(Sample { case: case.clone(), seen: seen.clone() });
            *trust = if self.hook.has_listed() { Trust::Learning { first, is_checked: false } } else { Trust::None };
        }
        Ok(seen)
    }

    /// Takes in a later cold run. If its outcome is not that of the first, decides whether to trust warm runs.
    fn learn(&self, program: &CommandProgram, later: &Sample, request: &Request<'_>, runs: &mut usize) {
        let mut trust = lock(&self.trust);
        let Trust::Learning { first, is_checked } = trust.clone() else { return };
        let has_ended = matches!(later.seen.exit, Exit::Code(_) | Exit::Signal(_));
        if !has_ended || are_alike(&first.seen, &later.seen) || request.spare_runs < FEWEST_SPARE_RUNS {
            return;
        }
        *trust = Trust::None;
        drop(trust);
        // All forks have the same seeds for hashes and random numbers, so a flaky program would seem steady.
        let is_steady = first.case != later.case;
        let gains = |(_, time): (Observation, Duration)| time.mul_f64(LEAST_GAIN) <= later.seen.duration;
        if is_steady
            && (is_checked || self.check(program, &first, request, runs).is_some())
            && self.check(program, later, request, runs).is_some_and(gains)
        {
            *lock(&self.trust) = Trust::Trusted;
        } else {
            self.give_up();
        }
    }

    /// Runs a sample again, warm, and adds that to `runs`. Gives the run and its own time if it is like the cold one.
    fn check(
        &self,
        program: &CommandProgram,
        sample: &Sample,
        request: &Request<'_>,
        runs: &mut usize,
    ) -> Option<(Observation, Duration)> {
        let cold = &sample.seen;
        if cold.duration < SHORTEST_START || request.spare_runs < FEWEST_SPARE_RUNS {
            return None;
        }
        let server = self.server(program, &sample.case, request).ok().filter(|it| it.start_time >= SHORTEST_START)?;
        let start_time = server.start_time;
        lock(&self.idle).insert(request.worker, server);
        *runs += 1;
        // A hang is seen at the limit that the cold run had.
        let limit = if cold.exit == Exit::TimedOut { cold.duration.min(request.limit) } else { request.limit };
        let warm = self.run_warm(program, &sample.case, &Request { limit, ..*request }).ok()?;
        let own_time = warm.duration - start_time;
        are_alike(&warm, cold).then_some((warm, own_time))
    }

    fn give_up(&self) {
        *lock(&self.trust) = Trust::None;
        lock(&self.idle).clear();
    }

    fn run_warm(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let mut server = self.server(program, case, request)?;
        let limits = Limits::of(program.options.memory_limit, request);
        let seen = program.run_staged(case, request, |stage, _, stdin| server.run(stage, stdin, limits))?;
        lock(&self.idle).insert(request.worker, server);
        Ok(seen)
    }

    /// The worker's server. A new one sees each file of `case` empty, so if a module reads one as it is imported, the
    /// checks show that.
    fn server(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Server> {
        if let Some(waiting) = lock(&self.idle).remove(&request.worker) {
            return Ok(waiting);
        }
        let blank = Case::of_files(case.files().iter().map(|file| file.with_bytes(Vec::new())).collect());
        let stage = program.workspace.stage(&blank, request.worker)?;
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
