//! What a session asks of a test, and what a test answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{fmt, io};

use super::strictness::LONGEST_COMPLAINT;
use crate::languages::trace::Trace;
use crate::{Case, Outcome};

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
    pub(crate) variant: &'a Variant,
    /// If the case passes, the user will be told so.
    pub(crate) names_cause: bool,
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

/// What a run for [`Purpose::Trace`] or [`Purpose::Snapshot`] has found.
#[derive(Clone, Debug)]
pub(crate) enum Insight {
    Trace(Trace),
    /// The page as it was shown, in a few forms.
    Snapshots(Vec<String>),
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

/// An oracle's answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// How the run ended.
    pub outcome: Outcome,
    /// What the run printed, for people to read.
    pub output: String,
    /// Taken from saved state: nothing ran, so it is not counted as a run.
    pub(crate) replayed: bool,
    /// On the input only: the oracle guessed what the failure is, and more runs may change that.
    pub(crate) guessed: bool,
    /// The guess has changed with this run, so earlier verdicts no longer hold.
    pub(crate) supersedes: bool,
    /// How often the test ran under a debugger for this verdict, besides its own run.
    pub(crate) further_runs: usize,
    /// On the input only: a run for [`Purpose::Trace`] is likely to tell what ran.
    pub(crate) offers_trace: bool,
    pub(crate) insight: Option<Insight>,
    /// How often the test was started for this verdict and lost, as by a scheduler.
    pub(crate) lost_runs: usize,
    /// It comes from a warm run of a command, which is too little to name a cause on.
    pub(crate) is_warm: bool,
    /// The trial was cancelled before the test started.
    pub(crate) is_unstarted: bool,
    /// On a cure only: the run has a new error, or did not get as far as the input's.
    pub(crate) is_unhealthy: bool,
}

impl Verdict {
    /// A verdict with no output.
    pub fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            output: String::new(),
            replayed: false,
            guessed: false,
            supersedes: false,
            further_runs: 0,
            offers_trace: false,
            insight: None,
            lost_runs: 0,
            is_warm: false,
            is_unstarted: false,
            is_unhealthy: false,
        }
    }

    /// The start of what a run printed as it failed otherwise, which may say what the case lacked.
    pub(crate) fn complaint(&self) -> &str {
        let length = if self.outcome == Outcome::FailsOtherwise { LONGEST_COMPLAINT } else { 0 };
        &self.output[..self.output.floor_char_boundary(length)]
    }

    /// Adds what the run printed.
    #[must_use]
    pub fn with_output(self, output: impl Into<String>) -> Self {
        Self { output: output.into(), ..self }
    }
}

/// Stops a reduction from another thread, or from an event handler. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// Set to end one run, while the reduction goes on.
    one_run: Option<Arc<AtomicBool>>,
}

impl Cancel {
    /// A flag that is not yet set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the reduction to end with its best case so far.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::SeqCst);
    }

    /// Whether [`cancel`](Self::cancel) was called. In a [`Trial`], also whether the reduction's time is up
    /// or the answer is no longer needed.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::SeqCst)
            || self.one_run.as_ref().is_some_and(|flag| flag.load(Ordering::SeqCst))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The same flag, which also counts as set from `deadline` on.
    pub(crate) fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self.clone() }
    }

    /// The same flag, which also counts as set once `one_run` is.
    pub(crate) fn or_when(&self, one_run: Arc<AtomicBool>) -> Self {
        Self { one_run: Some(one_run), ..self.clone() }
    }
}

/// Shares a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self { flag, ..Self::default() }
    }
}
