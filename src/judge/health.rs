//! Tells a run that passes because all is well from one that never got as far as the bug.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::signature::Evidence;
use super::{Observation, Profile};
use crate::messages::Message;

/// In bytes. The failure's own message may be this much of what the input printed.
const LONGEST_MESSAGE: usize = 1000;
const MOST_ERRORS: usize = 1000;
/// Fewer runs than this show no habit.
const FEWEST_RUNS: usize = 3;

/// How a run on the input went, apart from the failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// The bytes on standard output.
    printed: usize,
    /// The digest of each error that it printed.
    errors: BTreeSet<u64>,
}

impl Baseline {
    pub fn of(evidence: &Evidence<'_>, profile: &Profile) -> Self {
        Self {
            printed: evidence.seen.stdout.len(),
            errors: errors(evidence, profile).into_iter().take(MOST_ERRORS).collect(),
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether a run has an error that the input did not have.
    pub fn lacks_error_of(&self, evidence: &Evidence<'_>, profile: &Profile) -> bool {
        self.errors.len() < MOST_ERRORS && errors(evidence, profile).iter().any(|error| !self.errors.contains(error))
    }

    /// Whether a run has printed less than half as much as the input.
    pub fn is_far_longer_than(&self, seen: &Observation) -> bool {
        2 * seen.stdout.len() + LONGEST_MESSAGE < self.printed
    }
}

/// The digest of each error message, without its numbers, which change with any edit.
fn errors(evidence: &Evidence<'_>, profile: &Profile) -> Vec<u64> {
    let messages: Vec<&Message> = match profile.browser_name {
        Some(_) => evidence.on_stdout().iter().filter(|message| message.is_uncaught_in_page()).collect(),
        None => complaints(evidence).collect(),
    };
    messages.iter().map(|message| xxh3_64(message.without_numbers().as_bytes())).collect()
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
