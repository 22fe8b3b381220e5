//! Runs the oracle: counts the runs, keeps to the limits and reports each one.

use std::thread::Scope;
use std::time::{Duration, Instant};

use super::workers::{Answer, Order, RunKey, Workers};
use super::{
    Cancel, Demand, Ending, Event, Halt, Listener, Oracle, Purpose, Question, Settings, Test, Trial, Undecided, Verdict,
};
use crate::{Error, Outcome, Tally};

/// A run that nobody needs gets at least this long to end by itself.
const LEAST_PATIENCE: Duration = Duration::from_millis(500);
/// How often a wait for an answer looks for runs to cancel.
const TICK: Duration = Duration::from_millis(20);

/// Enough for a program to check its warm runs, or to make room in its sandbox.
const SPARE_RUNS_OF_A_WORKER: usize = 10;

/// A search that is stopped sooner than this keeps no run for its layout.
const RUNS_BEFORE_LAYOUT: usize = 10;

pub(super) struct Runner<'a> {
    oracle: &'a dyn Oracle,
    settings: &'a Settings,
    listener: Listener<'a>,
    /// Set by the user, or by the limit on time.
    stop: Cancel,
    pub tally: Tally,
    workers: Workers<'a>,
    /// Of the runs that showed the failure. The first of them had to start any warm process.
    longest_run: Duration,
    /// The latest verdict came from saved state.
    is_replaying: bool,
    /// The latest run on the best case of a resumed reduction did not show the failure.
    pub doubts_resumed: bool,
    /// False once a result that warm runs had accepted has not failed in a cold one.
    pub trusts_warm_runs: bool,
}

impl<'a> Runner<'a> {
    pub fn new(
        oracle: &'a dyn Oracle,
        settings: &'a Settings,
        listener: Listener<'a>,
        scope: &'a Scope<'a, '_>,
    ) -> Self {
        let stop = settings.cancel.until(settings.max_time.and_then(|most| Instant::now().checked_add(most)));
        let workers = Workers::new(settings.jobs, oracle, scope);
        Self {
            oracle,
            settings,
            listener,
            stop,
            tally: Tally::default(),
            workers,
            longest_run: Duration::ZERO,
            is_replaying: false,
            doubts_resumed: false,
            trusts_warm_runs: true,
        }
    }

    /// Set once the user or the limit on time has stopped the reduction.
    pub fn stop_signal(&self) -> Cancel {
        self.stop.clone()
    }

    pub fn emit(&mut self, event: Event<'_>) {
        (self.listener)(event);
    }

    /// How many runs may still start. The search leaves one run to confirm its result, and with warm runs another
    /// for its layout. The first run is always made, since without it there is nothing to give back.
    pub fn allowance(&self, purpose: Purpose) -> Result<usize, Ending> {
        let for_layout =
            self.settings.pretty && self.settings.has_warm_runs && self.tally.total() >= RUNS_BEFORE_LAYOUT;
        let kept = if purpose == Purpose::Candidate { 1 + usize::from(for_layout) } else { 0 };
        let left = self.runs_left().saturating_sub(kept);
        match purpose {
            _ if self.settings.cancel.is_cancelled() => Err(Ending::Cancelled),
            Purpose::Input if self.tally.total() == 0 => Ok(1),
            _ if self.stop.is_cancelled() => Err(Ending::TimeLimit),
            _ if left == 0 => Err(Ending::TestLimit),
            _ => Ok(left),
        }
    }

    fn runs_left(&self) -> usize {
        let spent = self.tally.total() + self.workers.reserved_runs();
        self.settings.max_tests.map_or(usize::MAX, |most| most.saturating_sub(spent))
    }

    pub fn run(&mut self, question: Question<'_>) -> Result<Verdict, Halt> {
        Ok(self.run_together(&[question])?.remove(0))
    }

