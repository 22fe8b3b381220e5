//! Answers a search algorithm's questions about its candidates, and runs those that it may ask about next.

use super::flakiness::Sample;
use super::trace::{self, Tracing};
use super::workers::{Order, RunKey};
use super::{Ending, Halt, Purpose, Question, Session, Verdict, strictness};
use crate::document::Document;
use crate::engine::{Candidate, Needs, Stop, Strictness, Tester, Traced};
use crate::messages::{self, Message};
use crate::{Case, Optimization, Outcome, cause};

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

fn question_on<'a>(case: &'a Case, candidate: &'a Candidate) -> Question<'a> {
    Question::new(case, Purpose::Candidate, candidate.step, &candidate.edit)
}

impl Session<'_> {
    /// Notes why the search must stop.
    pub(super) fn stop(&mut self, cause: impl Into<Interruption>) -> Stop {
        self.interruption = Some(cause.into());
        Stop
    }

    /// Puts the verdict on `candidate` in the cache, and any on those `ahead` that come in meanwhile.
    fn run(&mut self, digest: u128, candidate: &Candidate, ahead: &[Candidate]) -> Result<(), Interruption> {
        if !self.trusts_one_run() {
            let verdict = self.decide(question_on(&candidate.document.case(), candidate), &mut Sample::default())?;
            self.remember_candidate(digest, verdict);
            return Ok(());
        }
        if self.jobs == 1 {
            if self.takes_check(&[]) && !self.best_fails_alone()? {
                return Err(Interruption::Miss);
            }
            let verdict = self.runner.run(question_on(&candidate.document.case(), candidate))?;
            self.remember_candidate(digest, verdict);
        } else {
            self.run_beside_others(candidate, if self.runner.is_replaying() { &[] } else { ahead })?;
        }
        self.watch.observe(candidate.chance, self.verdicts[&digest].outcome);
        Ok(())
    }

    fn remember_candidate(&mut self, digest: u128, verdict: Verdict) {
        let verdict = self.preferences.applied_to(verdict, &self.best_run, &self.settings.messages);
        self.remember(digest, &verdict);
    }

    /// Returns as soon as the verdict on `candidate` is in. The runs on those `ahead` go on.
    fn run_beside_others(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<(), Interruption> {
        let mut wanted = vec![Order::of(candidate)];
        if self.takes_check(ahead) {
            wanted.push(self.control());
        }
        let needed: Vec<RunKey> = wanted.iter().map(|order| order.key).collect();
        let is_known = |key| matches!(key, RunKey::Candidate(digest) if self.verdicts.contains_key(&digest));
        wanted.extend(ahead.iter().map(Order::of).filter(|order| !is_known(order.key)));
        wanted.truncate(self.jobs);

        while wanted.iter().any(|order| needed.contains(&order.key)) {
            let Some((key, verdict)) = self.runner.work_on(&wanted)? else { continue };
            wanted.retain(|order| order.key != key);
            match key {
                RunKey::Candidate(digest) => self.remember_candidate(digest, verdict),
                RunKey::Control if verdict.outcome == Outcome::Fails => {}
                RunKey::Control => {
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
        let is_watched = self.settings.repeat.is_none();
        if is_due && is_watched {
            self.watch.checked();
        }
        is_due && is_watched
    }

    /// The verdict on `candidate`, from the cache or from a run.
    fn verdict(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Verdict, Stop> {
        let case = candidate.document.case();
        if (self.settings.refuses)(&case) {
            return Ok(Verdict::new(Outcome::FailsOtherwise));
        }
        let digest = case.digest();
        let ran = match self.verdicts.contains_key(&digest) {
            true if self.settings.cancel.is_cancelled() => Err(Halt::Ending(Ending::Cancelled).into()),
            true => Ok(()),
            false => self.run(digest, candidate, ahead),
        };
        ran.map_err(|interruption| self.stop(interruption))?;
        let verdict = match self.settings.strategy.uses(Optimization::Cache) {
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
        let case = twin.case();
        let question = Question::new(&case, Purpose::Candidate, "confirming the result", TWIN_EDIT);
        match self.decide(question, &mut Sample::default()) {
            // The last run is kept for the result itself.
            Err(Halt::Ending(Ending::TestLimit)) => Ok(false),
            verdict => Ok(self.is_good_twin(&verdict?)),
        }
    }

    /// Returns true if this verdict on a twin counts as passing.
    pub fn is_good_twin(&self, verdict: &Verdict) -> bool {
        let own_failure = self.twins.as_ref().and_then(|twins| twins.own_failure.as_deref());
        cause::is_good_twin(verdict.outcome, &verdict.output, own_failure)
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
        let on_twin = self.verdict(&twin, ahead)?;
        Ok(if self.is_good_twin(&on_twin) { verdict } else { Verdict { outcome: Outcome::Passes, ..verdict } })
    }

    fn control(&self) -> Order {
        let edit = "run the best case again".to_owned();
        Order { key: RunKey::Control, case: self.best.case().into(), step: "checking the test", edit }
    }

    fn best_fails_alone(&mut self) -> Result<bool, Halt> {
        let control = self.control();
        Ok(self.runner.run(control.question())?.outcome == Outcome::Fails)
    }
}

impl Tester for Session<'_> {
    fn jobs(&self) -> usize {
        if self.trusts_one_run() { self.jobs } else { 1 }
    }

    fn known(&self, document: &Document) -> Option<Outcome> {
        if (self.settings.refuses)(&document.case()) {
            return Some(Outcome::FailsOtherwise);
        }
        let Some(twins) = &self.twins else { return self.cached(document) };
        let Some(twin) = twins.twin_of(document) else { return Some(Outcome::Passes) };
        match self.cached(document)? {
            Outcome::Fails if !twins.is_trusted => {
                let on_twin = self.verdicts.get(&twin.case().digest())?;
                Some(if self.is_good_twin(on_twin) { Outcome::Fails } else { Outcome::Passes })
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
        let pretty = self.layout_of(&candidate.document, 2).map_err(|halt| self.stop(halt))?;
        let result = pretty.as_ref().unwrap_or(&candidate.document);
        let verdict =
            self.confirm_case(result, &candidate.edit, &mut Sample::default()).map_err(|halt| self.stop(halt))?;
        if verdict.outcome == Outcome::Fails {
            self.history.push(&candidate.document, &verdict);
            self.is_confirmed = true;
            return Ok(Outcome::Fails);
        } else if pretty.is_none() && !verdict.shown.supersedes {
            self.remember(result.case().digest(), &verdict);
        }
        self.test(candidate, &[])
    }

    fn strictness(&self) -> Strictness {
        if strictness::is_vague_complaint(&self.input.messages, &self.best) {
            Strictness::Vague
        } else if self.input.rejects_empty {
            Strictness::Strict
        } else {
            Strictness::Unknown
        }
    }

    fn complaint(&self, document: &Document) -> Vec<Message> {
        let verdict = self.verdicts.get(&document.case().digest());
        verdict.map(|verdict| messages::new_ones(verdict.messages(), &self.input.messages)).unwrap_or_default()
    }

    fn note_needs(&mut self, needs: Needs) {
        self.needs = needs;
    }

    fn trace(&mut self, document: &Document, is_early: bool) -> Result<Option<Traced>, Stop> {
        trace::follow(self, document, is_early)
    }

    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop> {
        self.candidates_tried += 1;
        self.tracing.iter_mut().for_each(Tracing::count_step);
        let verdict =
            if self.twins.is_some() { self.verdict_on_twins(candidate, ahead) } else { self.verdict(candidate, ahead) };
        let verdict = verdict?;
        if verdict.outcome == Outcome::Fails && candidate.document.is_simpler_than(&self.best) {
            self.history.push(&candidate.document, &verdict);
            self.adopt(candidate.document.clone(), verdict.clone());
        }
        if verdict.shown.supersedes {
            return Err(self.stop(Interruption::NewGuess));
        }
        let has_left_saved_runs = !verdict.cost.is_replayed && self.trusts_one_run();
        if has_left_saved_runs
            && let Some(resumed) = self.resumed.take()
            && let Some(earlier) = self.best.replaced_by(&resumed.case)
        {
            self.history.push(&earlier, &resumed.run);
            self.adopt(earlier, resumed.run.clone());
            return Err(self.stop(Interruption::CaughtUp));
        }
        Ok(verdict.outcome)
    }

    fn check_time(&mut self) -> Result<(), Stop> {
        match self.runner.allowance(Purpose::Confirm) {
            Err(ending @ (Ending::Cancelled | Ending::TimeLimit)) => Err(self.stop(Halt::Ending(ending))),
            _ => Ok(()),
        }
    }
}
