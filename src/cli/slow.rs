//! `--slow`, and the first runs of such a job, which try one record in place of many.

use std::collections::HashSet;

use super::failure::Failure;
use super::values;
use crate::backends::judge::Judge;
use crate::backends::slow::Slowness;
use crate::backends::slow::repeats::{Records, WRAPPER};
use crate::{Cancel, Case, Oracle, Outcome, Purpose, Trial};

/// A typical record is tried first, and then larger ones.
const PERCENTILES: [usize; 3] = [50, 75, 95];
const MOST_LISTS: usize = 6;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Slowness")]
pub(super) struct SlowArgs {
    /// The run takes at least this much CPU time: seconds, or a multiple of --against's such as 10x
    ///
    /// A run is ended as soon as it has taken that long.
    #[arg(long, value_name = "SECONDS", value_parser = slowness, hide_short_help = true,
          conflicts_with_all = ["exit_code", "signal", "any_crash", "matches", "no_match", "hang", "launcher"])]
    pub slow: Option<Slowness>,
}

impl SlowArgs {
    /// What the flag adds to the identity of a test in saved state. The spelling must never change.
    pub fn identity(&self) -> String {
        match self.slow {
            Some(Slowness::Time(time)) => format!(" slow={}ms", time.as_millis()),
            Some(Slowness::Ratio(ratio)) => format!(" slow={ratio}x"),
            None => String::new(),
        }
    }
}

fn slowness(text: &str) -> Result<Slowness, String> {
    let Some(ratio) = text.strip_suffix('x') else { return values::duration(text).map(Slowness::Time) };
    let ratio = ratio.parse().ok().filter(|ratio| (1.0..=1e6).contains(ratio));
    ratio.map(Slowness::Ratio).ok_or_else(|| "expected a ratio from 1x to 1000000x".to_owned())
}

/// `input` with one record repeated in place of each long list, where it is still slow that way.
/// `None` if there is no such list. It makes at most `most_runs` runs.
pub(super) fn folded(input: &Case, judge: &Judge, cancel: &Cancel, most_runs: usize) -> Result<Option<Case>, Failure> {
    let is_slow = |case: &Case, purpose| -> Result<bool, Failure> {
        let may_run = judge.tally().total() < most_runs;
        Ok(may_run && judge.test(case, &Trial::new(purpose, 0, cancel))?.outcome == Outcome::Fails)
    };
    let (mut best, mut tried) = (input.clone(), HashSet::new());
    for round in 0..MOST_LISTS {
        let Some(records) = Records::all_in(&best).into_iter().find(|it| !tried.contains(&it.name)) else { break };
        // The judge learns the failure from the input.
        if round == 0 && !is_slow(input, Purpose::Input)? {
            break;
        }
        for candidate in PERCENTILES.map(|percentile| records.folded(&best, percentile)) {
            if is_slow(&candidate, Purpose::Candidate)? {
                best = candidate;
                break;
            }
        }
        tried.insert(records.name);
    }
    Ok((best != *input).then_some(best))
}

/// What the reader of a result must know about repeated records, if it has any.
pub(super) fn remark_on_repeats(text: &str) -> Option<String> {
    let remark = || {
        format!(
            "In the file, the content of each {WRAPPER} element stands as many times as it says, without that element."
        )
    };
    text.contains(&format!("<{WRAPPER} ")).then(remark)
}
