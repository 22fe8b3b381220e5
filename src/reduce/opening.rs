//! The search's first candidates, which idle workers run beside the check of the empty document.

use super::bench::Bench;
use super::runner::{Answer, Halt, Job};
use crate::document::Document;
use crate::engine::{Candidate, Stop, Tester};
use crate::{Case, Outcome, Purpose, Verdict};

#[derive(Default)]
pub(super) struct Opening {
    workers: usize,
    candidates: Vec<(Case, Candidate)>,
    answers: Vec<Answer>,
}

impl Opening {
    /// Gives the verdict on `empty`. The other runs are held back, since the search has not begun.
    pub fn run_beside(&mut self, empty: Job<'_>, bench: &mut Bench<'_>) -> Result<Verdict, Halt> {
        let allowed = bench.runner.allowance(Purpose::Candidate).unwrap_or(0);
        self.workers = bench.jobs().min(allowed).saturating_sub(1);
        if self.workers == 0 {
            return bench.judge(empty, &mut Default::default());
        }
        // This tester stops the search at its first question.
        _ = super::algorithms::search(bench.best.clone(), &bench.runner.settings.strategy, self);
        let others = self.candidates.iter().map(|(case, candidate)| Job::of(case, candidate));
        self.answers = bench.runner.answers(&std::iter::once(empty).chain(others).collect::<Vec<_>>());
        bench.runner.report(empty, self.answers.remove(0))
    }

    /// Reports the runs that were held back, and puts their verdicts in the cache.
    pub fn hand_over(&mut self, bench: &mut Bench<'_>) -> Result<(), Halt> {
        let Self { candidates, answers, .. } = std::mem::take(self);
        let jobs: Vec<Job<'_>> = candidates.iter().map(|(case, candidate)| Job::of(case, candidate)).collect();
        let verdicts = bench.runner.report_all(&jobs, answers)?;
        jobs.iter().zip(verdicts).for_each(|(job, verdict)| bench.remember(job.case.digest(), verdict));
        Ok(())
    }
}

impl Tester for Opening {
    fn jobs(&self) -> usize {
        self.workers
    }

    fn known(&self, _: &Document) -> Option<Outcome> {
        None
    }

    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop> {
        for next in std::iter::once(candidate).chain(ahead) {
            let case = next.document.case();
            if self.candidates.iter().all(|(other, _)| *other != case) {
                self.candidates.push((case, next.clone()));
            }
        }
        Err(Stop)
    }
}
