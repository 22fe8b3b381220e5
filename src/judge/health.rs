//! Tells a run that passes because all is well from one that never got as far as the bug.

use serde::{Deserialize, Serialize};

use super::signature::{Evidence, KnownErrors, Signature};
use super::{Exit, Observation, Profile, signal};
use crate::messages::{Message, Severity};

/// In bytes. The failure's own message may be this much of what the input printed.
const LONGEST_MESSAGE: usize = 1000;
/// Nobody reads a longer list.
const MOST_NEW_ERRORS: usize = 5;
/// Fewer runs than this show no habit.
const FEWEST_RUNS: usize = 3;

/// How a run on the input went, apart from the failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// The bytes on standard output.
    printed: usize,
    #[serde(flatten)]
    errors: KnownErrors,
    /// Its lines that are neither errors nor warnings.
    #[serde(default)]
    remarks: KnownErrors,
    /// Another run on the input had other errors, so a new one says nothing of a case.
    #[serde(default)]
    pub has_unsteady_errors: bool,
}

impl Baseline {
    pub fn of(evidence: &Evidence<'_>, profile: &Profile) -> Self {
        Self {
            printed: evidence.seen.stdout.len(),
            errors: KnownErrors::of(&errors(evidence, profile), evidence),
            remarks: KnownErrors::of(&Vec::from_iter(remarks(evidence)), evidence),
            has_unsteady_errors: false,
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The first few errors of a run that the input did not print. `failure` is the input's.
    pub fn new_errors(&self, evidence: &Evidence<'_>, profile: &Profile, failure: Option<&Signature>) -> Vec<String> {
        let is_the_failure = |message: &Message| failure.is_some_and(|it| it.is_wanted(message, evidence));
        let is_new = |message: &&Message| !self.errors.has(message) && !is_the_failure(message);
        let new = errors(evidence, profile).into_iter().filter(is_new).take(MOST_NEW_ERRORS);
        new.map(|message| message.text().to_owned()).collect()
    }

    /// Returns true if a run ends with an exit code only for warnings, or for other errors that the input had too.
    pub fn explains_exit(&self, evidence: &Evidence<'_>, profile: &Profile, failure: &Signature) -> bool {
        let seen = evidence.seen;
        let is_plain_exit = matches!(seen.exit, Exit::Code(_)) && signal::of_exit(seen.exit).is_none();
        if !is_plain_exit || seen.veto.is_some() || seen.failure.is_some() {
            return false;
        }
        let errors = errors(evidence, profile);
        let is_old = |error: &&Message| {
            error.severity == Severity::Error && self.errors.has(error) && !failure.is_like_wanted(error)
        };
        let has_warning = evidence.on_stderr().iter().any(|message| message.severity == Severity::Warning);
        let has_reason = errors.iter().any(|error| !error.is_only_a_verdict()) || (has_warning && errors.is_empty());
        let is_old_remark = |remark: &Message| self.remarks.has(remark) && !failure.is_like_wanted(remark);
        has_reason && errors.iter().all(is_old) && remarks(evidence).all(is_old_remark)
    }

    /// Whether a run has printed less than half as much as the input.
    pub fn is_far_longer_than(&self, seen: &Observation) -> bool {
        2 * seen.stdout.len() + LONGEST_MESSAGE < self.printed
    }
}

fn errors<'a>(evidence: &'a Evidence<'_>, profile: &Profile) -> Vec<&'a Message> {
    if profile.browser_name.is_some() {
        return evidence.on_stdout().iter().filter(|message| message.is_uncaught_in_page()).collect();
    }
    if evidence.seen.failure.is_some() {
        // The program's own reading of what went wrong comes first.
        return evidence.messages.iter().chain(complaints(evidence)).collect();
    } else if evidence.first_error().is_some() {
        return complaints(evidence).collect();
    }
    // Some validators print their errors on standard output.
    evidence.messages.iter().filter(|message| message.is_error() && !message.is_plain_no()).collect()
}

fn remarks<'a>(evidence: &'a Evidence<'_>) -> impl Iterator<Item = &'a Message> {
    evidence.messages.iter().filter(|message| message.severity == Severity::Remark)
}

/// The errors that a run printed, less those that are only a script's way of saying "no".
fn complaints<'a>(evidence: &'a Evidence<'_>) -> impl Iterator<Item = &'a Message> {
    evidence.on_stderr().iter().filter(|message| message.is_error() && !message.is_plain_no())
}

/// What the runs that did not show the failure had in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Habits {
    rejected: usize,
    /// Those that crashed or printed an error.
    broken: usize,
    clean: usize,
    /// The clean ones that printed something on standard output.
    talkative: usize,
}

impl Habits {
    pub fn add(&mut self, evidence: &Evidence<'_>) {
        let seen = evidence.seen;
        self.rejected += 1;
        self.broken += usize::from(evidence.is_crash() || complaints(evidence).next().is_some());
        self.clean += usize::from(seen.is_clean());
        self.talkative += usize::from(seen.is_clean() && !seen.stdout.is_empty());
    }

    /// Whether a run is silent, though most that pass print something.
    pub fn is_oddly_silent(&self, seen: &Observation) -> bool {
        seen.is_clean() && seen.stdout.is_empty() && self.clean >= FEWEST_RUNS && 3 * self.talkative >= 2 * self.clean
    }

    /// Whether every rejected run crashed or printed an error. A script would have said a quiet "no" at least once.
    pub fn are_all_broken(&self) -> bool {
        self.rejected > 1 && self.broken == self.rejected
    }
}
