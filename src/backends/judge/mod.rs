//! Turns what a [`Backend`] observes into verdicts: learns the failure, and sets the time limits.

mod backtraces;
mod conditions;
mod learning;
mod timeouts;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::backtraces::Backtraces;
pub(crate) use self::conditions::{Conditions, pattern};
use self::timeouts::Timeouts;
use super::backend::{Backend, Exit, Note, Notes, Observation};
use super::debugger::Debugger;
use super::setting::Setting::{AnyCrash, Launcher, Match, MemoryLimit};
use super::signal;
use super::signature::{Backtrace, Evidence, Signature};
use crate::languages::trace::Trace;
use crate::{Cancel, Case, Oracle, Outcome, Purpose, Tally, Trial, Verdict};

/// A message that varies in some way that we do not foresee must not fill the user's folder.
pub(crate) const MOST_OTHER_CRASHES: usize = 20;
/// With this many rejected cases that failed much as the input does, the signature may be too strict.
const FEWEST_NEAR_MISSES: usize = 3;
/// In bytes. A smaller result that is also under half of the input is good enough to need no advice.
const LARGE_RESULT: usize = 2000;

/// The oracle for any back end.
pub(crate) struct Judge {
    backend: Box<dyn Backend>,
    conditions: Conditions,
    debugger: Option<Debugger>,
    notes: Notes,
    state: Mutex<State>,
}

struct State {
    timeouts: Timeouts,
    learned: Learned,
    tally: Tally,
    input: Option<Case>,
    backtraces: Backtraces,
    last_exit: Option<Exit>,
    has_met_memory_limit: bool,
    /// Rejected candidates that failed much as the input does.
    near_misses: usize,
    /// How the latest of them failed.
    near_miss: Option<String>,
}

/// What runs have taught the judge, and a resumed reduction must know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Learned {
    /// The failure that the input showed. With no condition, it is what a case must show.
    shown: Option<Signature>,
    other_crashes: Vec<Signature>,
    /// Where the input crashes, once a result has crashed elsewhere. From then on each case must have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    required_backtrace: Option<Backtrace>,
}

/// Runs on the input differ, or never end, so that the user must say what to keep.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Undecided(pub String);

