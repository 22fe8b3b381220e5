//! Warm runs of a pasted command, which do not pay for all of its start-up.
//!
//! A shortcut is used only once two warm runs have given just what two cold runs gave, on cases with different
//! outcomes. Those are the input and the empty document, unless the search is resumed. Whether the verdicts of warm runs
//! are then trusted is the session's matter, which demands a cold run where they are not.

mod java;
mod python;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use regex::bytes::Regex;

use self::java::Java;
use self::python::Python;
use super::{CommandProgram, find_program};
use crate::Case;
use crate::judge::{Exit, Mode, Observation, Request};
use crate::programs::lock;
use crate::programs::workspace::Workspace;
use crate::session::Variant;

/// A warm run that takes this much longer than the cold one has hung.
const PATIENCE: Duration = Duration::from_secs(3);
/// Warm runs are used only if the last check is this many times as fast as its cold run.
const LEAST_GAIN: f64 = 1.25;
/// With fewer runs left than this, the checks would cost more than they gain.
const FEWEST_SPARE_RUNS: usize = 10;

/// A way to start one kind of program faster.
trait Shortcut: Send + Sync {
    /// Makes one of the cold runs that come before warm ones are used.
    fn run_to_learn(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        program.run_cold(case, request)
    }

    /// Whether what [`Self::prepare`] did still holds, after all that was learnt since.
    fn is_prepared(&self) -> bool {
        true
    }

