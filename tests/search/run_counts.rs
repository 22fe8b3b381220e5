//! Exact numbers of runs, so that a regression shows. Lower them when the search improves.

use std::sync::atomic::{AtomicUsize, Ordering};

use xmlmin::{Algorithm, Case, Event, Purpose, Reducer};

use super::problems::{Family, Problem, non_whitespace_bytes};
use super::{case, holding, run};

#[test]
fn generated_problems_take_their_known_runs() {
    let total = |family: Family| {
        let solve = |seed| {
            let problem = Problem::new(family, seed);
            let (runs, size) = problem.solve(Algorithm::Auto);
            assert!(
                !family.is_monotone() || size == non_whitespace_bytes(problem.smallest.as_bytes()),
                "{family:?} {seed}"
            );
            assert!(!family.is_monotone() || (runs as f64) < 3.0 * problem.floor, "{family:?} {seed}");
            runs
        };
        (0..5).map(solve).sum::<usize>()
    };
    assert_eq!(Family::ALL.map(total), [200, 131, 182, 204, 191, 191, 211, 195, 133, 132, 104]);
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
    for (most, jobs) in [(3, 1), (10, 1), (3, 4), (4, 4), (5, 4), (10, 4)] {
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

#[test]
fn runs_beside_the_empty_check_are_reported_once_the_search_has_begun() {
    let problem = Problem::new(Family::Scattered, 0);
    let (mut purposes, mut before) = (Vec::new(), 0);
    let listen = |event: Event<'_>| match event {
        Event::Tested(test) => purposes.push(test.purpose),
        Event::Reproduced => before = purposes.len(),
        _ => {}
    };
    let calls = AtomicUsize::new(0);
    let fails = |case: &Case| {
        calls.fetch_add(1, Ordering::Relaxed);
        problem.fails(case.main().bytes())
    };
    let result = Reducer::new(problem.case()).jobs(4).on_event(listen).run(&fails).unwrap();
    assert_eq!(purposes[..before].last(), Some(&Purpose::Empty));
    assert!(!purposes[..before].contains(&Purpose::Candidate));
    assert_eq!([purposes.len(), result.tally.total()], [calls.into_inner(); 2]);
}

#[test]
fn what_a_document_does_only_once_is_searched_first() {
    let runs = |odd: &str| {
        let row = |n| {
            if n % 64 == 9 { format!("<row><{odd}>{n}</{odd}></row>") } else { format!("<row><cell>{n}</cell></row>") }
        };
        let table = format!("<table>{}</table>", (0..64).map(row).collect::<String>());
        run(Reducer::new(case("a.xml", table)), holding(&[">9<"])).1
    };
    assert!(runs("note") < runs("cell"), "{} {}", runs("note"), runs("cell"));
}

#[test]
fn a_text_that_is_most_of_the_case_is_cut_before_its_wrappers_are_tried() {
    let (open, close) = ("<a><b><c><d><e><f><g><h>", "</h></g></f></e></d></c></b></a>");
    let words: Vec<String> = (0..1000).map(|n| format!("w{n}.")).collect();
    let mut steps = Vec::new();
    let listen = |event: Event<'_>| {
        if let Event::Tested(test) = event {
            steps.push(test.step);
        }
    };
    let reducer = Reducer::new(case("a.xml", format!("{open}{}{close}", words.join(" ")))).on_event(listen);
    run(reducer, holding(&[open, "w700."]));
    let first = |step| steps.iter().position(|it| *it == step).unwrap();
    assert!(first("shortening text and values") < first("unwrapping"));
}

#[test]
fn a_long_value_that_is_not_needed_costs_no_more_than_a_short_one() {
    let runs =
        |value: String| run(Reducer::new(case("a.xml", format!("<a data='{value}' x='1'/>"))), holding(&["x='1'"])).1;
    assert_eq!(runs("word ".repeat(2000)), runs("word".to_owned()));
}

#[test]
fn a_long_value_that_is_needed_whole_costs_few_runs_more_than_a_short_one() {
    let runs = |length: usize| {
        let value: String = ('a'..='z').cycle().take(length).collect();
        let needed = format!("x='{value}'");
        let (result, runs) = run(Reducer::new(case("a.xml", format!("<a {needed} y='1'/>"))), holding(&[&needed]));
        assert_eq!(result, format!("<a {needed}/>"));
        runs
    };
    assert_eq!([4, 20, 40, 60].map(runs), [8, 8, 10, 10]);
}
