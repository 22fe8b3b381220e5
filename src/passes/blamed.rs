//! Tests removing the node that the error message pointed to. Until now it was assumed to be needed.

use crate::edit::Id;
use crate::engine::{Context, Effect, Mark, Move, Pass, Skip, Spec, Stage};

const RISK: f32 = 0.85;

pub(super) struct Blamed;

impl Pass for Blamed {
    fn spec(&self) -> Spec {
        let step = "removing elements and statements";
        Spec { name: "blamed", step, skip: Some(Skip::Prune), stage: Stage::BLAMED, effect: Effect::Removes }
    }

    /// If something in the node has proved needed, so is the node, and no run is called for.
    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let holds_needed = |id: Id| cx.document.children(id).any(|child| cx.outline.mark(child) == Mark::Needed);
        let unproven = cx.outline.pinned.filter(|&id| cx.document.can_remove(id) && !holds_needed(id));
        unproven.map(|id| Move::removal(cx, id, RISK).in_class("retest").solo()).into_iter().collect()
    }
}
