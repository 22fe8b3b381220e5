//! Runs the oracle: counts the runs, keeps to the limits and reports each one.

use std::time::{Duration, Instant};

use super::{Ending, Event, Listener, Settings, Tally, Test};
use crate::engine::Candidate;
use crate::{Cancel, Case, Error, Oracle, Outcome, Purpose, Trial, Verdict};

/// One run to make.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub case: &'a Case,
    pub purpose: Purpose,
    pub step: &'static str,
    pub edit: &'a str,
}

impl<'a> Job<'a> {
    pub fn of(case: &'a Case, candidate: &'a Candidate) -> Self {
        Self { case, purpose: Purpose::Candidate, step: candidate.step, edit: &candidate.edit }
    }
}

/// A run that has ended.
pub(super) struct Answer {
    /// `None` if it was cancelled.
    verdict: Option<std::io::Result<Verdict>>,
    duration: Duration,
}

/// Why no more runs are made.
pub(super) enum Halt {
    Ending(Ending),
    Error(Error),
}

pub(super) struct Runner<'a> {
    oracle: &'a dyn Oracle,
    pub settings: &'a Settings,
    listener: Listener<'a>,
    /// Set by the user, or by the limit on time.
    stop: Cancel,
    pub tally: Tally,
}

impl<'a> Runner<'a> {
    pub fn new(oracle: &'a dyn Oracle, settings: &'a Settings, listener: Listener<'a>) -> Self {
        let stop = settings.cancel.until(settings.max_time.and_then(|most| Instant::now().checked_add(most)));
        Self { oracle, settings, listener, stop, tally: Tally::default() }
    }

    pub fn emit(&mut self, event: Event<'_>) {
        (self.listener)(event);
    }

    /// How many runs may still start. The search leaves one run to confirm its result, and the
    /// first run is always made, since without it there is nothing to give back.
    pub fn allowance(&self, purpose: Purpose) -> Result<usize, Ending> {
        let left = self.runs_left().saturating_sub(usize::from(purpose == Purpose::Candidate));
        match purpose {
            _ if self.settings.cancel.is_cancelled() => Err(Ending::Cancelled),
            Purpose::Input if self.tally.total() == 0 => Ok(1),
            _ if self.stop.is_cancelled() => Err(Ending::TimeLimit),
            _ if left == 0 => Err(Ending::TestLimit),
            _ => Ok(left),
        }
    }

    fn runs_left(&self) -> usize {
        self.settings.max_tests.map_or(usize::MAX, |most| most.saturating_sub(self.tally.total()))
    }

    pub fn run(&mut self, job: Job<'_>) -> Result<Verdict, Halt> {
        Ok(self.run_together(&[job])?.remove(0))
    }

    /// Runs the first of `jobs`, and beside it as many of the others as the limits allow.
    pub fn run_together(&mut self, jobs: &[Job<'_>]) -> Result<Vec<Verdict>, Halt> {
        let jobs = &jobs[..jobs.len().min(self.allowance(jobs[0].purpose).map_err(Halt::Ending)?)];
        self.report_all(jobs, self.answers(jobs))
    }

    /// Runs all of `jobs` at once. Each answer must then be reported.
    pub fn answers(&self, jobs: &[Job<'_>]) -> Vec<Answer> {
        let (oracle, stop, cancel) = (self.oracle, &self.stop, &self.settings.cancel);
        let spare_runs = self.runs_left().saturating_sub(jobs.len()) / jobs.len().max(1);
        let work = |worker: usize| {
            let (began, job) = (Instant::now(), jobs[worker]);
            let verdict = oracle.test(job.case, &Trial { spare_runs, ..Trial::new(job.purpose, worker, stop) });
            // A run that the time limit cut short cannot have shown the failure.
            let is_void = stop.is_cancelled() && !verdict.as_ref().is_ok_and(|it| it.outcome == Outcome::Fails);
            Answer { verdict: (!cancel.is_cancelled() && !is_void).then_some(verdict), duration: began.elapsed() }
        };
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..jobs.len()).map(|worker| scope.spawn(move || work(worker))).collect();
            let joined =
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            std::iter::once(work(0)).chain(joined).collect()
        })
    }

    /// Counts a run and tells the listener.
    pub fn report(&mut self, job: Job<'_>, answer: Answer) -> Result<Verdict, Halt> {
        let (Job { case, purpose, step, edit }, duration) = (job, answer.duration);
        let Some(verdict) = answer.verdict else {
            self.tally.cancelled += 1;
            let is_cancelled = self.settings.cancel.is_cancelled();
            return Err(Halt::Ending(if is_cancelled { Ending::Cancelled } else { Ending::TimeLimit }));
        };
        let verdict = verdict.map_err(|error| Halt::Error(Error::Oracle(error)))?;
        if !verdict.replayed {
            self.tally.count(verdict.outcome);
            self.tally.fails += verdict.further_runs;
        }
        self.emit(Event::Tested(Test { purpose, step, edit, case, verdict: &verdict, duration, tally: self.tally }));
        Ok(verdict)
    }

    /// Reports every run, also those after one that halts the reduction.
    pub fn report_all(&mut self, jobs: &[Job<'_>], answers: Vec<Answer>) -> Result<Vec<Verdict>, Halt> {
        let reported: Vec<_> = jobs.iter().zip(answers).map(|(&job, answer)| self.report(job, answer)).collect();
        reported.into_iter().collect()
    }
}
