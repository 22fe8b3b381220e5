//! Puts the node that the error message pointed to in the place of all that lies around it.
//!
//! Where a vocabulary has rules, each ancestor requires children of its own, and pruning finds those
//! only one by one. Most of the ancestors can go at once, and take their rules with them.

use super::hoist;
use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage, Strictness};
use crate::syntax::{NodeId, Shape};

const RISK: f32 = 0.5;
/// The node is tried with its parent first, then with one more ancestor, and so on up to this many.
const MOST_ANCESTORS_KEPT: usize = 2;

pub(super) struct LiftBlamed;

impl Pass for LiftBlamed {
    fn spec(&self) -> Spec {
        let step = "unwrapping";
        Spec { name: "lift-blamed", step, skip: Some(Skip::Hoist), stage: Stage::NEW_ROOTS, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        // Without rules, unwrapping does as well. With a vague complaint, the new place could pass for the fault.
        let Some(blamed) = cx.outline.pinned.filter(|_| cx.knowledge.strictness() == Strictness::Strict) else {
            return Vec::new();
        };
        let tree = &cx.document.source(blamed.file).tree;
        let can_move = |&node: &NodeId| tree[node].shape == Shape::Element && tree[node].parent != 0;
        let ancestors: Vec<NodeId> = tree.ancestors(blamed.node).filter(can_move).collect();
        // With only one ancestor to lose, pruning and unwrapping do as well.
        let [inner @ .., _, outermost] = &ancestors[..] else { return Vec::new() };
        let outermost = Id { file: blamed.file, node: *outermost };
        let lift = |&kept: &NodeId| hoist::alone(cx, outermost, Op::Hoist(outermost, kept), RISK);
        inner.iter().take(MOST_ANCESTORS_KEPT).filter_map(lift).collect()
    }
}
