//! What a job did. It is gathered as the job goes, so that an error can come with it too.

use std::path::PathBuf;
use std::time::Duration;

use crate::job::Status;
use crate::job::writing::credentials::Credentials;
use crate::job::writing::json;
use crate::job::writing::output::Destination;
use crate::judge::Failure;
use crate::{Case, Cause, Ending, Origin, Reduction, Tally};

/// What a job did.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub status: Status,
    /// The case that it read. For an archive, these are the parts.
    pub input: Option<Case>,
    /// The result. For an archive, these are the parts.
    pub result: Option<Case>,
    /// Why the search stopped.
    pub ending: Option<Ending>,
    /// The runs that were made.
    pub tally: Tally,
    /// The verdicts that came from saved state.
    pub replayed: usize,
    /// The time that it took.
    pub elapsed: Duration,
    /// The failure that is kept, in words.
    pub signature: Option<String>,
    /// For a flaky test, the share of runs in which the result showed the failure.
    pub failure_rate: Option<f64>,
    /// Shell lines that show the failure of the result.
    pub reproduction: Option<String>,
    /// Where the result is.
    pub output: Option<PathBuf>,
    /// The saved state, if the job can be resumed.
    pub state: Option<PathBuf>,
    /// What was moved out of the way, and the results that the search went back from.
    pub backups: Vec<PathBuf>,
    /// The reports that were written.
    pub reports: Vec<PathBuf>,
    /// The cases that crashed in another way, each with its signature.
    pub other_crashes: Vec<(PathBuf, String)>,
    /// Files that the result links to and that were not reduced.
    pub dependencies: Vec<PathBuf>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The smallest edit after which the result passes, at its place in the input.
    pub trigger: Option<Cause>,
    /// The edit after which the input passes.
    pub cause: Option<Cause>,
    /// Where the parts of the result stood in the input. It is empty for an anonymous result.
    pub origins: Vec<Origin>,
    /// Where a page's exception is thrown in the input, as `FILE:LINE:COLUMN` for each frame, by its source maps.
    pub stack: Vec<String>,
    /// The name of the function of each of those frames, or an empty one.
    pub(crate) functions: Vec<String>,
    /// The origins that the resulting page asked for and did not reach, since it is kept offline.
    pub refused: Vec<String>,
    /// Where the result's good twin is.
    pub good: Option<PathBuf>,
    /// Where the smallest source is on which the unchanged stylesheet fails, if that was looked for.
    pub small_source: Option<PathBuf>,
    /// The input's words that are still in the result. `None` unless the result was made anonymous.
    pub words_left: Option<Vec<String>>,
    /// The failure in the form that `--recheck` reads.
    pub(crate) failure: Option<Failure>,
    /// The part of the failure that says the most, if a report was written. It may be published.
    pub(crate) headline: Option<String>,
    /// The line of the error that ended the job.
    pub(crate) error: Option<String>,
    /// What is masked in the summary and the reports.
    pub(crate) credentials: Credentials,
    /// Present if the result is to be anonymous.
    pub(crate) anonymous: Option<Anonymous>,
    /// The result as the search had it, and how it was written.
    pub(crate) delivered: Option<(Reduction, Destination)>,
}

impl Report {
    /// The line that `--json` prints. With `anonymize`, it has only what may be published.
    pub fn to_json(&self) -> String {
        json::line(self)
    }

    /// The stack for people to read, with a line for each frame.
    pub(crate) fn stack_in_words(&self) -> String {
        let line = |(place, function): (&String, &String)| match function.is_empty() {
            true => place.clone(),
            false => format!("{place} in {function}"),
        };
        self.stack.iter().zip(&self.functions).map(line).collect::<Vec<_>>().join("\n")
    }

    /// A sentence on the requests that were refused, if there were any.
    pub(crate) fn remark_on_refused(&self, quote: &dyn Fn(&str) -> String) -> Option<String> {
        let origins: Vec<String> = self.refused.iter().map(|origin| quote(origin)).collect();
        let remark = || format!("The result was run offline, so its requests to {} were refused.", origins.join(", "));
        (!origins.is_empty()).then(remark)
    }
}

/// The cases would fill many screens.
impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_json().trim_end())
    }
}

/// The forms of a report's texts that may be published. The others go only to the terminal.
#[derive(Default)]
pub(crate) struct Anonymous {
    pub signature: Option<String>,
    pub failure: Option<Failure>,
    pub reproduction: Option<String>,
    /// The lines of the command and of its output that reports quote. xmlmin has not made all their words.
    pub quoted: Vec<String>,
}

/// Why a result may not be minimal.
pub(crate) fn early_stop(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::Finished => None,
        Ending::TestLimit => Some("Stopped by --max-tests"),
        Ending::TimeLimit => Some("Stopped by --max-time"),
        Ending::Cancelled => Some("Interrupted"),
        Ending::Unreliable => Some("Gave up on a test that keeps changing its answer"),
    }
}

pub(crate) fn flakiness(rate: f64) -> String {
    format!("The failure is flaky: the result shows it in about {:.0}% of runs.", rate * 100.0)
}
