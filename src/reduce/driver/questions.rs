//! The course of a reduction around its search: isolate what changed, name the cause, and make the result anonymous.

use super::Driver;
use crate::cause::{Cause, Change};
use crate::reduce::inquiry::{self, Drift, Twins};
use crate::reduce::runner::Halt;
use crate::reduce::snapshot;
use crate::{Algorithm, Ending, Pass};

impl Driver<'_> {
    /// Reduces the input, which is known to fail, and answers what the settings ask.
    pub(super) fn reduce_and_answer(&mut self) -> Result<Ending, Halt> {
        if let Some(good) = self.good.take() {
            let twins = good.isolate(&mut self.tester)?;
            self.reduce_beside(twins);
        }
        let mut ending = self.reduce_with_snapshots()?;
        if ending == Ending::Finished && self.wants_cause() {
            ending = self.find_cause()?;
        }
        if ending == Ending::Finished && self.tester.runner.settings.anonymize {
            self.anonymous = inquiry::anonymize(&mut self.tester)?;
        }
        Ok(ending)
    }

    /// A snapshot is tried first, and once more on a result that still has a script, if runs are left for that.
    fn reduce_with_snapshots(&mut self) -> Result<Ending, Halt> {
        let mut runs_left = snapshot::MOST_RUNS;
        if self.takes_snapshot(&mut runs_left)? {
            return self.reduce();
        }
        let (before, ending) = (self.tester.best.size(), self.reduce()?);
        let is_due = ending == Ending::Finished && self.tester.best.size() < before;
        if is_due && self.takes_snapshot(&mut runs_left)? { self.reduce() } else { Ok(ending) }
    }

    fn takes_snapshot(&mut self, runs_left: &mut usize) -> Result<bool, Halt> {
        let settings = self.tester.runner.settings;
        let is_wanted = settings.has_snapshots
            && settings.strategy.algorithm == Algorithm::Auto
            && !settings.strategy.skip.contains(&Pass::Snapshot)
            // A snapshot has none of the input's bytes, so it could have no good twin.
            && self.tester.twins.is_none();
        match is_wanted.then(|| snapshot::try_one(&mut self.tester, runs_left)) {
            None | Some(Err(Halt::Ending(Ending::TestLimit))) => Ok(false),
            Some(taken) => taken,
        }
    }

    /// From now on a candidate counts only if its twin passes.
    fn reduce_beside(&mut self, twins: Twins) {
        self.answers.cause = Cause::of(&twins.original, &twins.changes);
        // Nobody knows where the bytes of a resumed best case came from, so it could have no twin.
        self.tester.resumed = None;
        self.tester.twins = Some(twins);
    }

    /// The published algorithms are there to be measured, and a flaky test would take many runs for each answer.
    fn wants_cause(&self) -> bool {
        let settings = self.tester.runner.settings;
        settings.finds_cause
            && settings.strategy.algorithm == Algorithm::Auto
            && !settings.strategy.skip.contains(&Pass::Cause)
            && self.tester.twins.is_none()
            && self.input_sample.is_steady()
            && self.result_sample.is_steady()
    }

    /// Looks for the cause of a finished result, and searches again if that has drifted.
    fn find_cause(&mut self) -> Result<Ending, Halt> {
        match inquiry::find_cause(&mut self.tester, &mut self.answers.cause) {
            Ok(Some(Drift::Shown(twins, second_way))) => return self.undo_drift(twins, &second_way),
            Ok(Some(Drift::Suspected(warning))) => self.notice(&warning),
            // The result is whole, and a limit only leaves its cause unnamed.
            Ok(None) | Err(Halt::Ending(Ending::TestLimit | Ending::TimeLimit)) => {}
            Err(halt) => return Err(halt),
        }
        Ok(Ending::Finished)
    }

    /// With the second way closed, the search seldom drifts again, so at first only its result's twin is run.
    fn undo_drift(&mut self, twins: Twins, second_way: &[Change]) -> Result<Ending, Halt> {
        self.notice("The search had found another way to fail than the original's. Going back to keep the original's.");
        self.answers.cause = Cause::of(&twins.original, &twins.changes);
        inquiry::go_back(&mut self.tester, &twins, &self.input_output)?;
        if inquiry::close_second_way(&mut self.tester, &twins.original, second_way)? {
            self.reduce_beside(Twins { is_trusted: true, ..twins.clone() });
            let ending = self.reduce()?;
            self.reduce_beside(twins.clone());
            if ending != Ending::Finished || self.tester.twin_passes_alone(&self.tester.best.clone())? {
                return Ok(ending);
            }
            inquiry::go_back(&mut self.tester, &twins, &self.input_output)?;
        }
        self.reduce_beside(twins);
        self.reduce()
    }
}
