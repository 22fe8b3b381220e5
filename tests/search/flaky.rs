//! Tests that do not always give the same answer.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use xmlmin::{Algorithm, Case, Error, Event, Oracle, Outcome, Purpose, Reducer, Trial, Verdict};

use super::problems::{Family, Problem, non_whitespace_bytes};
use super::{case, text};

fn by_chance(seed: u64, rate: impl Fn(&Case) -> f32 + Sync) -> impl Fn(&Case) -> bool + Sync {
    let rng = Mutex::new(Rng::with_seed(seed));
    move |case| rng.lock().unwrap().f32() < rate(case)
}

#[test]
fn a_failure_in_one_run_of_three_reduces_as_well_as_a_steady_one() {
    let is_good = |&seed: &u64| {
        let problem = Problem::new(Family::Data, seed);
        let oracle = by_chance(seed, |case| if problem.fails(case.main().bytes()) { 1.0 / 3.0 } else { 0.0 });
        let result = Reducer::new(problem.case()).run(&oracle).unwrap();
        assert!(problem.fails(result.case.main().bytes()));
        result.failure_rate.is_some()
            && 2 * non_whitespace_bytes(result.case.main().bytes()) <= 3 * problem.solve(Algorithm::Auto).1
    };
    assert_eq!((0..20).filter(is_good).count(), 20);
}

#[test]
fn a_reliable_case_is_not_traded_for_a_rare_one() {
    let input = format!("<r>{}<needle/>{0}<helper/></r>", "<a>b</a>".repeat(20));
    let is_reliable = |&seed: &u64| {
        let rate = |case: &Case| {
            f32::from(text(case).contains("<needle")) * if text(case).contains("<helper") { 1.0 } else { 0.1 }
        };
        text(&Reducer::new(case("a.xml", &input)).run(&by_chance(seed, rate)).unwrap().case)
            == "<r><needle/><helper/></r>"
    };
    assert!((0..40).filter(is_reliable).count() >= 38);
}

#[test]
fn the_input_gets_twenty_tries() {
    for (first_hit, is_reproduced) in [(20, true), (21, false)] {
        let runs = AtomicUsize::new(0);
        let fails = |case: &Case| runs.fetch_add(1, Ordering::SeqCst) + 1 >= first_hit && text(case).contains("<b");
        let result = Reducer::new(case("a.xml", "<a><b/></a>")).run(&fails);
        assert_eq!(!matches!(result, Err(Error::NotReproduced { .. })), is_reproduced);
    }
}

/// Until a confirmation misses, it takes a short cut by which `<b>` is not needed.
#[derive(Default)]
struct Warm(AtomicUsize);

impl Oracle for Warm {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> std::io::Result<Verdict> {
        let is_cold = self.0.fetch_add(usize::from(trial.purpose == Purpose::Confirm), Ordering::SeqCst) > 0
            || trial.purpose == Purpose::Confirm;
        let fails = text(case).contains("<a") && (!is_cold || text(case).contains("<b"));
        Ok(Verdict::new(if fails { Outcome::Fails } else { Outcome::Passes }))
    }
}

#[test]
fn a_result_that_is_not_confirmed_gives_way_to_an_earlier_case() {
    let result = Reducer::new(case("a.xml", "<r><c/><a/><d/><b/><e/></r>")).run(&Warm::default()).unwrap();
    assert_eq!((text(&result.case).as_str(), result.failure_rate), ("<r><a/><b/></r>", None));
}

/// Like a test that uses a fixed port: only the first worker gets it.
struct OneAtATime(Problem);

impl Oracle for OneAtATime {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> std::io::Result<Verdict> {
        Ok(Verdict::new(if trial.worker == 0 && self.0.fails(case.main().bytes()) {
            Outcome::Fails
        } else {
            Outcome::Passes
        }))
    }
}

#[test]
fn a_failure_that_vanishes_under_load_brings_one_job() {
    let (oracle, mut notices) = (OneAtATime(Problem::new(Family::Data, 0)), Vec::new());
    let listen =
        |event: Event<'_>| notices.extend(if let Event::Notice(text) = event { Some(text.to_owned()) } else { None });
    let result = Reducer::new(oracle.0.case()).jobs(4).on_event(listen).run(&oracle).unwrap();
    assert_eq!(non_whitespace_bytes(result.case.main().bytes()), non_whitespace_bytes(oracle.0.smallest.as_bytes()));
    assert!(matches!(&notices[..], [only] if only.contains("one job")), "{notices:?}");
}
