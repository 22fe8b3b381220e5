//! Runs and result sizes on generated problems, beside the floor and beside Perses.
//!
//! `cargo bench --bench generated [-- FIRST_SEED]`, or `-- FAMILY SEED` for each run on one problem.

mod problems;
mod programs;

use problems::{Family, Problem, non_whitespace_bytes};
use programs::{Kind, Program};
use xmlmin::{Algorithm, Case, Event, Reducer};

const SEEDS: u64 = 100;
const SEEDS_FOR_PROGRAMS: u64 = 15;
/// Perses is slow on the larger documents, so it gets the first seeds only.
const SEEDS_FOR_PERSES: usize = 25;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

struct Row {
    runs: f64,
    floor: f64,
    is_smallest: bool,
    /// Its runs and size, each divided by ours.
    perses: Option<(f64, f64)>,
}

fn print(name: &str, rows: &[&Row]) {
    let of = |value: fn(&Row) -> Option<f64>| median(rows.iter().filter_map(|row| value(row)).collect());
    let smallest = 100.0 * rows.iter().filter(|row| row.is_smallest).count() as f64 / rows.len() as f64;
    println!(
        "| {name} | {:.0} | {:.2} | {smallest:.0}% | {:.1} | {:.1} |",
        of(|row| Some(row.runs)),
        of(|row| Some(row.runs / row.floor)),
        of(|row| Some(row.perses?.0)),
        of(|row| Some(row.perses?.1)),
    );
}

fn trace(problem: &Problem) {
    let show = |event: Event<'_>| {
        if let Event::Tested(test) = event {
            let (run, bytes, outcome) = (test.tally.total(), test.case.size(), test.verdict.outcome);
            println!("{run:3} {bytes:6} {outcome:?}: {}", test.edit);
        }
    };
    let result = Reducer::new(problem.case()).on_event(show).run(&|case: &Case| problem.fails(case.main().bytes()));
    println!("{}", String::from_utf8_lossy(result.expect("the input fails").case.main().bytes()));
    println!("Smallest: {}\nFloor: {:.0}", problem.smallest, problem.floor);
}

fn main() {
    let first = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(0);
    let is_named = |family: &Family| std::env::args().any(|name| name.eq_ignore_ascii_case(&format!("{family:?}")));
    if let Some(family) = Family::ALL.into_iter().find(is_named) {
        return trace(&Problem::new(family, first));
    }
    println!("| Family | Runs | Runs / floor | Smallest found | Perses's runs / ours | Perses's size / ours |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut all = Vec::new();
    for family in Family::ALL {
        let measure = |(index, seed)| {
            let problem = Problem::new(family, seed);
            let (runs, size) = problem.solve(Algorithm::Auto);
            let perses = (index < SEEDS_FOR_PERSES).then(|| problem.solve(Algorithm::Perses));
            let perses = perses
                .map(|(their_runs, their_size)| (their_runs as f64 / runs as f64, their_size as f64 / size as f64));
            Row {
                runs: runs as f64,
                floor: problem.floor,
                is_smallest: size <= non_whitespace_bytes(problem.smallest.as_bytes()),
                perses,
            }
        };
        let rows: Vec<Row> = (first..first + SEEDS).enumerate().map(measure).collect();
        print(&format!("{family:?}"), &rows.iter().collect::<Vec<_>>());
        all.extend(rows.into_iter().map(|row| (family, row)));
    }
    print(
        "All monotone",
        &all.iter().filter(|(family, _)| family.is_monotone()).map(|(_, row)| row).collect::<Vec<_>>(),
    );
    print("All", &all.iter().map(|(_, row)| row).collect::<Vec<_>>());

    println!("\n| Program | Runs | Size |\n|---|--:|--:|");
    for kind in Kind::ALL {
        let solved = (first..first + SEEDS_FOR_PROGRAMS).map(|seed| Program::new(kind, seed).solve(|reducer| reducer));
        let (runs, sizes) = solved.map(|(runs, size)| (runs as f64, size as f64)).unzip();
        println!("| {kind:?} | {:.0} | {:.0} |", median(runs), median(sizes));
    }
}
