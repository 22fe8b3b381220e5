//! Says whether a case still shows the bug of an earlier summary. Only the failure is read from that, and nothing in it is run.

use std::path::Path;

use serde_json::Value;

use crate::job::reading::inputs::read_within_limit;
use crate::job::running::examiner::{Examinee, Examiner};
use crate::job::{Job, JobError, Status, Update};
use crate::judge::{Examination, Failure, Finding};

/// A flaky bug gets so many runs that they would all miss it only with this chance.
const CHANCE_OF_MISSING: f64 = 0.001;
const MOST_RUNS: f64 = 200.0;

/// What a recheck has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recheck {
    /// The case passed in each of so many runs.
    Passes(usize),
    /// It shows the bug, which these words describe.
    ShowsTheBug(String),
    /// It does something else, in words that follow its name.
    FailsOtherwise(String),
}

impl Job {
    /// Runs the test on the file, and holds its failure against that in the JSON `summary` of an earlier job.
    ///
    /// # Errors
    /// If the summary has no failure that this version can read, or the test cannot be run.
    pub fn recheck(mut self, summary: &Path, mut listener: impl FnMut(Update<'_>) + Send) -> Result<Recheck, JobError> {
        let (bug, rate) = read(summary)?;
        if bug.is_yes_of_a_script() && self.test.conditions()?.is_empty() {
            self.test.exit_codes = vec![0];
        }
        // Each run of a warm Python would have the same seeds, and so the same luck.
        self.running.cold |= self.test.browser().is_none();
        let (cancel, beside) = (self.cancel.clone(), self.file.clone());
        let examinee = Examinee::read(self, &mut listener)?;
        let examiner = Examiner::new(&examinee, 1, &beside)?;
        let runs = (CHANCE_OF_MISSING.ln() / (1.0 - rate).ln()).ceil().clamp(1.0, MOST_RUNS) as usize;
        let mut outcome = Recheck::Passes(runs);
        for _ in 0..runs {
            let mut examination = Examination { cancel: &cancel, allowed_runs: usize::MAX, runs: 0 };
            outcome = match examiner.examine(&examinee, &mut examination, &mut listener)? {
                Finding::Passes => continue,
                Finding::Fails(found) => match found.iter().find(|failure| bug.is_same_in_any_build(failure)) {
                    Some(same) => return Ok(Recheck::ShowsTheBug(same.to_string())),
                    None => Recheck::FailsOtherwise(format!("fails in another way: {}", found[0])),
                },
                Finding::FailsOtherwise(failure) => Recheck::FailsOtherwise(format!("fails in another way: {failure}")),
                Finding::Unclear(reason) => Recheck::FailsOtherwise(reason),
                Finding::Cancelled => return Err(JobError::new(Status::Interrupted, "interrupted")),
            };
        }
        Ok(outcome)
    }
}

/// The failure, and the share of runs that show it.
fn read(path: &Path) -> Result<(Failure, f64), JobError> {
    let refusal = |cause: &str| JobError::usage(format!("{} {cause}", path.display()));
    let bytes = read_within_limit(path, 0)?;
    let summary: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|cause| refusal(&format!("is not a JSON summary: {cause}")))?;
    let failure = match summary.get("failure") {
        None if summary.get("bugs").is_some() => {
            return Err(refusal("is about a whole batch: name the summary.json in the folder of one bug"));
        }
        None if summary.get("xmlmin").is_some() => {
            return Err(refusal(
                "is from an xmlmin before 0.3.0, which did not save the failure: reduce the case again with --json",
            ));
        }
        None => return Err(refusal("is not a summary that --json has printed")),
        Some(Value::Null) => return Err(refusal("is of a job that has no failure to check for")),
        Some(failure) if failure["version"] != Failure::VERSION => return Err(refusal("is from a later xmlmin")),
        Some(failure) => serde_json::from_value(failure.clone()),
    };
    let rate = summary["failure_rate"].as_f64().filter(|rate| *rate > 0.0 && *rate <= 1.0).unwrap_or(1.0);
    Ok((failure.map_err(|cause| refusal(&format!("is damaged: {cause}")))?, rate))
}
