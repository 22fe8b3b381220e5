//! What a reduction reports, while it runs and when it ends.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::inquiry::Answers;
use crate::{Case, Outcome, Purpose, Verdict};

/// Progress. Events arrive on the thread that called [`Reducer::run`](crate::Reducer::run).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The input fails and an empty document does not: the search begins.
    Reproduced,
    /// A run has ended.
    Tested(Test<'a>),
    /// There is a new best case. It is smaller than the last, unless that one stopped failing or
    /// this one is the final layout.
    Improved(&'a Case),
    /// Something that the user should know, in one sentence.
    Notice(&'a str),
}

/// One finished run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Test<'a> {
    /// Why it was made.
    pub purpose: Purpose,
    /// The step of the search, in plain words such as "removing attributes".
    pub step: &'static str,
    /// The edit that was tried, in a few words. It may quote the document.
    pub edit: &'a str,
    /// What was tested.
    pub case: &'a Case,
    /// The oracle's answer.
    pub verdict: &'a Verdict,
    /// How long the run took.
    pub duration: Duration,
    /// All runs so far, this one included.
    pub tally: Tally,
}

/// Runs, counted by outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Runs that showed the wanted failure.
    pub fails: usize,
    /// Runs in which nothing went wrong.
    pub passes: usize,
    /// Runs in which something else went wrong.
    pub fails_otherwise: usize,
    /// Runs that took too long.
    pub timed_out: usize,
    /// Runs that were cancelled before they had an outcome.
    pub cancelled: usize,
}

impl Tally {
    /// How often the oracle ran.
    pub fn total(&self) -> usize {
        self.fails + self.passes + self.fails_otherwise + self.timed_out + self.cancelled
    }

    pub(crate) fn count(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Fails => &mut self.fails,
            Outcome::Passes => &mut self.passes,
            Outcome::FailsOtherwise => &mut self.fails_otherwise,
            Outcome::TimedOut => &mut self.timed_out,
        } += 1;
    }
}

/// Why the search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The algorithm has nothing left to try.
    Finished,
    /// The limit on runs was reached; the result may not be minimal.
    TestLimit,
    /// The limit on time was reached; the result may not be minimal.
    TimeLimit,
    /// The search was cancelled; the result may not be minimal.
    Cancelled,
    /// The test kept changing its answer; the result may not be minimal, and may not fail.
    Unreliable,
}

/// The result of a reduction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduction {
    /// The smallest case that showed the failure.
    pub case: Case,
    /// What the test printed on that case.
    pub output: String,
    /// Why the search stopped.
    pub ending: Ending,
    /// The runs that were made.
    pub tally: Tally,
    /// For a flaky test, the share of runs in which the result showed the failure.
    pub failure_rate: Option<f64>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line asks for these"))]
    pub(crate) answers: Answers,
    pub(super) survivors: Vec<(PathBuf, Vec<Range<usize>>)>,
}

impl Reduction {
    /// Makes the best case of an earlier search the result. Where its bytes came from is not known.
    #[cfg(feature = "cli")]
    pub(crate) fn replace_case(&mut self, case: Case, output: String) {
        (self.case, self.output, self.survivors) = (case, output, Vec::new());
        self.answers.good = None;
    }

    /// The byte ranges of the input file at `path` that survive in the result, in order.
    pub fn surviving(&self, path: impl AsRef<Path>) -> &[Range<usize>] {
        let found = self.survivors.iter().find(|(file, _)| file == path.as_ref());
        found.map_or(&[], |(_, ranges)| ranges)
    }
}
