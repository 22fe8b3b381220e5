//! The one record of a run. The cache and the saved state both hold it as it is.

use serde::{Deserialize, Serialize};

use super::Demand;
use crate::Outcome;
use crate::languages::values::Disagreement;
use crate::messages::{self, Message};

/// In bytes. The start of a rejection says what is missing, and a search may make many thousands.
const LONGEST_COMPLAINT: usize = 2000;

/// An oracle's answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// How the run ended.
    pub outcome: Outcome,
    /// What the run printed, for people to read.
    pub output: String,
    pub(crate) shown: Shown,
    pub(crate) cost: Cost,
}

/// All else that a run has shown. Nothing in it depends on why the run was made, so it answers any later question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shown {
    /// The run was made in a process that had served before.
    pub is_warm: bool,
    /// The run lacks the failure, but it has a new error, or did not get as far as the input's run.
    pub is_unhealthy: bool,
    /// A reference or a checker has rejected the case, so the run says nothing of the program under test.
    pub is_vetoed: bool,
    /// The failure is gone, but only because an edit has hidden it.
    pub is_unmended: bool,
    /// The first few errors that the run printed and the input did not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_errors: Vec<String>,
    /// It has such errors, and no condition of the user's lets them in.
    pub is_blemished: bool,
    /// There is a reference, whose values can be held against those of the program under test.
    pub offers_values: bool,
    /// Its failure is a difference from the output of a reference.
    pub is_a_difference: bool,
    /// The oracle has guessed what the failure is, and more runs on the input may change that.
    pub guessed: bool,
    /// The guess has changed with this run, so earlier verdicts no longer hold.
    pub supersedes: bool,
    /// A trace of this case is likely to be heard.
    pub offers_trace: bool,
    pub insight: Option<Insight>,
}

/// What an [`Inspection`](super::Inspection) has found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Insight {
    /// The marks that the probes have printed.
    Trace(String),
    /// The first probes that printed other values in the reference.
    Disagreements(Vec<Disagreement>),
    /// The page as it was shown, in a few forms.
    Snapshots(Vec<String>),
}

/// What it took to get a verdict this time. It is not saved.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// It was taken from saved state, so nothing ran.
    pub is_replayed: bool,
    /// The trial was cancelled before the test started.
    pub is_unstarted: bool,
    /// How often the test also ran under a debugger.
    pub further_runs: usize,
    /// How often the test was also started and gave no verdict.
    pub lost_runs: usize,
}

impl Verdict {
    /// A verdict with no output.
    pub fn new(outcome: Outcome) -> Self {
        Self { outcome, output: String::new(), shown: Shown::default(), cost: Cost::default() }
    }

    /// Adds what the run printed.
    #[must_use]
    pub fn with_output(self, output: impl Into<String>) -> Self {
        Self { output: output.into(), ..self }
    }

    pub(crate) fn messages(&self) -> Vec<Message> {
        messages::read(&self.output)
    }

    /// Returns true if no new run is needed to meet `demand`.
    pub(crate) fn answers(&self, demand: Demand<'_>) -> bool {
        !(demand.is_cold && self.shown.is_warm) && (demand.inspection.is_none() || self.shown.insight.is_some())
    }

    /// The form in which it is kept. Only a run that shows the failure keeps all its output.
    pub(crate) fn for_keeping(&self) -> Self {
        let length = if self.outcome == Outcome::Fails { self.output.len() } else { LONGEST_COMPLAINT };
        let output = self.output[..self.output.floor_char_boundary(length)].to_owned();
        Self { outcome: self.outcome, output, shown: self.shown.clone(), cost: self.cost }
    }
}
