//! Says how one run on a case fails, with no regard to any other case. A batch and a recheck ask for this.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::differences::Groups;
use super::signature::{Evidence, Failure};
use super::{Debugging, Exit, Expectation, Judge, Observation, Request, signal};
use crate::session::Demand;
use crate::{Cancel, Case, Outcome, Purpose, Trial, Verdict};

/// Files differ far more than the candidates of one search, so a run may take this many times the slowest so far.
const SLOWDOWN: u32 = 20;
const LEAST_LIMIT: Duration = Duration::from_secs(10);

/// What one run has shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Finding {
    Passes,
    /// The one that matters most comes first. Only two outputs can differ in several ways.
    Fails(Vec<Failure>),
    /// It fails, but not as the user's conditions ask.
    FailsOtherwise(Failure),
    /// Why the run says nothing of the program, in words that follow the file's name.
    Unclear(String),
    Cancelled,
}

/// One examination, and the runs that it has taken.
pub(crate) struct Examination<'a> {
    pub cancel: &'a Cancel,
    /// The most runs that it may take.
    pub allowed_runs: usize,
    pub runs: usize,
}

impl Judge {
    /// `case` is as the program gets it.
    pub fn examine(&self, case: &Case, examination: &mut Examination<'_>) -> io::Result<Finding> {
        let (cancel, spare_runs) = (examination.cancel, examination.allowed_runs.saturating_sub(1));
        let trial = Trial { purpose: Purpose::Candidate, worker: 0, cancel, spare_runs, demand: Demand::PLAIN };
        let request = Request { limit: self.limit_for_any_file(), ..self.request(&trial) };
        let seen = match (self.rejection_by_checker(case, &trial)?, &self.expectation) {
            (Some(rejected), _) => rejected,
            (None, Expectation::Slow(slowness)) => self.run_timed(*slowness, case, request, Purpose::Confirm)?,
            (None, _) => self.subject.run(case, &request)?,
        };
        examination.runs += 1 + seen.lost_runs;
        if seen.exit == Exit::Cancelled {
            return Ok(Finding::Cancelled);
        } else if let Some(doubt) = self.doubt_about(&seen) {
            return Ok(Finding::Unclear(doubt));
        } else if seen.exit != Exit::TimedOut {
            let slowest = &mut self.state().slowest_examination;
            *slowest = Some(seen.duration).max(*slowest);
        }
        let evidence = Evidence::new(&seen, case);
        let fails = self.conditions().map_or(!seen.is_clean(), |conditions| conditions.hold_for(&evidence));
        let is_compared = self.comparing().is_some() && seen.is_clean();
        let reference = self.reference.as_ref().filter(|_| !matches!(self.expectation, Expectation::Slow(_)));
        if let Some(reference) = reference.filter(|_| fails || is_compared) {
            let profile = reference.program.profile();
            let theirs = reference.run(case, Request { limit: profile.first_limit, ..request })?;
            if theirs.exit == Exit::Cancelled {
                return Ok(Finding::Cancelled);
            } else if let Some(objection) = self.objection(&Evidence::new(&theirs, case), profile.may_be_script) {
                return Ok(Finding::Unclear(format!("makes the reference give {objection}")));
            } else if is_compared {
                return self.examine_outputs([&seen, &theirs], case, request, examination);
            }
        }
        let is_script = self.conditions().is_some_and(|conditions| conditions.exit_codes == [0]);
        let is_plain_no = is_script && signal::of_exit(seen.exit).is_none();
        Ok(match fails {
            true => Finding::Fails(vec![self.placed_failure(&evidence, case, &trial, examination)?]),
            false if seen.is_clean() || is_plain_no => Finding::Passes,
            false => Finding::FailsOtherwise(Failure::of(&evidence, &[])),
        })
    }

    fn limit_for_any_file(&self) -> Duration {
        let (longest, slowest) = (self.limit(Purpose::Confirm), self.state().slowest_examination);
        let adapted = slowest.filter(|_| !self.timeouts.is_given() && !self.states_hang());
        adapted.map_or(longest, |slowest| (slowest * SLOWDOWN).max(LEAST_LIMIT).min(longest))
    }

