//! Runs that are made ahead of need, and what is left after an oracle's error.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

use xmlmin::{Case, Error, Event, Oracle, Outcome, Purpose, Reducer, Trial, Verdict};

use super::problems::{Family, Problem};

struct FromFn<F>(F);

impl<F: Fn(&Case, &Trial<'_>) -> io::Result<bool> + Sync> Oracle for FromFn<F> {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        Ok(Verdict::new(if self.0(case, trial)? { Outcome::Fails } else { Outcome::Passes }))
    }
}

/// The result with one job, and every case that it needed a verdict on.
fn with_one_job(problem: &Problem) -> (Case, Vec<Case>) {
    let needed = Mutex::new(Vec::new());
    let fails = |case: &Case| {
        needed.lock().unwrap().push(case.clone());
        problem.fails(case.main().bytes())
    };
    let result = Reducer::new(problem.case()).run(&fails).unwrap();
    (result.case, needed.into_inner().unwrap())
}

#[test]
fn runs_that_are_not_needed_and_never_end_do_not_hold_up_the_search() {
    let problem = Problem::new(Family::Data, 0);
    let (expected, needed) = with_one_job(&problem);
    let (busy, stuck) = (Mutex::new(HashSet::new()), AtomicUsize::new(0));
    let oracle = FromFn(|case: &Case, trial: &Trial<'_>| {
        assert!(trial.worker < 4 && busy.lock().unwrap().insert(trial.worker));
        if !needed.contains(case) {
            stuck.fetch_add(1, Ordering::SeqCst);
            while !trial.cancel.is_cancelled() {
                thread::sleep(Duration::from_millis(1));
            }
        }
        busy.lock().unwrap().remove(&trial.worker);
        // The answer of a cancelled run must be ignored, whatever it is.
        Ok(trial.cancel.is_cancelled() || problem.fails(case.main().bytes()))
    });
    let caller = thread::current().id();
    let listen = |_: Event<'_>| assert_eq!(thread::current().id(), caller);
    let result = Reducer::new(problem.case()).jobs(4).on_event(listen).run(&oracle).unwrap();
    assert_eq!(result.case, expected);
    assert!(result.tally.cancelled > 0);
    assert_eq!(result.tally.cancelled, stuck.into_inner());
}

#[test]
fn a_worker_is_taken_back_from_a_run_that_is_not_needed() {
    let problem = Problem::new(Family::Data, 0);
    let (expected, needed) = with_one_job(&problem);
    let (stuck, freed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let runs_after_cancelling = AtomicUsize::new(0);
    let oracle = FromFn(|case: &Case, trial: &Trial<'_>| {
        if !needed.contains(case) && stuck.fetch_add(1, Ordering::SeqCst) == 0 {
            while !trial.cancel.is_cancelled() {
                thread::sleep(Duration::from_millis(1));
            }
            freed.store(1, Ordering::SeqCst);
        } else if trial.purpose == Purpose::Candidate && freed.load(Ordering::SeqCst) == 1 {
            runs_after_cancelling.fetch_add(1, Ordering::SeqCst);
        } else if stuck.load(Ordering::SeqCst) > 0 {
            // The search must last longer than the stuck run is given.
            thread::sleep(Duration::from_millis(100));
        }
        Ok(problem.fails(case.main().bytes()))
    });
    assert_eq!(Reducer::new(problem.case()).jobs(2).run(&oracle).unwrap().case, expected);
    assert!(runs_after_cancelling.into_inner() > 0);
}

#[test]
#[should_panic(expected = "the oracle broke")]
fn a_panic_on_a_worker_reaches_the_caller() {
    let problem = Problem::new(Family::Data, 0);
    let oracle = FromFn(|case: &Case, trial: &Trial<'_>| {
        assert!(trial.purpose != Purpose::Candidate, "the oracle broke");
        Ok(problem.fails(case.main().bytes()))
    });
    _ = Reducer::new(problem.case()).jobs(3).run(&oracle);
}

#[test]
fn the_best_case_outlives_an_error_of_the_oracle() {
    let problem = Problem::new(Family::Data, 0);
    let input_size = problem.case().size();
    for (jobs, least_size, has_begun) in
        [(1, input_size / 20, true), (4, input_size / 20, true), (1, usize::MAX, false)]
    {
        let oracle = FromFn(|case: &Case, trial: &Trial<'_>| match problem.fails(case.main().bytes()) {
            true if case.size() < least_size && trial.purpose != Purpose::Empty => {
                Err(io::ErrorKind::StorageFull.into())
            }
            fails => Ok(fails),
        });
        let mut latest = problem.case();
        let listen = |event: Event<'_>| {
            if let Event::Improved(case) = event {
                latest = case.clone();
            }
        };
        let unfinished =
            Reducer::new(problem.case()).jobs(jobs).on_event(listen).run_keeping_best(&oracle).unwrap_err();
        assert!(matches!(unfinished.error, Error::Oracle(cause) if cause.kind() == io::ErrorKind::StorageFull));
        assert_eq!(unfinished.best, has_begun.then_some(latest));
    }
}
