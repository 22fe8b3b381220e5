//! What a session asks of a test, and what a test answers.

use std::{fmt, io};

use super::Verdict;
use crate::{Cancel, Case, Outcome};

/// Decides whether a case still shows the failure.
///
/// Any `Fn(&Case) -> bool` is an oracle. With several jobs, `test` is called from several threads.
///
/// ```
/// use xmlmin::{Case, File, Oracle, Outcome, Reducer, Trial, Verdict};
///
/// struct FindsNeedle;
///
/// impl Oracle for FindsNeedle {
///     fn test(&self, case: &Case, _: &Trial<'_>) -> std::io::Result<Verdict> {
///         let found = String::from_utf8_lossy(case.main().bytes()).contains("<needle");
///         Ok(Verdict::new(if found { Outcome::Fails } else { Outcome::Passes }))
///     }
/// }
///
/// let case = Case::new(File::new("doc.xml", "<r><a/><needle/></r>"));
/// assert_eq!(Reducer::new(case).run(&FindsNeedle)?.case.main().bytes(), b"<needle/>");
/// # Ok::<(), xmlmin::Error>(())
/// ```
pub trait Oracle: Sync {
    /// Runs the test once.
    ///
    /// # Errors
    /// An error means that no verdict can be had, and ends the reduction. Once the trial is
    /// cancelled, the answer is ignored.
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict>;
}

impl<F: Fn(&Case) -> bool + Sync> Oracle for F {
    fn test(&self, case: &Case, _: &Trial<'_>) -> io::Result<Verdict> {
        Ok(Verdict::new(if self(case) { Outcome::Fails } else { Outcome::Passes }))
    }
}

/// The circumstances of one run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// Why the run is made.
    pub purpose: Purpose,
    /// Below the number of jobs, and never the same for two runs under way at once.
    pub worker: usize,
    /// A slow oracle should watch this and return early.
    pub cancel: &'a Cancel,
    /// How many more times the oracle may run the test for this verdict, within the limit on runs.
    pub(crate) spare_runs: usize,
    pub(crate) demand: Demand<'a>,
}

/// What the asker needs of a run. A program sees this, and not why it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Demand<'a> {
    /// The run must start a fresh process.
    pub is_cold: bool,
    pub variant: &'a Variant,
    pub inspection: Option<Inspection>,
    /// Any difference between two outputs will do. If there is one, that holds for all later runs too.
    pub takes_any_difference: bool,
}

impl Demand<'_> {
    /// That of the search's own runs.
    pub const PLAIN: Self =
        Self { is_cold: false, variant: Variant::PLAIN, inspection: None, takes_any_difference: false };
}

/// What is wanted of a run besides its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inspection {
    Trace,
    /// What the program under test and the reference compute.
    Values,
    Snapshot,
}

/// How a run differs from those of the search. Only the steps that prepare the printed command ask for one that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    pub left_out: Vec<Setting>,
    pub place: Place,
}

impl Variant {
    pub const PLAIN: &Self = &Self { left_out: Vec::new(), place: Place::Input };
}

/// Saved state holds these words, so they must not change.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.place {
            Place::Input => "input",
            Place::Output => "output",
            Place::Line(LineForm::Plain) => "plain line",
            Place::Line(LineForm::Copied) => "copied line",
            Place::Line(LineForm::Linked) => "linked line",
        })?;
        self.left_out.iter().try_for_each(|setting| match setting {
            Setting::Parameter(number) => write!(f, ", no parameter {number}"),
            Setting::Action(number) => write!(f, ", no action {number}"),
        })
    }
}

/// A setting of the test that a result may not need, by its place among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// A parameter of the stylesheet.
    Parameter(usize),
    /// Something that is done to the page.
    Action(usize),
}

/// Where a run finds the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// Where the input lies, among its neighbours.
    Input,
    /// In the output folder.
    Output,
    /// In the output, and the run is of the line that would be printed for it.
    Line(LineForm),
}

/// The ways to write a line that runs a command on a result, from the shortest to the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineForm {
    /// The command itself, with the paths of the result in it.
    Plain,
    /// The command in a temporary folder, with the result in the input's place and the files that the test mentions.
    Copied,
    /// The same, with links to all other files around them.
    Linked,
}

/// An oracle's error after a run that was made: the user must say more about the failure to keep.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Undecided(pub String);

impl Undecided {
    pub fn is_cause_of(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|inner| inner.is::<Self>())
    }
}

impl From<Undecided> for io::Error {
    fn from(undecided: Undecided) -> Self {
        Self::other(undecided)
    }
}

/// Why a run is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// The unchanged input. These runs come one at a time, before any candidate.
    Input,
    /// The smallest document of the format, which should not fail.
    Empty,
    /// A step of the search.
    Candidate,
    /// A result. An oracle that takes short cuts, such as a warm process, should take none here,
    /// and none afterwards if the failure does not show.
    Confirm,
    /// A case that is hoped not to fail, such as the input without the part at fault. It may be as large as the input.
    Cure,
    /// The best case, of which a built-in browser takes a snapshot. No other oracle is asked for one.
    Snapshot,
    /// A copy of the best case that prints what runs. Only a built-in oracle is asked for one.
    Trace,
}
