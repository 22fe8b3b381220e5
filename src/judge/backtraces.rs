//! A bare signal does not say where the program crashed, so a debugger is asked.
//!
//! That takes a run of its own. At first only the result is checked. If it crashes in another place
//! than the input, every candidate that crashes is checked from then on.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::journal::record::hex;
use super::learning::unplaced_warning;
use super::{Debugging, Judge, Mode, Packaging, Request};
use crate::judge::signature::Backtrace;
use crate::judge::{Exit, Note, Observation};
use crate::session::Variant;
use crate::{Case, Outcome, Purpose, Trial, Verdict};

/// Enough to see that a recursion has filled the stack.
pub(crate) const MOST_FRAMES: usize = 200;
/// gdb sometimes hangs behind a pipeline. So a run under a debugger has a short limit, which is doubled for each
/// further attempt. The last is long enough for reading the symbols of a browser.
const ATTEMPTS: u32 = 7;
/// A run under a debugger may take this many times as long as the longest so far.
const TIME_MULTIPLE: u32 = 3;

/// What the debugger has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Backtraces {
    /// By the digest of the case. `None` where the debugger gave no backtrace.
    seen: HashMap<String, Option<Backtrace>>,
    longest_run: Duration,
}

impl Backtraces {
    /// Where `case` was seen to crash.
    pub fn of(&self, case: &Case) -> Option<&Backtrace> {
        self.seen.get(&hex(case.digest()))?.as_ref()
    }

    pub fn forget_cases(&mut self) {
        self.seen.clear();
    }
}

impl Judge {
    /// Corrects the verdict on a case that crashes, but not where the input does.
    pub(super) fn compare_backtraces(
        &self,
        case: &Case,
        trial: &Trial<'_>,
        mut verdict: Verdict,
    ) -> io::Result<Verdict> {
        let Debugging::With(debugger) = self.profile.debugging else { return Ok(verdict) };
        let memory = self.memory();
        let is_due = match trial.purpose {
            Purpose::Confirm => true,
            Purpose::Candidate => memory.required_backtrace.is_some(),
            _ => false,
        };
        if !is_due || verdict.outcome != Outcome::Fails {
            return Ok(verdict);
        }
        let shown = memory.shown.filter(|shown| shown.is_signal() && shown.lacks_place());
        let Some((shown, input)) = shown.zip(self.state().input.clone()) else { return Ok(verdict) };
        let is_required = memory.required_backtrace.is_some();
        let wanted = match memory.required_backtrace {
            Some(required) => Some(required),
            None => self.backtrace(debugger, &input, trial, &mut verdict)?,
        };
        let found = if wanted.is_some() { self.backtrace(debugger, case, trial, &mut verdict)? } else { None };
        match (wanted, found) {
            (Some(wanted), Some(found)) if wanted.covers(&found) => {
                verdict.output = format!("{}\n\nBacktrace:\n{}", verdict.output, found.text).trim_start().to_owned();
            }
            (Some(wanted), Some(found)) => {
                let signature = format!("{shown}{found}");
                if !is_required {
                    self.note(Note::OtherCrash { signature, case: case.clone() });
                    self.note(Note::Keeping(format!("{shown}{wanted}, where the input crashes")));
                    self.state().memory.required_backtrace = Some(wanted);
                }
                (verdict.outcome, verdict.shown.supersedes) = (Outcome::FailsOtherwise, !is_required);
            }
            _ if trial.purpose == Purpose::Candidate => verdict.outcome = Outcome::FailsOtherwise,
            _ if is_required || trial.cancel.is_cancelled() => {}
            _ => {
                let text = format!("{} No backtrace could be had from {debugger}.", unplaced_warning(&shown));
                self.warn(&mut self.state().memory, text);
            }
        }
        Ok(verdict)
    }

    /// Where `case` crashes. The run is counted in `verdict`, and is not made if the limits forbid it.
    pub(super) fn backtrace(
        &self,
        debugger: &str,
        case: &Case,
        trial: &Trial<'_>,
        verdict: &mut Verdict,
    ) -> io::Result<Option<Backtrace>> {
        if let Some(known) = self.state().memory.backtraces.seen.get(&hex(case.digest())) {
            return Ok(known.clone());
        } else if verdict.cost.further_runs >= trial.spare_runs {
            return Ok(None);
        }
        let Some(seen) = self.debug(case, trial, verdict)? else {
            if trial.purpose != Purpose::Candidate {
                return Ok(None);
            }
            return Err(io::Error::other(format!(
                "{debugger} keeps hanging. With --signal or --match, it is not used"
            )));
        };
        let backtrace = Backtrace::read(&String::from_utf8_lossy(&seen.stdout), MOST_FRAMES, case);
        verdict.cost.further_runs += 1;
        // A run that was cut short says nothing of the case, which may be asked about again.
        if !trial.cancel.is_cancelled() {
            self.state().memory.backtraces.seen.insert(hex(case.digest()), backtrace.clone());
        }
        Ok(backtrace)
    }

    /// Runs `case` under the debugger until a run comes to its end. One that does not says nothing of the case.
    fn debug(&self, parts: &Case, trial: &Trial<'_>, verdict: &mut Verdict) -> io::Result<Option<Observation>> {
        let longest_run = self.state().memory.backtraces.longest_run;
        let first_limit = self.limit(Purpose::Candidate).saturating_add(longest_run * TIME_MULTIPLE);
        let case = self.packaging.pack(parts)?;
        for attempt in 0..ATTEMPTS {
            let limit = first_limit.saturating_mul(1 << attempt);
            let request = Request { mode: Mode::Debugged, limit, ..self.request(trial) }.in_variant(Variant::PLAIN);
            let seen = self.subject.run(&case, &request)?;
            let mut state = self.state();
            if seen.exit != Exit::TimedOut {
                state.memory.backtraces.longest_run = state.memory.backtraces.longest_run.max(seen.duration);
                return Ok(Some(seen));
            }
            verdict.cost.lost_runs += 1;
        }
        Ok(None)
    }
}
