//! Runs and result sizes on generated problems, beside the floor and beside Perses.
//!
//! `cargo bench --bench generated [-- FIRST_SEED]`

mod problems;

use problems::{Family, Problem, solid};
use xmlmin::Algorithm;

const SEEDS: u64 = 100;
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

fn main() {
    let first = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(0);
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
                is_smallest: size <= solid(problem.smallest.as_bytes()),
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
}