    /// Runs the first of `questions`, and beside it as many of the others as the limits allow, and waits
    /// for them all. As many of the first workers must be idle.
    pub fn run_together(&mut self, questions: &[Question<'_>]) -> Result<Vec<Verdict>, Halt> {
        let questions = &questions[..questions.len().min(self.allowance(questions[0].purpose).map_err(Halt::Ending)?)];
        let (oracle, stop, must_be_cold) = (self.oracle, &self.stop, !self.trusts_warm_runs);
        let spare_runs = self.runs_left().saturating_sub(questions.len()) / questions.len();
        let work = |worker: usize| {
            let Question { case, purpose, demand, .. } = questions[worker].cold_if(must_be_cold);
            Answer::of(oracle, case, &Trial { purpose, worker, cancel: stop, spare_runs, demand })
        };
        let answers: Vec<Answer> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..questions.len()).map(|worker| scope.spawn(move || work(worker))).collect();
            let joined =
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            std::iter::once(work(0)).chain(joined).collect()
        });
        // Every run is reported, also those after one that halts the reduction.
        let reported: Vec<_> =
            questions.iter().zip(answers).map(|(&question, answer)| self.report(question, answer)).collect();
        reported.into_iter().filter_map(Result::transpose).collect()
    }

    /// Whether verdicts come from saved state. A run ahead of need would then be made in vain.
    pub fn is_replaying(&self) -> bool {
        self.is_replaying
    }

    /// Starts `order` if the limits allow and a worker from `first_worker` on is idle. Says whether it is under way.
    pub fn start(&mut self, order: &Order, first_worker: usize) -> Result<bool, Halt> {
        if self.workers.is_running(order.key) {
            return Ok(true);
        }
        let (Some(worker), Ok(allowed)) = (self.workers.idle_from(first_worker), self.allowance(Purpose::Candidate))
        else {
            return Ok(false);
        };
        // Near the limit, a worker gets just the one further run that a debugger may need.
        let has_plenty = allowed / self.settings.jobs > SPARE_RUNS_OF_A_WORKER;
        let spare_runs = if has_plenty { SPARE_RUNS_OF_A_WORKER } else { usize::from(allowed > 1) };
        let demand = Demand { is_cold: !self.trusts_warm_runs, ..Demand::PLAIN };
        let started = self.workers.start(worker, order.clone(), demand, spare_runs, &self.stop);
        started.map(|()| true).map_err(|cause| Halt::Error(Error::Oracle(cause)))
    }

    /// Keeps the workers on the `wanted` runs, the most urgent first, and waits briefly for a verdict.
    ///
    /// A run that is not wanted goes on, since the search may come back to it and a cancelled run
    /// loses its warm process. It is cancelled only if a wanted run cannot start, and it has lasted
    /// well beyond the time that it takes to start such a process anew.
    pub fn work_on(&mut self, wanted: &[Order]) -> Result<Option<(RunKey, Verdict)>, Halt> {
        if let Some(ended) = self.next_verdict(Duration::ZERO)? {
            return Ok(Some(ended));
        }
        for order in wanted {
            // The best case is known to fail on the first worker, so a check there would tell less.
            if !self.start(order, usize::from(order.key == RunKey::Control))? {
                self.workers.abandon(wanted, LEAST_PATIENCE.max(2 * self.longest_run));
                break;
            }
        }
        if self.workers.reserved_runs() == 0 {
            self.allowance(Purpose::Candidate).map_err(Halt::Ending)?;
        }
        self.next_verdict(TICK)
    }

    /// Ends and reports the runs under way, whose verdicts nobody needs.
    pub fn settle(&mut self) -> Result<(), Halt> {
        let mut settled = Ok(());
        while self.workers.reserved_runs() > 0 {
            self.workers.abandon(&[], LEAST_PATIENCE);
            let ended = self.next_verdict(TICK);
            settled = settled.and(ended.map(drop));
        }
        settled
    }

    fn next_verdict(&mut self, wait: Duration) -> Result<Option<(RunKey, Verdict)>, Halt> {
        let Some((order, answer)) = self.workers.next_ended(wait) else { return Ok(None) };
        Ok(self.report(order.question(), answer)?.map(|verdict| (order.key, verdict)))
    }

    /// Counts a run and tells the listener. Gives no verdict if this run alone was cancelled.
    fn report(&mut self, question: Question<'_>, answer: Answer) -> Result<Option<Verdict>, Halt> {
        let Question { case, purpose, step, edit, .. } = question;
        let duration = answer.duration;
        match &answer.verdict {
            Ok(verdict) => {
                self.tally.fails += verdict.cost.further_runs;
                self.tally.cancelled += verdict.cost.lost_runs;
            }
            Err(error) => self.tally.fails_otherwise += usize::from(Undecided::is_cause_of(error)),
        }
        if answer.was_cancelled {
            let shows = answer.verdict.as_ref().is_ok_and(|verdict| verdict.outcome == Outcome::Fails);
            let is_interrupted = self.settings.cancel.is_cancelled();
            let is_time_up = self.stop.is_cancelled() && !is_interrupted;
            // A run that shows the failure just as the time is up was not cut short.
            if !(shows && is_time_up) {
                self.tally.cancelled += usize::from(answer.verdict.is_ok_and(|verdict| !verdict.cost.is_unstarted));
                return match (is_interrupted, is_time_up) {
                    (true, _) => Err(Halt::Ending(Ending::Cancelled)),
                    (_, true) => Err(Halt::Ending(Ending::TimeLimit)),
                    _ => Ok(None),
                };
            }
        }
        let verdict = answer.verdict.map_err(|error| Halt::Error(Error::Oracle(error)))?;
        self.is_replaying = verdict.cost.is_replayed;
        if !verdict.cost.is_replayed {
            self.tally.count(verdict.outcome);
        }
        if self.settings.resumed.as_ref().is_some_and(|resumed| resumed.case == *case) && purpose != Purpose::Trace {
            self.doubts_resumed = verdict.outcome != Outcome::Fails;
        }
        if verdict.outcome == Outcome::Fails {
            self.longest_run = self.longest_run.max(duration);
        }
        self.emit(Event::Tested(Test { purpose, step, edit, case, verdict: &verdict, duration, tally: self.tally }));
        Ok(Some(verdict))
    }
}
