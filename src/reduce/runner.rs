//! Runs the oracle: counts the runs, keeps to the limits and reports each one.

use std::time::{Duration, Instant};

use super::{Ending, Event, Listener, Settings, Tally, Test};
use crate::{Case, Error, Oracle, Purpose, Trial, Verdict};

/// One run to make.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub case: &'a Case,
    pub purpose: Purpose,
    pub step: &'static str,
    pub edit: &'a str,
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
    began: Instant,
    pub tally: Tally,
}

impl<'a> Runner<'a> {
    pub fn new(oracle: &'a dyn Oracle, settings: &'a Settings, listener: Listener<'a>) -> Self {
        Self { oracle, settings, listener, began: Instant::now(), tally: Tally::default() }
    }

    pub fn emit(&mut self, event: Event<'_>) {
        (self.listener)(event);
    }

    /// How many runs may still start. The first checks are made whatever the limits are, and the
    /// search leaves one run to confirm its result.
    pub fn allowance(&self, purpose: Purpose) -> Result<usize, Ending> {
        let reserved = self.tally.total() + usize::from(purpose == Purpose::Candidate);
        let left = self.settings.max_tests.map_or(usize::MAX, |most| most.saturating_sub(reserved));
        match purpose {
            _ if self.settings.cancel.is_cancelled() => Err(Ending::Cancelled),
            Purpose::Input | Purpose::Empty => Ok(1),
            _ if self.settings.max_time.is_some_and(|most| self.began.elapsed() >= most) => Err(Ending::TimeLimit),
            _ if left == 0 => Err(Ending::TestLimit),
            _ => Ok(left),
        }
    }

    pub fn run(&mut self, job: Job<'_>) -> Result<Verdict, Halt> {
        Ok(self.run_together(&[job])?.remove(0))
    }

    /// Runs the first of `jobs`, and beside it as many of the others as the limits allow.
    pub fn run_together(&mut self, jobs: &[Job<'_>]) -> Result<Vec<Verdict>, Halt> {
        let jobs = &jobs[..jobs.len().min(self.allowance(jobs[0].purpose).map_err(Halt::Ending)?)];
        let (oracle, cancel) = (self.oracle, &self.settings.cancel);
        let work = |worker: usize| {
            let (began, job) = (Instant::now(), jobs[worker]);
            let verdict = oracle.test(job.case, &Trial { purpose: job.purpose, worker, cancel });
            (if cancel.is_cancelled() { None } else { Some(verdict) }, began.elapsed())
        };
        let answers: Vec<(_, Duration)> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..jobs.len()).map(|worker| scope.spawn(move || work(worker))).collect();
            let joined =
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            std::iter::once(work(0)).chain(joined).collect()
        });
        let (mut verdicts, mut halt) = (Vec::new(), None);
        for (&Job { case, purpose, step, edit }, (answer, duration)) in jobs.iter().zip(answers) {
            match answer {
                Some(Ok(verdict)) => {
                    if !verdict.replayed {
                        self.tally.count(verdict.outcome);
                    }
                    self.emit(Event::Tested(Test {
                        purpose,
                        step,
                        edit,
                        case,
                        verdict: &verdict,
                        duration,
                        tally: self.tally,
                    }));
                    verdicts.push(verdict);
                }
                Some(Err(error)) => halt = halt.or(Some(Halt::Error(Error::Oracle(error)))),
                None => {
                    self.tally.cancelled += 1;
                    halt = Some(Halt::Ending(Ending::Cancelled));
                }
            }
        }
        halt.map_or(Ok(verdicts), Err)
    }
}
