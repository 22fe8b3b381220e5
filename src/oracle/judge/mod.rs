//! Turns what a [`Backend`] observes into verdicts: learns the failure, and sets the time limits.

mod conditions;
mod message;
mod signature;
mod timeouts;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use self::conditions::Conditions;
pub(crate) use self::message::Message;
pub(crate) use self::signature::Signature;
use self::timeouts::Timeouts;
use super::backend::{Backend, Exit, Note, Notes, Observation};
use crate::{Cancel, Case, Oracle, Outcome, Purpose, Tally, Trial, Verdict};

/// A message that varies in some way that we do not foresee must not fill the user's folder.
const MOST_OTHER_CRASHES: usize = 20;

/// The oracle for any back end.
pub(crate) struct Judge {
    backend: Box<dyn Backend>,
    conditions: Conditions,
    notes: Notes,
    state: Mutex<State>,
}

struct State {
    timeouts: Timeouts,
    learned: Learned,
    tally: Tally,
    last_exit: Option<Exit>,
    has_met_memory_limit: bool,
}

/// What runs have taught the judge, and a resumed reduction must know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Learned {
    /// The failure that the input showed. With no condition, it is what a case must show.
    shown: Option<Signature>,
    other_crashes: Vec<Signature>,
}

/// Runs on the input differ, or never end, so that the user must say what to keep.
#[derive(Debug)]
pub(crate) struct Undecided(pub String);

impl std::fmt::Display for Undecided {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Undecided {}

impl Judge {
    pub fn new(backend: Box<dyn Backend>, conditions: Conditions, timeout: Option<Duration>, notes: Notes) -> Self {
        let timeouts = Timeouts::new(timeout, backend.first_limit(), backend.limit_multiple());
        let (learned, tally) = Default::default();
        let state = State { timeouts, learned, tally, last_exit: None, has_met_memory_limit: false };
        Self { backend, conditions, notes, state: Mutex::new(state) }
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    /// What is being kept, once that is known.
    pub fn kept(&self) -> Option<String> {
        if self.conditions.is_empty() {
            self.state().learned.shown.as_ref().map(Signature::to_string)
        } else {
            Some(self.conditions.to_string())
        }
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

    /// Lets a run of an earlier reduction count towards the time limits.
    pub fn recall_run(&self, purpose: Purpose, outcome: Outcome, duration: Duration) {
        self.state().timeouts.record(purpose, outcome, duration);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, note: Note) {
        // Nobody listens once the reduction is over.
        let _ = self.notes.send(note);
    }

    fn wants_hang(&self, state: &State) -> bool {
        self.conditions.hang || state.learned.shown.as_ref().is_some_and(|shown| shown.exit == Exit::TimedOut)
    }

    /// Takes in a run on the input, and says whether it overturns the earlier ones.
    fn learn(&self, state: &mut State, seen: &Observation, signature: &Signature) -> Result<bool, Undecided> {
        let is_guessing = self.conditions.is_empty();
        if state.last_exit.is_none() {
            self.check_first_run(seen)?;
        }
        let is_failure =
            if is_guessing { self.backend.may_be_script() || !seen.is_clean() } else { self.conditions.hold_for(seen) };
        if !is_failure || seen.veto.is_some() {
            return Ok(false);
        }
        let supersedes = match &state.learned.shown {
            None => false,
            Some(shown) if !is_guessing || shown.is_signal() || shown.covers(signature) => return Ok(false),
            Some(_) if signature.is_signal() => true,
            Some(shown) => {
                return Err(Undecided(format!(
                    "runs on the input disagree: first {shown}, then {signature}. Say which to keep with \
                     --exit-code, --signal or --match; for an interestingness script that is --exit-code 0"
                )));
            }
        };
        state.learned.shown = Some(signature.clone());
        self.backend.shown(signature);
        if is_guessing {
            self.announce_guess(seen, signature);
        } else {
            self.note(Note::Keeping(self.conditions.to_string()));
        }
        Ok(supersedes)
    }

    /// Twenty more tries at a run that met a limit would only waste the user's time.
    fn check_first_run(&self, seen: &Observation) -> Result<(), Undecided> {
        let keeps_hang = self.conditions.hang || (self.conditions.is_empty() && !self.backend.may_be_script());
        match seen.exit {
            Exit::TimedOut if !keeps_hang => Err(Undecided(format!(
                "the run on the input did not end within {:.1} s. If that is the failure, add --hang; \
                 if it needs longer, raise --timeout",
                seen.duration.as_secs_f64()
            ))),
            Exit::OutOfMemory if !self.conditions.is_empty() => {
                Err(Undecided("the run on the input passed the memory limit; raise --memory-limit".to_owned()))
            }
            _ => Ok(()),
        }
    }

    fn announce_guess(&self, seen: &Observation, signature: &Signature) {
        let is_script = seen.is_clean();
        let reading = if is_script { ", as from an interestingness script" } else { "" };
        self.note(Note::Keeping(format!("{signature}{reading}")));
        let weakness = match signature.exit {
            _ if is_script => Message::first_error(&String::from_utf8_lossy(&seen.stderr)).map(|error| {
                format!(
                    "The command printed an error but exited 0. If \"{error}\" is the failure, name it with --match."
                )
            }),
            Exit::OutOfMemory => Some("If the command simply needs more memory, raise --memory-limit.".to_owned()),
            Exit::TimedOut => None,
            _ if signature.message.is_some() => None,
            exit => Some(format!("There is no message, so any other cause of {exit} will pass for this one.")),
        };
        if let Some(weakness) = weakness {
            self.note(Note::Warning(weakness));
        }
    }

    fn outcome(&self, state: &State, seen: &Observation, signature: &Signature) -> Outcome {
        let (is_wanted, is_script) = match &state.learned.shown {
            _ if !self.conditions.is_empty() => (self.conditions.hold_for(seen), self.conditions.exit_codes == [0]),
            Some(shown) => (shown.covers(signature), shown.exit == Exit::Code(0) && shown.message.is_none()),
            None => (false, false),
        };
        match seen.exit {
            _ if is_wanted && seen.veto.is_none() => Outcome::Fails,
            Exit::TimedOut => Outcome::TimedOut,
            // This is how a script says "not interesting".
            Exit::Code(_) if is_script && seen.veto.is_none() && !signature.is_signal() => Outcome::Passes,
            _ if seen.is_clean() => Outcome::Passes,
            _ => Outcome::FailsOtherwise,
        }
    }

    fn note_side_effects(&self, state: &mut State, case: &Case, seen: &Observation, signature: Signature) {
        if seen.exit == Exit::OutOfMemory && !std::mem::replace(&mut state.has_met_memory_limit, true) {
            self.note(Note::Warning("A run was ended for passing the memory limit (--memory-limit).".to_owned()));
        }
        let is_known =
            state.learned.shown.iter().chain(&state.learned.other_crashes).any(|known| known.covers(&signature));
        if signature.is_crash() && !is_known && state.learned.other_crashes.len() < MOST_OTHER_CRASHES {
            self.note(Note::OtherCrash { signature: signature.to_string(), case: case.clone() });
            state.learned.other_crashes.push(signature);
        }
    }
}

impl Oracle for Judge {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        self.test_on(self.backend(), case, trial)
    }
}

impl Judge {
    /// Whether `case` shows the failure on a second back end for the same test.
    pub fn confirms_on(&self, backend: &dyn Backend, case: &Case, cancel: &Cancel) -> io::Result<bool> {
        self.learned().shown.iter().for_each(|shown| backend.shown(shown));
        let verdict = self.test_on(backend, case, &Trial { purpose: Purpose::Confirm, worker: 0, cancel });
        self.state().tally.cancelled += backend.lost_runs();
        Ok(verdict?.outcome == Outcome::Fails)
    }

