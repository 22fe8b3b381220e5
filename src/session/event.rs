//! What a session tells its listener.

use std::time::Duration;

use super::{Purpose, Verdict};
use crate::{Case, Tally};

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
