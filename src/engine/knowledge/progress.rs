//! How well each stage has done lately.

use super::Knowledge;
use crate::Outcome;
use crate::engine::Stage;
use crate::engine::tuning::{
    HOPE_LEFT_BY_A_REJECTION, REJECTIONS_BY_CHANCE, RUNS_IN_ADVANCE, SUSPECT_GROUPS_IN_A_STALL,
};
use crate::syntax::Kind;

/// What a stage has spent and saved on one kind of node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Yield {
    pub runs: usize,
    pub bytes: usize,
}

impl Yield {
    /// The first runs are free, so that a stage has the chance to show what it saves.
    pub fn runs_to_earn(self) -> f32 {
        self.runs.saturating_sub(RUNS_IN_ADVANCE) as f32
    }
}

impl Knowledge {
    /// Whether so many groups were rejected at once that removing statements will not get far.
    pub fn pruning_has_stalled(&self) -> bool {
        self.most_suspects >= SUSPECT_GROUPS_IN_A_STALL || self.libraries_are_released
    }

    /// Whether the test is known to tell a case that passes from one that fails otherwise.
    pub fn has_seen_other_failure(&self) -> bool {
        self.has_seen_other_failure
    }

    pub(in crate::engine) fn count_run(&mut self, stage: Stage, file: u32, outcome: Outcome) {
        let streak = self.streaks.entry((stage, file)).or_default();
        *streak = if outcome == Outcome::Fails { 0 } else { *streak + 1 };
        self.has_seen_other_failure |= outcome == Outcome::FailsOtherwise;
        if stage == Stage::STRUCTURE {
            self.most_suspects = self.most_suspects.max(self.suspects.len());
        }
    }

    /// Lets pruning start afresh in a file, whatever was rejected there lately.
    pub(in crate::engine) fn renew_hope_of_pruning(&mut self, file: u32) {
        self.streaks.entry((Stage::STRUCTURE, file)).and_modify(|streak| *streak = 0);
    }

    pub(in crate::engine) fn count_yield(&mut self, stage: Stage, kind: Kind, bytes: usize) {
        let so_far = self.yields.entry((stage, kind)).or_default();
        *so_far = Yield { runs: so_far.runs + 1, bytes: so_far.bytes + bytes };
    }

    pub fn yield_of(&self, stage: Stage, kind: Kind) -> Yield {
        self.yields.get(&(stage, kind)).copied().unwrap_or_default()
    }

    pub fn rejections_in_a_row(&self, stage: Stage) -> u32 {
        self.streaks.range((stage, 0)..=(stage, u32::MAX)).map(|(_, streak)| streak).sum()
    }

    /// The share of a stage's expected gain in a file that is still believed, after the latest rejections there.
    pub(in crate::engine) fn hope(&self, stage: Stage, file: u32) -> f32 {
        let streak = self.streaks.get(&(stage, file)).copied().unwrap_or(0);
        HOPE_LEFT_BY_A_REJECTION.powf(streak.saturating_sub(REJECTIONS_BY_CHANCE) as f32)
    }

    /// Whether a later stage has had a run.
    pub fn has_begun_after(&self, stage: Stage) -> bool {
        self.streaks.last_key_value().is_some_and(|(&(latest, _), _)| latest > stage)
    }
}
