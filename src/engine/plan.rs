//! The passes that a search uses. This is the one place where `--skip` is read.

use super::{Pass, Phase, Skip, Strategy};
use crate::syntax::Kind;

pub(crate) struct Plan {
    /// In the order of their stages.
    pub passes: Vec<&'static dyn Pass>,
    /// Whether to spend more runs for the last bytes.
    pub is_thorough: bool,
    skip: Vec<Skip>,
}

impl Plan {
    pub fn new(all: impl IntoIterator<Item = &'static dyn Pass>, strategy: &Strategy) -> Self {
        let is_wanted = |pass: &&dyn Pass| {
            let spec = pass.spec();
            !strategy.left_out.iter().any(|name| name == spec.name)
                && spec.skip.is_none_or(|skip| !strategy.skip.contains(&skip))
                && (strategy.thorough || spec.stage.phase != Phase::Thorough)
        };
        let mut passes: Vec<_> = all.into_iter().filter(is_wanted).collect();
        passes.sort_by_key(|pass| pass.spec().stage);
        Self { passes, is_thorough: strategy.thorough, skip: strategy.skip.clone() }
    }

    pub fn includes(&self, group: Skip) -> bool {
        !self.skip.contains(&group)
    }

    /// Whether a pass may choose a node of this kind to remove.
    pub fn may_remove(&self, kind: Kind) -> bool {
        self.includes(if kind.is_attribute() { Skip::Attributes } else { Skip::Prune })
    }
}