    /// Says whether warm runs can now be made. If that takes a run of the program, it is added to `runs`.
    fn prepare(&self, program: &CommandProgram, case: &Case, request: &Request<'_>, runs: &mut usize) -> bool;

    /// # Errors
    /// If warm runs no longer work. That says nothing of the case.
    fn run_warm(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation>;

    /// Ends the processes that wait for runs.
    fn end(&self) {}
}

/// The file of the program that a command starts.
struct ProgramFile {
    path: PathBuf,
    /// Its first bytes if it is a script, and otherwise none.
    script: Vec<u8>,
}

impl ProgramFile {
    fn find(program: &OsStr) -> io::Result<Self> {
        const ENOUGH: u64 = 16 << 10;
        let (path, mut script) = (find_program(program)?, Vec::new());
        std::fs::File::open(&path)?.take(ENOUGH).read_to_end(&mut script)?;
        Ok(Self { path, script: if script.starts_with(b"#!") { script } else { Vec::new() } })
    }
}

pub(super) struct Warming {
    shortcut: Box<dyn Shortcut>,
    readiness: Mutex<Readiness>,
}

#[derive(Clone)]
enum Readiness {
    /// No run has been made.
    Unknown,
    /// A run has been made, and one with another outcome is awaited.
    Learning {
        first: Arc<Sample>,
        is_checked: bool,
    },
    Ready,
    /// Runs are cold, for good or while warm ones are being checked.
    Off,
}

/// A cold run.
struct Sample {
    case: Case,
    seen: Observation,
}

impl Warming {
    /// `None` unless the command starts Python or a JVM.
    pub fn of(command: &[OsString], workspace: &Workspace) -> Option<Self> {
        let (file, folder) = (ProgramFile::find(&command[0]).ok()?, workspace.home());
        let shortcut: Box<dyn Shortcut> = match Python::of(&file, folder) {
            Some(python) => Box::new(python),
            None => Box::new(Java::of(&file, folder)?),
        };
        Some(Self { shortcut, readiness: Mutex::new(Readiness::Unknown) })
    }

    /// Makes a run of `program`, warm if that is ready and the request allows it.
    pub fn run(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        // CPU time must include the start, and a file with a new name would need other arguments.
        let is_plain =
            request.mode == Mode::Plain && request.demand.variant == Variant::PLAIN && request.cpu_limit.is_none();
        if !is_plain || request.demand.is_cold || case.files().iter().any(|file| file.former_path().is_some()) {
            return program.run_cold(case, request);
        }
        let (readiness, mut lost_runs) = (lock(&self.readiness).clone(), 0);
        match &readiness {
            Readiness::Unknown => return self.run_first(program, case, request),
            // The input is run twice to see that it is steady. A first warm run has new seeds, so it can be the second.
            Readiness::Learning { first, is_checked: false } if request.is_input && first.case == *case => {
                if let Some(seen) = self.check_first(program, first, request, &mut lost_runs) {
                    *lock(&self.readiness) = Readiness::Learning { first: Arc::clone(first), is_checked: true };
                    return Ok(Observation { lost_runs: lost_runs - 1, is_warm: true, ..seen });
                }
                self.give_up();
            }
            Readiness::Ready if !request.is_input => {
                match self.shortcut.run_warm(program, case, request) {
                    Ok(seen) => return Ok(Observation { is_warm: true, ..seen }),
                    Err(_) if request.cancel.is_cancelled() => {
                        return Ok(Observation::new(Exit::Cancelled, Duration::ZERO));
                    }
                    Err(_) => lost_runs += 1,
                }
                self.give_up();
            }
            _ => {}
        }
        if !matches!(*lock(&self.readiness), Readiness::Learning { .. }) {
            let seen = program.run_cold(case, request)?;
            return Ok(Observation { lost_runs: lost_runs + seen.lost_runs, ..seen });
        }
        let sample = Sample { case: case.clone(), seen: self.shortcut.run_to_learn(program, case, request)? };
        self.learn(program, &sample, request, &mut lost_runs);
        Ok(Observation { lost_runs: lost_runs + sample.seen.lost_runs, ..sample.seen })
    }

    fn run_first(&self, program: &CommandProgram, case: &Case, request: &Request<'_>) -> io::Result<Observation> {
        let seen = self.shortcut.run_to_learn(program, case, request)?;
        let mut readiness = lock(&self.readiness);
        if matches!(*readiness, Readiness::Unknown) && seen.exit != Exit::Cancelled {
            let first = Arc::new(Sample { case: case.clone(), seen: seen.clone() });
            *readiness = Readiness::Learning { first, is_checked: false };
        }
        Ok(seen)
    }

    /// Takes in a later cold run. If its outcome is not that of the first, decides whether to use warm runs.
    fn learn(&self, program: &CommandProgram, later: &Sample, request: &Request<'_>, runs: &mut usize) {
        let mut readiness = lock(&self.readiness);
        let Readiness::Learning { first, is_checked } = readiness.clone() else { return };
        let has_ended = matches!(later.seen.exit, Exit::Code(_) | Exit::Signal(_));
        if !has_ended || are_alike(&first.seen, &later.seen) || request.spare_runs < FEWEST_SPARE_RUNS {
            return;
        }
        *readiness = Readiness::Off;
        drop(readiness);
        // All forks of a process have the same seeds for hashes and random numbers, so a flaky program would seem steady.
        let is_steady = first.case != later.case;
        let gains = |(_, time): (Observation, Duration)| time.mul_f64(LEAST_GAIN) <= later.seen.duration;
        if is_steady
            && ((is_checked && self.shortcut.is_prepared())
                || self.check_first(program, &first, request, runs).is_some())
            && self.check(program, later, request, runs).is_some_and(gains)
        {
            *lock(&self.readiness) = Readiness::Ready;
        } else {
            self.give_up();
        }
    }

    /// Gets ready for warm runs, if they may gain anything, and checks one against the first cold run.
    fn check_first(
        &self,
        program: &CommandProgram,
        first: &Sample,
        request: &Request<'_>,
        runs: &mut usize,
    ) -> Option<Observation> {
        if request.spare_runs < FEWEST_SPARE_RUNS || !self.shortcut.prepare(program, &first.case, request, runs) {
            return None;
        }
        self.check(program, first, request, runs).map(|(seen, _)| seen)
    }

    /// Runs a sample again, warm, and adds that to `runs`. Gives the run and the time that it really took, if it is like the cold one.
    fn check(
        &self,
        program: &CommandProgram,
        sample: &Sample,
        request: &Request<'_>,
        runs: &mut usize,
    ) -> Option<(Observation, Duration)> {
        let (cold, began) = (&sample.seen, Instant::now());
        *runs += 1;
        // A hang is seen at the limit that the cold run had.
        let limit = if cold.exit == Exit::TimedOut { cold.duration } else { 2 * cold.duration + PATIENCE };
        let limit = limit.min(request.limit);
        let warm = self.shortcut.run_warm(program, &sample.case, &Request { limit, ..*request }).ok()?;
        *runs += warm.lost_runs;
        are_alike(&warm, cold).then_some((warm, began.elapsed()))
    }

    pub fn give_up(&self) {
        *lock(&self.readiness) = Readiness::Off;
        self.shortcut.end();
    }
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