    fn doubt_about(&self, seen: &Observation) -> Option<String> {
        let keeps_hang = self.states_hang() || (self.conditions().is_none() && !self.profile.may_be_script);
        if seen.exit == Exit::TimedOut && (!keeps_hang || seen.veto.is_some()) {
            return Some(format!("did not end within {:.0} s", seen.duration.as_secs_f64()));
        } else if seen.exit == Exit::OutOfMemory && !self.may_keep_memory_use {
            return Some("passes the memory limit".to_owned());
        }
        let refusal = seen.refusal.as_ref().filter(|refusal| refusal.is_the_failure);
        let refusal = refusal.map(|refusal| format!("fails only because xmlmin refused {}", refusal.what));
        refusal.or(seen.veto.as_ref().map(|veto| format!("does not count, since {veto}")))
    }

    /// The failure of a run, as far as its output tells.
    pub(super) fn failure_of(&self, evidence: &Evidence<'_>) -> Failure {
        match &evidence.seen.difference {
            Some(kind) => Failure::of_difference(kind),
            None => Failure::of(evidence, self.conditions().map_or(&[], |conditions| &conditions.matches)),
        }
    }

    /// The same, but a debugger is asked where a bare signal came from.
    fn placed_failure(
        &self,
        evidence: &Evidence<'_>,
        case: &Case,
        trial: &Trial<'_>,
        examination: &mut Examination<'_>,
    ) -> io::Result<Failure> {
        let failure = self.failure_of(evidence);
        let is_bare_signal = signal::of_exit(evidence.seen.exit).is_some() && !failure.has_place();
        let (Debugging::With(debugger), true) = (self.profile.debugging, is_bare_signal) else { return Ok(failure) };
        let mut verdict = Verdict::new(Outcome::Fails);
        let backtrace = self.backtrace(debugger, case, &Trial { purpose: Purpose::Confirm, ..*trial }, &mut verdict)?;
        examination.runs += verdict.cost.further_runs + verdict.cost.lost_runs;
        self.state().memory.backtraces.forget_cases();
        Ok(backtrace.iter().fold(failure, Failure::placed_by))
    }

    fn examine_outputs(
        &self,
        [ours, theirs]: [&Observation; 2],
        case: &Case,
        request: Request<'_>,
        examination: &mut Examination<'_>,
    ) -> io::Result<Finding> {
        if ours.has_lost_result() || theirs.has_lost_result() {
            return Ok(Finding::Unclear("gives outputs that are too large to compare".to_owned()));
        }
        let mut found = self.comparison(ours, theirs, case).differences;
        if !found.is_empty() && examination.allowed_runs > 2 && !self.state().memory.choice.is_settled {
            self.learn_noise(&case.emptied(), request)?;
            examination.runs += 2;
        }
        found.retain(|difference| !self.state().memory.choice.is_noise(difference));
        let kinds: Vec<Failure> =
            Groups::of(&found).0.iter().map(|it| Failure::of_difference(&it[0].title())).collect();
        Ok(if kinds.is_empty() { Finding::Passes } else { Finding::Fails(kinds) })
    }

    /// What differs for an empty document, or from one run on it to the next, is no fault of any file.
    fn learn_noise(&self, empty: &Case, request: Request<'_>) -> io::Result<()> {
        let differences = || -> io::Result<Vec<_>> {
            let ours = self.subject.run(empty, &request)?;
            let theirs = self.reference.as_ref().map(|reference| reference.run(empty, request)).transpose()?;
            let theirs = theirs.filter(|theirs| theirs.is_clean() && ours.is_clean());
            Ok(theirs.map(|theirs| self.comparison(&ours, &theirs, empty).differences).unwrap_or_default())
        };
        let (first, mut second) = (differences()?, differences()?);
        let choice = &mut self.state().memory.choice;
        choice.drop_unsteady(&mut second, &first);
        choice.drop_constant(&mut Vec::new(), &second);
        choice.is_settled = true;
        Ok(())
    }
}
