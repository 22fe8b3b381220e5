//! The last bytes, for those who have runs to spare.

use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Spec, Stage};
use crate::syntax::Kind;

/// Pairs are tried among this many nodes, which makes 780 of them.
const MOST_PAIRED: usize = 40;
const RISK_OF_A_PAIR: f32 = 0.9;
const RISK_OF_A_NODE: f32 = 0.85;
const STEP: &str = "checking what is left";

/// Removes two nodes that may be needed only for each other.
pub(super) struct Pairs;

impl Pass for Pairs {
    fn spec(&self) -> Spec {
        Spec { name: "pairs", step: STEP, skip: None, stage: Stage::PAIRS, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let document = cx.document;
        let is_paired = |&id: &Id| cx.outline.may_remove(id) && !matches!(document[id].kind, Kind::Space | Kind::Value);
        let nodes: Vec<Id> = document.ids().filter(is_paired).take(MOST_PAIRED).collect();
        let mut moves = Vec::new();
        for (at, &one) in nodes.iter().enumerate() {
            let is_outside = |other: &&Id| one.file != other.file || other.node >= document[one].after;
            for &other in nodes[at + 1..].iter().filter(is_outside) {
                let pair = Move::edit(cx, "pair", one, [Op::Remove(one), Op::Remove(other)], RISK_OF_A_PAIR);
                moves.push(pair.described("remove a pair with").variant(document.key(other)).solo());
            }
        }
        moves
    }
}

/// Tries every single removal from this very version, so that the search ends 1-tree-minimal under any test.
pub(super) struct EachNode;

impl Pass for EachNode {
    fn spec(&self) -> Spec {
        Spec { name: "each-node", step: STEP, skip: None, stage: Stage::EACH_NODE, effect: Effect::RemovesBlindly }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let removal = |id| Move::removal(cx, id, RISK_OF_A_NODE).keyed(("alone", id, cx.knowledge.version));
        let removable = cx.document.ids().filter(|&id| cx.outline.may_remove(id));
        removable.map(|id| removal(id).in_class("each node").solo()).collect()
    }
}