    fn test_on(&self, backend: &dyn Backend, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        if trial.cancel.is_cancelled() {
            return Ok(Verdict::new(Outcome::TimedOut));
        }
        let limit = {
            let state = self.state();
            state.timeouts.limit(trial.purpose, self.wants_hang(&state))
        };
        let seen = backend.observe(case, trial, limit)?;
        if seen.exit == Exit::Cancelled {
            self.state().tally.cancelled += usize::from(!seen.duration.is_zero());
            return Ok(Verdict::new(Outcome::TimedOut));
        }
        let signature = Signature::of(&seen);
        let is_input = trial.purpose == Purpose::Input;

        let state = &mut *self.state();
        let lesson = if is_input { self.learn(state, &seen, &signature) } else { Ok(false) };
        let outcome = self.outcome(state, &seen, &signature);
        state.tally.count(outcome);
        let supersedes = lesson.map_err(io::Error::other)?;
        state.timeouts.record(trial.purpose, outcome, seen.duration);
        state.last_exit = Some(seen.exit);
        backend.judged(trial.purpose, outcome == Outcome::Fails);
        if outcome != Outcome::Fails && trial.purpose == Purpose::Candidate {
            self.note_side_effects(state, case, &seen, signature);
        }
        let guessed = is_input && self.conditions.is_empty();
        Ok(Verdict { guessed, supersedes, ..Verdict::new(outcome).with_output(seen.printed()) })
    }
}
