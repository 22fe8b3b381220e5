//! Edits that are nearly always accepted get no run of their own. The search builds on them, and
//! the next candidate that reproduces the failure proves them too.

use std::sync::Arc;

use super::search::Search;
use super::tuning::LEAST_CHANCE_TO_STAY_UNVERIFIED;
use crate::Outcome;

/// The search as it was before the first unverified edit.
#[derive(Clone)]
struct Checkpoint<'a> {
    search: Arc<Search<'a>>,
    /// How many edits have been made since.
    edits: usize,
    /// The chance that the failure survives them all.
    chance: f32,
}

#[derive(Clone, Default)]
pub(super) struct UnverifiedEdits<'a> {
    checkpoint: Option<Checkpoint<'a>>,
    /// One of this many next edits has lost the failure, so each gets its run.
    suspects: usize,
}

impl<'a> UnverifiedEdits<'a> {
    /// How many edits are unverified, and the chance that the failure survives them.
    pub fn pending(&self) -> Option<(usize, f32)> {
        self.checkpoint.as_ref().map(|checkpoint| (checkpoint.edits, checkpoint.chance))
    }

    /// Whether a run on the unverified edits alone would tell as much as a run can.
    pub fn need_a_run(&self) -> bool {
        self.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.chance < LEAST_CHANCE_TO_STAY_UNVERIFIED)
    }

    /// No edit goes without a run while the one that lost the failure is being looked for.
    pub fn may_take_more(&self) -> bool {
        self.suspects == 0
    }

    /// With one more edit, which `search` is about to make.
    pub fn with_edit(&self, search: &Search<'a>, chance: f32) -> Self {
        let checkpoint = match self.checkpoint.clone() {
            Some(earlier) => Checkpoint { edits: earlier.edits + 1, chance: earlier.chance * chance, ..earlier },
            None => Checkpoint { search: Arc::new(search.clone()), edits: 1, chance },
        };
        Self { checkpoint: Some(checkpoint), suspects: 0 }
    }

    /// Takes in a run on an edit that would have gone unverified but for an earlier loss.
    pub fn observe_suspect(&mut self, outcome: Outcome) {
        self.suspects = if outcome == Outcome::Fails { self.suspects.saturating_sub(1) } else { 0 };
    }

    /// Takes in a run on a further edit, which had this chance by itself.
    pub fn observe(&mut self, chance: f32, outcome: Outcome) {
        match &mut self.checkpoint {
            // By Bayes' rule, the rejection makes it likelier that an earlier edit lost the failure.
            Some(earlier) if outcome != Outcome::Fails => {
                earlier.chance *= (1.0 - chance) / (1.0 - earlier.chance * chance);
            }
            _ => self.checkpoint = None,
        }
    }

    /// Takes in a run on the unverified edits alone. If they lost the failure, gives the search to go back to.
    pub fn verify(&mut self, outcome: Outcome) -> Option<Search<'a>> {
        let Checkpoint { search, edits, .. } = self.checkpoint.take().filter(|_| outcome != Outcome::Fails)?;
        let mut search = Arc::unwrap_or_clone(search);
        search.unverified = Self { checkpoint: None, suspects: edits };
        Some(search)
    }
}
