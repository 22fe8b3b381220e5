//! A bare signal does not say where the program crashed, so a debugger is asked.
//!
//! That takes a run of its own. At first only the result is checked. If it crashes in another place
//! than the input, every candidate that crashes is checked from then on.

use std::io;
use std::time::Duration;

use super::Judge;
use super::learning::unplaced_warning;
use crate::backends::backend::Note;
use crate::backends::debugger::{Debugger, MOST_FRAMES};
use crate::backends::signature::Backtrace;
use crate::{Case, Outcome, Purpose, Trial, Verdict};

/// A debugger reads all of a program's symbols before it starts.
const TIME_TO_LOAD: Duration = Duration::from_secs(60);

/// What the debugger has seen, by the digest of the case. `None` where it gave no backtrace.
#[derive(Default)]
pub(super) struct Backtraces(std::collections::HashMap<u128, Option<Backtrace>>);

impl Judge {
    /// Corrects the verdict on a case that crashes, but not where the input does.
    pub(super) fn compare_backtraces(
        &self,
        case: &Case,
        trial: &Trial<'_>,
        mut verdict: Verdict,
    ) -> io::Result<Verdict> {
        let (learned, input) = {
            let state = self.state();
            (state.learned.clone(), state.input.clone())
        };
        let shown = learned.shown.filter(|shown| shown.is_signal() && shown.lacks_place());
        let is_due = match trial.purpose {
            Purpose::Confirm => true,
            Purpose::Candidate => learned.required_backtrace.is_some(),
            _ => false,
        };
        let (Some(debugger), Some(shown), Some(input), true, Outcome::Fails) =
            (&self.debugger, shown, input, is_due, verdict.outcome)
        else {
            return Ok(verdict);
        };
        let is_required = learned.required_backtrace.is_some();
        let wanted = match learned.required_backtrace {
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
                    self.state().learned.required_backtrace = Some(wanted);
                }
                (verdict.outcome, verdict.supersedes) = (Outcome::FailsOtherwise, !is_required);
            }
            _ if trial.purpose == Purpose::Candidate => verdict.outcome = Outcome::FailsOtherwise,
            _ if is_required || trial.cancel.is_cancelled() => {}
            _ => self.note(Note::Warning(format!(
                "{} No backtrace could be had from {}.",
                unplaced_warning(&shown),
                debugger.name()
            ))),
        }
        Ok(verdict)
    }

    /// Where `case` crashes. The run is counted in `verdict`, and is not made if the limits forbid it.
    fn backtrace(
        &self,
        debugger: &Debugger,
        case: &Case,
        trial: &Trial<'_>,
        verdict: &mut Verdict,
    ) -> io::Result<Option<Backtrace>> {
        if let Some(known) = self.state().backtraces.0.get(&case.digest()) {
            return Ok(known.clone());
        } else if verdict.further_runs >= trial.spare_runs {
            return Ok(None);
        }
        let seen = self.backend.debug(debugger, case, trial, self.limit(trial.purpose) + TIME_TO_LOAD)?;
        let backtrace = Backtrace::read(&String::from_utf8_lossy(&seen.stdout), MOST_FRAMES, case);
        verdict.further_runs += 1;
        let mut state = self.state();
        state.tally.count(Outcome::Fails);
        // A run that was cut short says nothing of the case, which may be asked about again.
        if !trial.cancel.is_cancelled() {
            state.backtraces.0.insert(case.digest(), backtrace.clone());
        }
        Ok(backtrace)
    }
}
