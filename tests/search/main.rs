//! The search, through the library, with tests that run in the process.

mod clues;
mod drawings;
mod flaky;
mod guarantees;
mod harmless;
mod jobs;
mod kinds;
mod languages;
mod odd_files;
#[path = "../../benches/problems/mod.rs"]
mod problems;
#[path = "../../benches/programs/mod.rs"]
mod programs;
mod results;
mod run_counts;
#[path = "../../benches/samples/mod.rs"]
mod samples;
mod scheduling;
mod sequences;
mod stylesheets;
mod unverified;
mod validity;
mod well_formed;

use samples::{case, sheet};
use xmlmin::{Case, Reducer};

fn text(case: &Case) -> String {
    String::from_utf8_lossy(case.main().bytes()).into_owned()
}

/// The result's text and the number of runs.
fn run(reducer: Reducer<'_>, fails: impl Fn(&str) -> bool + Sync) -> (String, usize) {
    let result = reducer.run(&|case: &Case| fails(&text(case))).unwrap();
    (text(&result.case), result.tally.total())
}

fn holding<'a>(parts: &'a [&str]) -> impl Fn(&str) -> bool + Sync + 'a {
    move |text| parts.iter().all(|part| text.contains(part))
}
