//! Runs that go on in other threads while the search goes on in this one.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::{Demand, Question};
use crate::engine::Candidate;
use crate::{Cancel, Case, Oracle, Purpose, Trial, Verdict};

/// What a run is for. No two runs under way have the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunKey {
    /// The verdict on the case with this digest.
    Candidate(u128),
    /// A check that the best case still shows the failure beside other runs.
    Control,
}

/// A run on a candidate, to be made in another thread.
#[derive(Clone)]
pub(super) struct Order {
    pub key: RunKey,
    pub case: Arc<Case>,
    pub step: &'static str,
    pub edit: String,
}

impl Order {
    pub fn of(candidate: &Candidate) -> Self {
        let case = Arc::new(candidate.document.case());
        Self { key: RunKey::Candidate(case.digest()), case, step: candidate.step, edit: candidate.edit.clone() }
    }

    pub fn question(&self) -> Question<'_> {
        Question::new(&self.case, Purpose::Candidate, self.step, &self.edit)
    }
}

/// A run that has ended.
pub(super) struct Answer {
    pub verdict: io::Result<Verdict>,
    pub was_cancelled: bool,
    pub duration: Duration,
}

impl Answer {
    /// Makes one run on this thread.
    pub fn of(oracle: &dyn Oracle, case: &Case, trial: &Trial<'_>) -> Self {
        let began = Instant::now();
        let verdict = oracle.test(case, trial);
        Self { verdict, was_cancelled: trial.cancel.is_cancelled(), duration: began.elapsed() }
    }
}

struct Run {
    order: Order,
    began: Instant,
    spare_runs: usize,
    is_abandoned: Arc<AtomicBool>,
}

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;
/// A worker's number, and its answer or the oracle's panic.
type Message = (usize, thread::Result<Answer>);

pub(super) struct Workers<'a> {
    oracle: &'a dyn Oracle,
    spawn: Box<dyn Fn(Task<'a>) -> io::Result<()> + 'a>,
    /// By the number of the worker.
    runs: Vec<Option<Run>>,
    sender: Sender<Message>,
    answers: Receiver<Message>,
}

impl<'a> Workers<'a> {
    pub fn new(count: usize, oracle: &'a dyn Oracle, scope: &'a Scope<'a, '_>) -> Self {
        let (sender, answers) = mpsc::channel();
        let spawn = Box::new(move |task| thread::Builder::new().spawn_scoped(scope, task).map(drop));
        Self { oracle, spawn, runs: (0..count).map(|_| None).collect(), sender, answers }
    }

    /// The idle worker with the lowest number, counting from `first`.
    pub fn idle_from(&self, first: usize) -> Option<usize> {
        (first..self.runs.len()).find(|&worker| self.runs[worker].is_none())
    }

    pub fn is_running(&self, key: RunKey) -> bool {
        self.runs.iter().flatten().any(|run| run.order.key == key)
    }

    /// The most runs that those under way may yet be counted as.
    pub fn reserved_runs(&self) -> usize {
        self.runs.iter().flatten().map(|run| 1 + run.spare_runs).sum()
    }

    pub fn start(
        &mut self,
        worker: usize,
        order: Order,
        demand: Demand<'static>,
        spare_runs: usize,
        stop: &Cancel,
    ) -> io::Result<()> {
        let is_abandoned = Arc::new(AtomicBool::new(false));
        let cancel = stop.or_when(Arc::clone(&is_abandoned));
        let (oracle, case, sender) = (self.oracle, Arc::clone(&order.case), self.sender.clone());
        (self.spawn)(Box::new(move || {
            let trial = Trial { purpose: Purpose::Candidate, worker, cancel: &cancel, spare_runs, demand };
            let answer = panic::catch_unwind(AssertUnwindSafe(|| Answer::of(oracle, &case, &trial)));
            // Nobody listens after a panic on the calling thread.
            let _ = sender.send((worker, answer));
        }))?;
        self.runs[worker] = Some(Run { order, began: Instant::now(), spare_runs, is_abandoned });
        Ok(())
    }

    /// Cancels the runs that are not `wanted` and have lasted for `patience`. Each still gives an answer.
    pub fn abandon(&self, wanted: &[Order], patience: Duration) {
        for run in self.runs.iter().flatten() {
            if run.began.elapsed() >= patience && wanted.iter().all(|order| order.key != run.order.key) {
                run.is_abandoned.store(true, Ordering::SeqCst);
            }
        }
    }

    /// The next run that ends within `wait`. A panic of the oracle goes on in this thread.
    pub fn next_ended(&mut self, wait: Duration) -> Option<(Order, Answer)> {
        let (worker, answer) = self.answers.recv_timeout(wait).ok()?;
        let run = self.runs[worker].take()?;
        let answer = answer.unwrap_or_else(|panic| panic::resume_unwind(panic));
        Some((run.order, answer))
    }
}

/// After a panic, the threads are waited for, and must not run to their time limits.
impl Drop for Workers<'_> {
    fn drop(&mut self) {
        self.abandon(&[], Duration::ZERO);
    }
}
