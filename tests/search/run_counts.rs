//! Exact numbers of runs, so that a regression shows. Lower them when the search improves.

use xmlmin::{Algorithm, Case, Event, Purpose, Reducer};

use super::problems::{Family, Problem, solid};
use super::{case, holding, run};

#[test]
fn generated_problems_take_their_known_runs() {
    let total = |family: Family| {
        let solve = |seed| {
            let problem = Problem::new(family, seed);
            let (runs, size) = problem.solve(Algorithm::Auto);
            assert!(!family.is_monotone() || size == solid(problem.smallest.as_bytes()), "{family:?} {seed}");
            assert!(!family.is_monotone() || (runs as f64) < 3.0 * problem.floor, "{family:?} {seed}");
            runs
        };
        (0..5).map(solve).sum::<usize>()
    };
    assert_eq!(Family::ALL.map(total), [211, 164, 198, 235, 212, 239, 113]);
}

#[test]
fn more_jobs_give_the_same_result_in_fewer_rounds() {
    for seed in 0..4 {
        let problem = Problem::new(Family::Data, seed);
        let with = |jobs| {
            Reducer::new(problem.case()).jobs(jobs).run(&|case: &Case| problem.fails(case.main().bytes())).unwrap()
        };
        let (one, four) = (with(1), with(4));
        assert_eq!(one.case, four.case);
        assert!(four.tally.total() < 3 * one.tally.total());
    }
}

#[test]
fn a_steady_test_pays_at_most_five_extra_runs() {
    for (seed, jobs) in [(0, 1), (1, 1), (2, 4)] {
        let (problem, mut seen, mut extra) = (Problem::new(Family::Definitions, seed), Vec::new(), 0);
        let count = |event: Event<'_>| {
            if let Event::Tested(test) = event {
                extra += usize::from(seen.contains(test.case) || test.purpose == Purpose::Confirm);
                seen.push(test.case.clone());
            }
        };
        Reducer::new(problem.case())
            .jobs(jobs)
            .on_event(count)
            .run(&|case: &Case| problem.fails(case.main().bytes()))
            .unwrap();
        assert!((2..=5).contains(&extra), "{extra}");
    }
}

#[test]
fn the_limit_on_runs_is_exact() {
    let problem = Problem::new(Family::Scattered, 0);
    for (most, jobs) in [(3, 1), (10, 1), (10, 4)] {
        let result = Reducer::new(problem.case())
            .jobs(jobs)
            .max_tests(most)
            .run(&|case: &Case| problem.fails(case.main().bytes()))
            .unwrap();
        assert_eq!((result.tally.total(), result.ending), (most, xmlmin::Ending::TestLimit));
        assert!(problem.fails(result.case.main().bytes()));
    }
}

#[test]
fn one_declaration_among_thousands_of_rules_is_found_in_few_runs() {
    let rule =
        |n: usize| format!(".c{n} > a {{ color: #{n:04}; {} }}\n", if n == 1234 { "float: left" } else { "top: 0" });
    let page = format!("<style>{}</style><p class='c1 c2'>text", (0..3000).map(rule).collect::<String>());
    let (result, runs) = run(Reducer::new(case("a.html", page)), holding(&["float: left"]));
    assert_eq!(result, "<style>* { float: left }</style>");
    assert!(runs < 40, "{runs}");
}
