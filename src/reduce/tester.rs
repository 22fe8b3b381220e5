//! Tests the search's candidates: holds the best case and the cache, and decides how often a candidate runs.

use rustc_hash::FxHashMap;

use super::Event;
use super::flakiness::{Rule, Sample, Watch};
use super::history::History;
use super::inquiry::Twins;
use super::runner::{Halt, Runner};
use super::trace::{self, Tracing};
use super::workers::{Job, Key, Order};
use crate::document::Document;
use crate::engine::{Candidate, Stop, Tester, Traced};
use crate::{Case, Optimization, Outcome, Purpose, Verdict, passes};

const TWIN_EDIT: &str = "the same, on the good twin";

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

pub(super) struct CachingTester<'a> {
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
    /// Whether the search's last run has confirmed the best case already.
    pub is_confirmed: bool,
    /// If there are any, a candidate must fail while its good twin passes.
    pub twins: Option<Twins>,
    /// Present for as long as a trace may help.
    pub tracing: Option<Tracing>,
}

impl CachingTester<'_> {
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

    /// Notes why the search must stop.
    pub fn stop(&mut self, cause: impl Into<Interruption>) -> Stop {
        self.interruption = Some(cause.into());
        Stop
    }

    /// A result as it is laid out, if that is wanted and a run would be left in case it loses the failure.
    pub fn layout_of(&mut self, result: &Document) -> Result<Option<Document>, Halt> {
        let can_retry = self.runner.allowance(Purpose::Confirm).is_ok_and(|runs| runs > 1);
        match (self.runner.settings.pretty && can_retry).then(|| passes::laid_out(result)).flatten() {
            Some(pretty) if self.twin_passes_alone(&pretty)? => Ok(Some(pretty)),
            _ => Ok(None),
        }
    }

    /// Runs a result alone and with no short cuts. If it shows the failure, it is the best case.
    pub fn confirm(&mut self, result: &Document, edit: &str, sample: &mut Sample) -> Result<Verdict, Halt> {
        self.runner.settle()?;
        let case = result.case();
        let verdict = self.judge(Job::confirming(&case, edit), sample)?;
        match verdict.outcome {
            Outcome::Fails if case == self.best.case() => self.output.clone_from(&verdict.output),
            Outcome::Fails => self.adopt(result.clone(), verdict.output.clone()),
            _ => {}
        }
        Ok(verdict)
    }

    pub fn trusts_one_run(&self) -> bool {
        matches!(self.rule, Rule::AnyOf(1))
    }

    fn remember(&mut self, digest: u128, mut verdict: Verdict) {
        if verdict.outcome != Outcome::Fails {
            verdict.output = String::new();
        }
        self.verdicts.insert(digest, verdict);
    }

    /// Puts the verdict on `candidate` in the cache, and any on those `ahead` that come in meanwhile.
    fn run(&mut self, digest: u128, candidate: &Candidate, ahead: &[Candidate]) -> Result<(), Interruption> {
        if !self.trusts_one_run() {
            let verdict = self.judge(Job::of(&candidate.document.case(), candidate), &mut Sample::default())?;
            self.remember(digest, verdict);
            return Ok(());
        }
        if self.jobs == 1 {
            if self.takes_check(&[]) && !self.best_fails_alone()? {
                return Err(Interruption::Miss);
            }
            let verdict = self.runner.run(Job::of(&candidate.document.case(), candidate))?;
            self.remember(digest, verdict);
        } else {
            self.run_beside_others(candidate, if self.runner.is_replaying() { &[] } else { ahead })?;
        }
        self.watch.observe(candidate.chance, self.verdicts[&digest].outcome);
        Ok(())
    }

    /// Returns as soon as the verdict on `candidate` is in. The runs on those `ahead` go on.
    fn run_beside_others(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<(), Interruption> {
        let mut wanted = vec![Order::of(candidate)];
        if self.takes_check(ahead) {
            wanted.push(self.control());
        }
        let needed: Vec<Key> = wanted.iter().map(|order| order.key).collect();
        let is_known = |key| matches!(key, Key::Candidate(digest) if self.verdicts.contains_key(&digest));
        wanted.extend(ahead.iter().map(Order::of).filter(|order| !is_known(order.key)));
        wanted.truncate(self.jobs);

        while wanted.iter().any(|order| needed.contains(&order.key)) {
            let Some((key, verdict)) = self.runner.work_on(&wanted)? else { continue };
            wanted.retain(|order| order.key != key);
            match key {
                Key::Candidate(digest) => self.remember(digest, verdict),
                Key::Control if verdict.outcome == Outcome::Fails => {}
                Key::Control => {
                    self.runner.settle()?;
                    return Err(if self.best_fails_alone()? { Interruption::Load } else { Interruption::Miss });
                }
            }
        }
        Ok(())
    }

    /// Whether the best case is to be run again now: after a surprising streak, and the first time
    /// that runs are made side by side.
    fn takes_check(&mut self, ahead: &[Candidate]) -> bool {
        let is_due = self.watch.is_alarmed() || (!ahead.is_empty() && self.watch.is_unchecked());
        let is_watched = self.runner.settings.repeat.is_none();
        if is_due && is_watched {
            self.watch.checked();
        }
        is_due && is_watched
    }

    /// The verdict on `candidate`, from the cache or from a run.
    fn verdict(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Verdict, Stop> {
        let case = candidate.document.case();
        if (self.runner.settings.refuses)(&case) {
            return Ok(Verdict::new(Outcome::FailsOtherwise));
        }
        let digest = case.digest();
        let ran = match self.verdicts.contains_key(&digest) {
            true if self.runner.settings.cancel.is_cancelled() => Err(Halt::Ending(super::Ending::Cancelled).into()),
            true => Ok(()),
            false => self.run(digest, candidate, ahead),
        };
        ran.map_err(|interruption| self.stop(interruption))?;
        let verdict = match self.runner.settings.strategy.uses(Optimization::Cache) {
            true => self.verdicts.get(&digest).cloned(),
            false => self.verdicts.remove(&digest),
        };
        verdict.ok_or(Stop)
    }

    /// Whether the good twin of `document` passes, if it must have one. No other run may be under way.
    pub fn twin_passes_alone(&mut self, document: &Document) -> Result<bool, Halt> {
        let Some(twins) = &self.twins else { return Ok(true) };
        let Some(twin) = twins.twin_of(document) else { return Ok(false) };
        if twins.is_trusted {
            return Ok(true);
        }
        let job =
            Job { case: &twin.case(), purpose: Purpose::Candidate, step: "confirming the result", edit: TWIN_EDIT };
        let outcome = match self.judge(job, &mut Sample::default()) {
            // The last run is kept for the result itself.
            Err(Halt::Ending(super::Ending::TestLimit)) => return Ok(false),
            verdict => verdict?.outcome,
        };
        Ok(self.twins.as_ref().is_some_and(|twins| twins.is_good(outcome)))
    }

    /// The verdict on a candidate that must have a good twin. The twin runs only once the candidate has failed.
    fn verdict_on_twins(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Verdict, Stop> {
        let Some(document) = self.twins.as_ref().and_then(|twins| twins.twin_of(&candidate.document)) else {
            return Ok(Verdict::new(Outcome::Passes));
        };
        let verdict = self.verdict(candidate, ahead)?;
        if verdict.outcome != Outcome::Fails || self.twins.as_ref().is_some_and(|twins| twins.is_trusted) {
            return Ok(verdict);
        }
        let twin = Candidate { document, edit: TWIN_EDIT.to_owned(), chance: 0.0, ..candidate.clone() };
        let outcome = self.verdict(&twin, ahead)?.outcome;
        let is_good = self.twins.as_ref().is_some_and(|twins| twins.is_good(outcome));
        Ok(if is_good { verdict } else { Verdict { outcome: Outcome::Passes, ..verdict } })
    }

    fn control(&self) -> Order {
        let edit = "run the best case again".to_owned();
        Order { key: Key::Control, case: self.best.case().into(), step: "checking the test", edit }
    }

    fn best_fails_alone(&mut self) -> Result<bool, Halt> {
        let control = self.control();
        Ok(self.runner.run(control.job())?.outcome == Outcome::Fails)
    }
}

impl Tester for CachingTester<'_> {
    fn jobs(&self) -> usize {
        if self.trusts_one_run() { self.jobs } else { 1 }
    }

    fn known(&self, document: &Document) -> Option<Outcome> {
        if (self.runner.settings.refuses)(&document.case()) {
            return Some(Outcome::FailsOtherwise);
        }
        let cached = |document: &Document| self.verdicts.get(&document.case().digest()).map(|verdict| verdict.outcome);
        let Some(twins) = &self.twins else { return cached(document) };
        let Some(twin) = twins.twin_of(document) else { return Some(Outcome::Passes) };
        match cached(document)? {
            Outcome::Fails if !twins.is_trusted => {
                Some(if twins.is_good(cached(&twin)?) { Outcome::Fails } else { Outcome::Passes })
            }
            other => Some(other),
        }
    }

    /// The run that confirms a result, and lays it out, serves as the last run of the search too.
    fn test_last(&mut self, candidate: &Candidate) -> Result<Outcome, Stop> {
        let has_runs = self.runner.allowance(Purpose::Candidate).is_ok_and(|runs| runs > 1);
        if !self.trusts_one_run() || !has_runs || self.twins.is_some() || self.known(&candidate.document).is_some() {
            return self.test(candidate, &[]);
        }
        let pretty = self.layout_of(&candidate.document).map_err(|halt| self.stop(halt))?;
        let result = pretty.as_ref().unwrap_or(&candidate.document);
        let verdict = self.confirm(result, &candidate.edit, &mut Sample::default()).map_err(|halt| self.stop(halt))?;
        if verdict.outcome == Outcome::Fails {
            self.history.push(&candidate.document);
            self.is_confirmed = true;
            return Ok(Outcome::Fails);
        } else if pretty.is_none() && !verdict.supersedes {
            self.remember(result.case().digest(), verdict);
        }
        self.test(candidate, &[])
    }

    fn trace(&mut self, document: &Document, is_early: bool) -> Result<Option<Traced>, Stop> {
        trace::follow(self, document, is_early)
    }

    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop> {
        self.tracing.iter_mut().for_each(Tracing::count_step);
        let verdict =
            if self.twins.is_some() { self.verdict_on_twins(candidate, ahead) } else { self.verdict(candidate, ahead) };
        let Verdict { outcome, output, replayed, supersedes, .. } = verdict?;
        if outcome == Outcome::Fails && candidate.document.is_simpler_than(&self.best) {
            self.history.push(&candidate.document);
            self.adopt(candidate.document.clone(), output);
        }
        if supersedes {
            return Err(self.stop(Interruption::NewGuess));
        }
        let is_astray = !replayed && self.trusts_one_run();
        if let Some(earlier) = self.resumed.take_if(|_| is_astray).and_then(|case| self.best.replaced_by(case)) {
            self.history.push(&earlier);
            self.adopt(earlier, self.output.clone());
            return Err(self.stop(Interruption::CaughtUp));
        }
        Ok(outcome)
    }
}
