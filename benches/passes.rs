//! What each pass is worth: the runs and sizes on the generated problems and the samples when it is left out.
//!
//! `cargo bench --bench passes [-- PASS...]`

#[allow(dead_code, reason = "the other benchmark uses the rest")]
mod problems;
mod programs;
mod samples;

use problems::{Family, Problem, non_whitespace_bytes};
use programs::{Kind, Program};
use samples::Needs;
use xmlmin::{Case, Reducer};

const SEEDS: u64 = 10;
/// In bytes. A smaller sample is also reduced with `--thorough`.
const LARGEST_FOR_THOROUGH: usize = 1000;

/// The runs and the size for each problem.
fn measure(left_out: &str) -> Vec<(usize, usize)> {
    let mut rows = Vec::new();
    for seed in 0..SEEDS {
        for problem in Family::ALL.map(|family| Problem::new(family, seed)) {
            let reducer = Reducer::new(problem.case()).leave_out(left_out).max_tests(1000);
            let result = reducer.run(&|case: &Case| problem.fails(case.main().bytes())).expect("the input fails");
            rows.push((result.tally.total(), non_whitespace_bytes(result.case.main().bytes())));
        }
        let solve = |kind| Program::new(kind, seed).solve(|reducer| reducer.leave_out(left_out).max_tests(1000));
        rows.extend(Kind::ALL.map(solve));
    }
    for (_, case, parts) in samples::cases() {
        let ways: &[bool] = if case.size() < LARGEST_FOR_THOROUGH { &[false, true] } else { &[false] };
        for &is_thorough in ways {
            let reducer = Reducer::new(case.clone()).thorough(is_thorough).leave_out(left_out).max_tests(1000);
            let result = reducer.run(&Needs { parts, output: "" }).expect("the input fails");
            let size = result.case.files().iter().map(|file| non_whitespace_bytes(file.bytes())).sum();
            rows.push((result.tally.total(), size));
        }
    }
    rows
}

fn main() {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let with_all = measure("");
    println!("{} problems\n", with_all.len());
    println!("| Without | Problems that change | Runs on those | Size of those |\n|---|--:|--:|--:|");
    for name in Reducer::pass_names().into_iter().filter(|name| asked.is_empty() || asked.iter().any(|it| it == name)) {
        let changed: Vec<_> =
            measure(name).into_iter().zip(&with_all).filter(|(without, with)| without != *with).collect();
        let ratio = |figure: fn(&(usize, usize)) -> usize| {
            let logarithms = changed.iter().map(|(without, with)| (figure(without) as f64 / figure(with) as f64).ln());
            (logarithms.sum::<f64>() / changed.len().max(1) as f64).exp()
        };
        println!("| `{name}` | {} | {:.2} | {:.2} |", changed.len(), ratio(|row| row.0), ratio(|row| row.1));
    }
}
