//! All that runs have taught the judge. It is saved whole, so a resumed judge knows what an unbroken one does.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::backtraces::Backtraces;
use super::differences::Choice;
use super::health::{Baseline, Habits};
use super::signature::{Backtrace, Failure, Signature};
use super::timeouts::Pace;
use super::{Exit, Judge, Note};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// The failure that the input showed. With no condition, it is what a case must show.
    pub(super) shown: Option<Signature>,
    /// The general form of the failure that the result has shown, or else the input.
    pub(super) failure: Option<Box<Failure>>,
    pub(super) other_crashes: Vec<Signature>,
    /// Where the input crashes, once a result has crashed elsewhere. From then on each case must have it.
    pub(super) required_backtrace: Option<Backtrace>,
    pub(super) backtraces: Backtraces,
    pub(super) baseline: Option<Baseline>,
    pub(super) habits: Habits,
    /// The program's own words for the failure, if the user has stated it to the program.
    pub(super) condition: Option<String>,
    pub(super) choice: Box<Choice>,
    /// The patterns of `--no-match` that the reference prints for the input, and so must go on printing.
    pub(super) printed_by_reference: Vec<String>,
    /// How long the reference took when it last accepted a case.
    pub(super) reference_time: Option<Duration>,
    /// How long the checker took on the input.
    pub(super) checker_time: Duration,
    pub(super) pace: Pace,
    pub(super) last_exit: Option<Exit>,
    /// The latest run on the input printed or wrote more than is kept of a run.
    pub(super) has_lost_output: bool,
    /// The names of the files that a run on the result wrote.
    pub(super) written: Vec<String>,
    /// The origins that the result asked for and did not reach.
    pub(super) refused_origins: Vec<String>,
    /// How many rejected candidates failed much as the input does.
    pub(super) near_misses: usize,
    /// How the latest of those failed.
    pub(super) near_miss: Option<String>,
    /// What the user has been warned of.
    warnings: Vec<String>,
}

impl Judge {
    /// Warns the user, now and whenever the reduction is resumed.
    pub(super) fn warn(&self, memory: &mut Memory, text: String) {
        if !memory.warnings.contains(&text) {
            memory.warnings.push(text.clone());
            self.note(Note::Warning(text));
        }
    }

    pub(super) fn memory(&self) -> Memory {
        self.state().memory.clone()
    }

    /// Takes over from an earlier reduction.
    pub(super) fn recall(&self, memory: Memory) {
        let (is_known, warnings) = (memory.shown.is_some(), memory.warnings.clone());
        self.state().memory = memory;
        if is_known && let Some(kept) = self.kept() {
            self.note(Note::Keeping(kept));
        }
        warnings.into_iter().for_each(|text| self.note(Note::Warning(text)));
    }
}