impl Judge {
    pub fn new(backend: Box<dyn Backend>, conditions: Conditions, timeout: Option<Duration>, notes: Notes) -> Self {
        let state = State {
            timeouts: Timeouts::new(timeout, backend.first_limit(), backend.limit_multiple()),
            learned: Learned::default(),
            tally: Tally::default(),
            input: None,
            backtraces: Backtraces::default(),
            last_exit: None,
            has_met_memory_limit: false,
            near_misses: 0,
            near_miss: None,
        };
        let debugger = Debugger::find().filter(|_| backend.can_debug() && conditions.is_empty());
        Self { backend, conditions, debugger, notes, state: Mutex::new(state) }
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    /// What is being kept, once that is known.
    pub fn kept(&self) -> Option<String> {
        if !self.conditions.is_empty() {
            return Some(self.conditions.to_string());
        }
        let Learned { shown, required_backtrace, .. } = &self.state().learned;
        let place = required_backtrace.as_ref().map(Backtrace::to_string).unwrap_or_default();
        shown.as_ref().map(|shown| format!("{shown}{place}"))
    }

    /// How the latest run ended.
    pub fn last_exit(&self) -> Option<Exit> {
        self.state().last_exit
    }

    /// Every time that the test ran, also in a reduction that ended with an error.
    pub fn tally(&self) -> Tally {
        let tally = self.state().tally;
        Tally { cancelled: tally.cancelled + self.backend.lost_runs(), ..tally }
    }

    pub fn learned(&self) -> Learned {
        self.state().learned.clone()
    }

    /// Takes over from an earlier reduction.
    pub fn recall(&self, learned: Learned) {
        learned.shown.iter().for_each(|shown| self.backend.shown(shown));
        self.state().learned = learned;
        if let Some(kept) = self.kept() {
            self.note(Note::Keeping(kept));
        }
    }

    /// Takes in a run of an earlier reduction, which counts towards the time limits.
    pub fn recall_run(&self, case: &Case, purpose: Purpose, outcome: Outcome, duration: Duration) {
        let mut state = self.state();
        state.timeouts.record(purpose, outcome, duration);
        if purpose == Purpose::Input {
            state.input = Some(case.clone());
        }
    }

    /// Whether `case` shows the failure on a second back end for the same test.
    pub fn confirms_on(&self, backend: &dyn Backend, case: &Case, cancel: &Cancel) -> io::Result<bool> {
        self.learned().shown.iter().for_each(|shown| backend.shown(shown));
        let verdict = self.test_on(backend, case, &Trial::new(Purpose::Confirm, 0, cancel));
        self.state().tally.cancelled += backend.lost_runs();
        Ok(verdict?.outcome == Outcome::Fails)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, note: Note) {
        // Nobody listens once the reduction is over.
        let _ = self.notes.send(note);
    }

    fn limit(&self, purpose: Purpose) -> Duration {
        let state = self.state();
        let shows_hang = state.learned.shown.as_ref().is_some_and(|shown| shown.exit() == Exit::TimedOut);
        state.timeouts.limit(purpose, self.conditions.hang || shows_hang)
    }

    fn test_on(&self, backend: &dyn Backend, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        if trial.cancel.is_cancelled() {
            return Ok(Verdict::new(Outcome::TimedOut));
        }
        let seen = backend.observe(case, trial, self.limit(trial.purpose))?;
        if seen.exit == Exit::Cancelled {
            self.state().tally.cancelled += usize::from(!seen.duration.is_zero());
            return Ok(Verdict::new(Outcome::TimedOut));
        }
        let evidence = Evidence::new(&seen, case);

        let state = &mut *self.state();
        let lesson = self.learn(state, case, &seen, &evidence, trial.purpose);
        let outcome = self.outcome(state, &seen, &evidence);
        state.tally.count(outcome);
        let supersedes = lesson.map_err(io::Error::other)?;
        state.timeouts.record(trial.purpose, outcome, seen.duration);
        state.last_exit = Some(seen.exit);
        backend.judged(trial.purpose, outcome == Outcome::Fails);
        match (trial.purpose, outcome) {
            (Purpose::Confirm, Outcome::Fails) => self.warn_if_too_strict(state, case),
            (Purpose::Candidate, Outcome::Fails) => {}
            (Purpose::Candidate, _) => self.note_rejected(state, case, &seen, &evidence),
            _ => {}
        }
        let guessed = trial.purpose == Purpose::Input && self.conditions.is_empty();
        // As the output, a snapshot or a trace is saved with the state, so a resumed search need not take it again.
        let output = match trial.purpose {
            Purpose::Snapshot => seen.snapshots.clone(),
            Purpose::Trace => Trace::read([&seen.stderr[..], &seen.stdout[..]]).to_string(),
            _ => seen.printed(),
        };
        Ok(Verdict { guessed, supersedes, ..Verdict::new(outcome).with_output(output) })
    }

    fn outcome(&self, state: &State, seen: &Observation, evidence: &Evidence<'_>) -> Outcome {
        let (is_wanted, is_script) = match &state.learned.shown {
            _ if !self.conditions.is_empty() => (self.conditions.hold_for(evidence), self.conditions.exit_codes == [0]),
            Some(shown) => (shown.covers(evidence), shown.exit() == Exit::Code(0) && !shown.has_message()),
            None => (false, false),
        };
        match seen.exit {
            _ if is_wanted && seen.veto.is_none() => Outcome::Fails,
            Exit::TimedOut => Outcome::TimedOut,
            // This is how a script says "not interesting".
            Exit::Code(_) if is_script && seen.veto.is_none() && signal::of_exit(seen.exit).is_none() => {
                Outcome::Passes
            }
            _ if seen.is_clean() => Outcome::Passes,
            _ => Outcome::FailsOtherwise,
        }
    }

    /// Tells the user of what else a rejected candidate did.
    fn note_rejected(&self, state: &mut State, case: &Case, seen: &Observation, evidence: &Evidence<'_>) {
        if seen.exit == Exit::OutOfMemory && !std::mem::replace(&mut state.has_met_memory_limit, true) {
            self.note(Note::Warning(format!(
                "A run was ended for passing the memory limit ({MemoryLimit}, or the job's own with {Launcher})."
            )));
        }
        let Learned { shown, other_crashes, .. } = &mut state.learned;
        if self.conditions.is_empty() && seen.veto.is_none() && shown.as_ref().is_some_and(|it| it.resembles(evidence))
        {
            state.near_misses += 1;
            state.near_miss = Some(Signature::of(evidence).to_string());
        }
        let is_known = || shown.iter().chain(&*other_crashes).any(|known| known.covers(evidence));
        if evidence.is_crash() && other_crashes.len() < MOST_OTHER_CRASHES && !is_known() {
            let signature = Signature::of(evidence);
            self.note(Note::OtherCrash { signature: signature.to_string(), case: case.clone() });
            other_crashes.push(signature);
        }
    }

    fn warn_if_too_strict(&self, state: &mut State, result: &Case) {
        let is_large =
            result.size() > LARGE_RESULT || state.input.as_ref().is_some_and(|it| 2 * result.size() > it.size());
        if let Some(near_miss) = state.near_miss.take_if(|_| is_large && state.near_misses >= FEWEST_NEAR_MISSES) {
            self.note(Note::Warning(format!(
                "{} smaller cases were rejected for a failure much like the input's, such as {near_miss}. If that is \
                 the same bug, name the part of the message that matters with {Match}, or use {AnyCrash}.",
                state.near_misses
            )));
        }
    }
}

impl Oracle for Judge {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let verdict = self.test_on(self.backend(), case, trial)?;
        self.compare_backtraces(case, trial, verdict)
    }
}
