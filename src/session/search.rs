//! Runs a search algorithm to its end, confirms the result, and recovers if the best case stops failing.

use super::candidates::Interruption;
use super::flakiness::{Rule, Sample, Watch};
use super::{Ending, Halt, Purpose, Question, Session, Verdict, algorithms, halving};
use crate::document::{Document, Source};
use crate::{Case, Outcome, passes};

/// A test that surprises more often than this is beyond help, and the best case so far stands.
const MOST_RECOVERIES: usize = 8;
const CHECKING: &str = "checking the test";

/// What the last run on a result showed.
enum Confirmation {
    Holds,
    /// The failure did not show.
    Missed,
    /// The oracle looked closer, and found that the result has another failure than the input.
    OtherFailure,
}

fn confirming<'a>(case: &'a Case, edit: &'a str) -> Question<'a> {
    Question::new(case, Purpose::Confirm, "confirming the result", edit)
}

impl Session<'_> {
    /// Makes the best case as small as the chosen algorithm can, and confirms it.
    ///
    /// # Errors
    /// If the search is stopped before it has finished.
    pub fn search(&mut self) -> Result<(), Halt> {
        while self.recoveries <= MOST_RECOVERIES {
            if let Some(ending) = self.search_once()? {
                match self.confirm(ending)? {
                    Confirmation::Holds if ending == Ending::Finished => return Ok(()),
                    Confirmation::Holds => return Err(Halt::Ending(ending)),
                    Confirmation::OtherFailure => self.go_back_among(self.history.len() - 1, Purpose::Confirm)?,
                    Confirmation::Missed => self.recover_from_missed_result()?,
                }
            }
            self.forget_verdicts();
        }
        Err(Halt::Ending(Ending::Unreliable))
    }

    /// Searches while the files that `is_held` picks stay whole. A later search may cut them.
    pub fn search_around(&mut self, is_held: impl Fn(&Source) -> bool) -> Result<(), Halt> {
        let (before, known_cases) = (self.best.clone(), self.history.len());
        // No probe could be put into those files.
        let tracing = self.tracing.take();
        self.best = before.holding(is_held);
        let searched = self.search();
        self.best = self.best.released(&before);
        self.tracing = tracing;
        // Going back to one of the cases in between would hold the files for good.
        self.history.truncate(known_cases);
        self.history.push(&self.best, &self.best_run);
        searched
    }

    /// From now on, the files that `is_held` picks stay whole.
    pub fn hold(&mut self, is_held: impl Fn(&Source) -> bool) {
        self.best = self.best.holding(is_held);
        self.history.push(&self.best, &self.best_run);
    }

    /// Gives the reason why the algorithm has ended, or `None` if it must start afresh.
    fn search_once(&mut self) -> Result<Option<Ending>, Halt> {
        let before = self.best.size();
        let stop = self.runner.stop_signal();
        let searched = stop.heed_during(|| algorithms::search(self.best.clone(), &self.settings.strategy, self));
        let interruption = searched.err().and(self.interruption.take());
        if let Some(Interruption::Halt(Halt::Error(error))) = interruption {
            return Err(Halt::Error(error));
        }
        self.runner.settle()?;
        match interruption {
            // With a flaky test, some candidates were turned down by chance.
            None if !self.trusts_one_run() && self.best.size() < before => {}
            None => return Ok(Some(Ending::Finished)),
            Some(Interruption::Halt(Halt::Ending(Ending::TestLimit))) => return Ok(Some(Ending::TestLimit)),
            Some(Interruption::Halt(halt)) => return Err(halt),
            Some(Interruption::CaughtUp) => {
                self.notice("The search has changed since the state was saved. Going on from the best case then.");
            }
            Some(Interruption::NewGuess) => {}
            Some(Interruption::Miss) => self.recover(Purpose::Candidate)?,
            Some(Interruption::Load) => {
                self.notice("The failure vanishes when tests run side by side. Going on with one job.");
                self.jobs = 1;
                self.watch = Watch::default();
            }
        }
        Ok(None)
    }

    /// Runs the result once more, in a fresh process. Its layout is tried in that same run.
    fn confirm(&mut self, ending: Ending) -> Result<Confirmation, Halt> {
        if std::mem::take(&mut self.is_confirmed) && self.recoveries == 0 && self.input.runs.is_steady() {
            self.result_runs.add(true);
            return Ok(Confirmation::Holds);
        }
        if self.recoveries > 0 && self.trusts_one_run() && self.settings.repeat.is_none() {
            self.repeat_runs();
        }
        let best = self.best.clone();
        // A cold run has seen the best case fail already, so at the limit the last run is better spent on its layout.
        let is_trusted = ending == Ending::TestLimit && !self.settings.has_warm_runs && self.trusts_one_run();
        let pretty = self.layout_of(&best, if is_trusted { 1 } else { 2 })?;
        for (result, edit) in pretty.map(|it| (it, "lay it out")).into_iter().chain([(best, "none")]) {
            let mut sample = Sample::default();
            let verdict = self.confirm_case(&result, edit, &mut sample)?;
            if verdict.outcome == Outcome::Fails {
                if !self.input.runs.is_steady() || !sample.is_steady() {
                    self.repeat_until(confirming(&result.case(), edit), &mut sample, Sample::is_enough)?;
                }
                self.result_runs = sample;
                return Ok(Confirmation::Holds);
            } else if verdict.shown.supersedes {
                return Ok(Confirmation::OtherFailure);
            }
        }
        Ok(Confirmation::Missed)
    }

    /// A result as it is laid out, if that is wanted and so many runs are left.
    pub(super) fn layout_of(&mut self, result: &Document, runs: usize) -> Result<Option<Document>, Halt> {
        let has_runs = self.runner.allowance(Purpose::Confirm).is_ok_and(|left| left >= runs);
        match (self.settings.pretty && has_runs).then(|| passes::laid_out(result)).flatten() {
            Some(pretty) if self.twin_passes_alone(&pretty)? => Ok(Some(pretty)),
            _ => Ok(None),
        }
    }

    /// Runs a result alone and in a fresh process. If it shows the failure, it is the best case.
    pub(super) fn confirm_case(&mut self, result: &Document, edit: &str, sample: &mut Sample) -> Result<Verdict, Halt> {
        self.runner.settle()?;
        let case = result.case();
        let is_best = case == self.best.case();
        let mut verdict = self.decide(confirming(&case, edit), sample)?;
        if !is_best {
            verdict = self.preferences.applied_to(verdict, &self.best_run, &self.settings.messages);
        }
        match verdict.outcome {
            Outcome::Fails if is_best => self.best_run = verdict.clone(),
            Outcome::Fails => self.adopt(result.clone(), verdict.clone()),
            _ => {}
        }
        Ok(verdict)
    }

    fn recover_from_missed_result(&mut self) -> Result<(), Halt> {
        // This is the one place at which trust in warm runs is lost. A resumed search passes it again.
        let had_trust = std::mem::replace(&mut self.runner.trusts_warm_runs, false);
        if had_trust && let Some(process) = self.settings.warm_process.filter(|_| self.settings.has_warm_runs) {
            self.notice(&format!(
                "The failure did not show in a fresh {process}, so each run now starts one, as with --cold."
            ));
        }
        self.recover(Purpose::Confirm)?;
        // If a steady test misses once, a warm process has more likely misled the search than chance has.
        // Each run now starts a fresh one, so one run can be trusted again.
        if self.recoveries == 1 && self.input.runs.is_steady() && self.settings.repeat.is_none() {
            self.rule = Rule::AnyOf(1);
        }
        Ok(())
    }

    /// The best case did not fail in a run for `purpose`. Measures the input again, and goes back to the latest
    /// case that fails about as often.
    fn recover(&mut self, purpose: Purpose) -> Result<(), Halt> {
        self.recoveries += 1;
        if self.settings.repeat.is_none() {
            let (input, mut sample) = (self.input.case.clone(), Sample::default());
            let question = Question::new(&input, purpose, CHECKING, "run the input again");
            if let Err(halt) = self.repeat_until(question, &mut sample, Sample::is_enough) {
                // No run is left to find out. If the result did not fail in a fresh process, every verdict from a
                // warm one is in doubt, so return to the input. After any other miss, the previous best case will do.
                let earlier = if purpose == Purpose::Confirm { 0 } else { self.history.len().saturating_sub(2) };
                self.return_to(earlier, None);
                return Err(halt);
            }
            if sample.hits == 0 {
                self.notice("The input itself no longer shows the failure: the test or the machine has changed.");
                self.result_runs = sample;
                return Err(Halt::Ending(Ending::Unreliable));
            }
            self.input.runs = sample;
            self.repeat_runs();
        }
        self.go_back_among(self.history.len(), purpose)
    }

    /// Finds the latest of the first `count` best cases that fails, and returns to it.
    /// If that is stopped, it returns to the latest that is known to fail.
    fn go_back_among(&mut self, count: usize, purpose: Purpose) -> Result<(), Halt> {
        let mut run = None;
        let (latest, ended) = halving::last_true(count, count.saturating_sub(1), |index| {
            let case = self.history.get(index).case();
            let question = Question::new(&case, purpose, CHECKING, "run an earlier case");
            let verdict = self.decide(question, &mut Sample::default())?;
            let fails = verdict.outcome == Outcome::Fails;
            if fails {
                run = Some(verdict);
            }
            Ok(fails)
        });
        self.return_to(latest, run);
        ended
    }

    fn return_to(&mut self, index: usize, run: Option<Verdict>) {
        if index + 1 < self.history.len() {
            self.notice("The best case no longer shows the input's failure. Going back to a larger one that does.");
            self.go_back_to(index, run);
        } else if let Some(run) = run {
            self.best_run = run;
        }
    }
}
