//! The search's tester: holds the best case and the cache, and decides how often a candidate runs.

use rustc_hash::FxHashMap;

use super::Event;
use super::flakiness::{Rule, Sample, Watch};
use super::history::History;
use super::runner::{Halt, Job, Runner};
use crate::document::Document;
use crate::engine::{Candidate, Stop, Tester};
use crate::{Case, Optimization, Outcome, Purpose, Verdict};

/// Why the search was stopped.
pub(super) enum Interruption {
    Halt(Halt),
    /// The best case did not show the failure when it was run again.
    Miss,
    /// It showed the failure only when it ran alone.
    Load,
    /// A resumed search took another way than before, so the earlier best case was adopted.
    CaughtUp,
    /// The oracle has corrected its idea of the failure, so rejected candidates deserve another run.
    NewGuess,
}

impl From<Halt> for Interruption {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

pub(super) struct Bench<'a> {
    pub runner: Runner<'a>,
    pub best: Document,
    /// What the test printed on the best case.
    pub output: String,
    pub history: History,
    pub rule: Rule,
    pub jobs: usize,
    pub watch: Watch,
    pub interruption: Option<Interruption>,
    /// The best case of a resumed reduction, until its verdicts run out.
    pub resumed: Option<&'a Case>,
    /// By a case's digest. Only a verdict that shows the failure keeps its output.
    pub verdicts: FxHashMap<u128, Verdict>,
}

impl Bench<'_> {
    pub fn adopt(&mut self, document: Document, output: String) {
        self.runner.emit(Event::Improved(&document.case()));
        (self.best, self.output) = (document, output);
    }

    /// Runs one case until `is_enough`, on all workers. Gives a verdict that fails, if there was one.
    pub fn sample(
        &mut self,
        job: Job<'_>,
        sample: &mut Sample,
        is_enough: impl Fn(Sample) -> bool,
    ) -> Result<Option<Verdict>, Halt> {
        let mut telling: Option<Verdict> = None;
        while !is_enough(*sample) {
            let width = if sample.runs == 0 || job.purpose != Purpose::Candidate { 1 } else { self.jobs.min(4) };
            for verdict in self.runner.run_together(&vec![job; width])? {
                sample.add(verdict.outcome == Outcome::Fails);
                telling = telling.filter(|it| it.outcome == Outcome::Fails).or(Some(verdict));
            }
        }
        Ok(telling)
    }

    /// The verdict by the current rule. A failure that is too rare counts as a pass.
    pub fn judge(&mut self, job: Job<'_>, sample: &mut Sample) -> Result<Verdict, Halt> {
        let rule = self.rule;
        let verdict = self.sample(job, sample, |sample| rule.decide(sample).is_some())?;
        let is_too_rare = |verdict: &Verdict| verdict.outcome == Outcome::Fails && rule.decide(*sample) != Some(true);
        Ok(verdict.filter(|verdict| !is_too_rare(verdict)).unwrap_or(Verdict::new(Outcome::Passes)))
    }

    pub fn trusts_one_run(&self) -> bool {
        matches!(self.rule, Rule::AnyOf(1))
    }

    pub fn remember(&mut self, digest: u128, mut verdict: Verdict) {
        if verdict.outcome != Outcome::Fails {
            verdict.output = String::new();
        }
        self.verdicts.insert(digest, verdict);
    }

    /// Puts the verdicts on `candidate` and on those `ahead` in the cache.
    fn run(&mut self, digest: u128, candidate: &Candidate, ahead: &[Candidate]) -> Result<(), Interruption> {
        let mut batch = vec![(digest, candidate.document.case(), candidate)];
        for next in ahead {
            let case = next.document.case();
            let digest = case.digest();
            if !self.verdicts.contains_key(&digest) && batch.iter().all(|other| other.0 != digest) {
                batch.push((digest, case, next));
            }
        }
        let mut jobs: Vec<Job<'_>> = batch.iter().map(|(_, case, next)| Job::of(case, next)).collect();
        if !self.trusts_one_run() {
            let verdict = self.judge(jobs[0], &mut Sample::default())?;
            self.remember(batch[0].0, verdict);
            return Ok(());
        }
        let best = self.best.case();
        let control = Job {
            case: &best,
            purpose: Purpose::Candidate,
            step: "checking the test",
            edit: "run the best case again",
        };
        let is_watched = self.runner.settings.repeat.is_none();
        let is_due = is_watched && (self.watch.is_alarmed() || (jobs.len() > 1 && self.watch.is_unchecked()));
        if is_due && self.jobs == 1 {
            self.watch.checked();
            if self.runner.run(control)?.outcome != Outcome::Fails {
                return Err(Interruption::Miss);
            }
        } else if is_due {
            self.watch.checked();
            jobs.truncate(self.jobs - 1);
            jobs.push(control);
        }
        let mut verdicts = self.runner.run_together(&jobs)?;
        let is_controlled = is_due && self.jobs > 1 && verdicts.len() == jobs.len();
        if is_controlled && verdicts.pop().is_some_and(|verdict| verdict.outcome != Outcome::Fails) {
            let shows_alone = self.runner.run(control)?.outcome == Outcome::Fails;
            return Err(if shows_alone { Interruption::Load } else { Interruption::Miss });
        }
        self.watch.observe(candidate.chance, verdicts[0].outcome == Outcome::Fails);
        batch.iter().zip(verdicts).for_each(|(entry, verdict)| self.remember(entry.0, verdict));
        Ok(())
    }
}

impl Tester for Bench<'_> {
    fn jobs(&self) -> usize {
        if self.trusts_one_run() { self.jobs } else { 1 }
    }

    fn known(&self, document: &Document) -> Option<Outcome> {
        self.verdicts.get(&document.case().digest()).map(|verdict| verdict.outcome)
    }

    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop> {
        let digest = candidate.document.case().digest();
        let ran = match self.verdicts.contains_key(&digest) {
            true if self.runner.settings.cancel.is_cancelled() => Err(Halt::Ending(super::Ending::Cancelled).into()),
            true => Ok(()),
            false => self.run(digest, candidate, ahead),
        };
        ran.map_err(|interruption| self.interruption = Some(interruption)).or(Err(Stop))?;
        let verdict = match self.runner.settings.strategy.uses(Optimization::Cache) {
            true => self.verdicts.get(&digest).cloned(),
            false => self.verdicts.remove(&digest),
        };
        let Verdict { outcome, output, replayed, supersedes, .. } = verdict.ok_or(Stop)?;
        if outcome == Outcome::Fails && candidate.document.size() < self.best.size() {
            self.history.push(&candidate.document);
            self.adopt(candidate.document.clone(), output);
        }
        if supersedes {
            self.interruption = Some(Interruption::NewGuess);
            return Err(Stop);
        }
        let is_astray = !replayed && self.trusts_one_run();
        if let Some(earlier) = self.resumed.take_if(|_| is_astray).and_then(|case| self.best.replaced_by(case)) {
            self.history.push(&earlier);
            self.adopt(earlier, self.output.clone());
            self.interruption = Some(Interruption::CaughtUp);
            return Err(Stop);
        }
        Ok(outcome)
    }
}
