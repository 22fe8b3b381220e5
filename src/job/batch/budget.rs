//! The runs and the time that a whole batch may take.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::job::Job;
use crate::{Cancel, Ending};

pub(super) struct Budget {
    pub began: Instant,
    deadline: Option<Instant>,
    interruption: Cancel,
    /// The runs that are neither made nor set aside for work under way. It is `None` if there is no limit.
    free_runs: Option<AtomicUsize>,
    made_runs: AtomicUsize,
    /// Some work was left out or cut short for lack of runs.
    has_run_short: AtomicBool,
}

impl Budget {
    pub fn of(job: &Job) -> Self {
        let began = Instant::now();
        Self {
            began,
            deadline: job.max_time.and_then(|time| began.checked_add(time)),
            interruption: job.cancel.clone(),
            free_runs: job.max_tests.map(AtomicUsize::new),
            made_runs: 0.into(),
            has_run_short: false.into(),
        }
    }

    /// It is set by Ctrl-C, and once the time is up.
    pub fn cancel(&self) -> Cancel {
        self.interruption.until(self.deadline)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Sets runs aside for one of `takers` pieces of work that go on at once. `None` if no more work may start.
    pub fn set_aside(&self, takers: usize) -> Option<usize> {
        if self.cancel().is_cancelled() {
            return None;
        }
        let Some(free_runs) = &self.free_runs else { return Some(usize::MAX) };
        let share = |free: usize| free.div_ceil(takers);
        let before = free_runs.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |free| Some(free - share(free)));
        let runs = before.ok().map(share).filter(|&runs| runs > 0);
        self.has_run_short.fetch_or(runs.is_none(), Ordering::SeqCst);
        runs
    }

    /// Counts the runs that were `made`, and gives back the rest of those that were `set_aside`.
    pub fn settle(&self, set_aside: usize, made: usize) {
        self.made_runs.fetch_add(made, Ordering::SeqCst);
        self.free_runs.iter().for_each(|free| _ = free.fetch_add(set_aside.saturating_sub(made), Ordering::SeqCst));
    }

    pub fn note_shortage(&self) {
        self.has_run_short.store(true, Ordering::SeqCst);
    }

    pub fn made_runs(&self) -> usize {
        self.made_runs.load(Ordering::SeqCst)
    }

    /// What has stopped the batch, if anything has.
    pub fn stop(&self) -> Option<Ending> {
        match () {
            () if self.interruption.is_cancelled() => Some(Ending::Cancelled),
            () if self.cancel().is_cancelled() => Some(Ending::TimeLimit),
            () => self.has_run_short.load(Ordering::SeqCst).then_some(Ending::TestLimit),
        }
    }
}
