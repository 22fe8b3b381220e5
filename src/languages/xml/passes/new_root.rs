//! Tries a large child of the root as the root.
//!
//! Under a DTD, many parts seem needed only because their parent requires them. Any element makes
//! a valid root, though.

use std::cmp::Reverse;

use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage};
use crate::passes::hoist;
use crate::syntax::{Coupling, Flags, Kind, NodeId, Shape};

const RISK: f32 = 0.5;
/// A child with a smaller share of the root's bytes is unlikely to hold all that is needed.
const LEAST_SHARE: f32 = 0.4;

pub(super) struct NewRoot;

impl Pass for NewRoot {
    fn spec(&self) -> Spec {
        Spec {
            name: "new-root",
            step: "unwrapping",
            skip: Some(Skip::Hoist),
            stage: Stage::NEW_ROOTS,
            effect: Effect::Removes,
        }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let mut moves = Vec::new();
        for (file, source) in cx.document.sources().filter(|(_, source)| source.tree.coupling == Coupling::Tight) {
            let tree = &source.tree;
            let may_be_root = |&node: &NodeId| tree[node].shape == Shape::Element && tree[node].is(Flags::XML);
            let has_doctype = tree.children(0).any(|node| source.slice(tree[node].span).starts_with("<!DOCTYPE"));
            let Some(root) = tree.children(0).find(may_be_root).filter(|_| has_doctype) else { continue };
            let is_large = |&child: &NodeId| tree[child].span.len() as f32 > LEAST_SHARE * tree[root].span.len() as f32;
            let has_elements = |&child: &NodeId| tree.content(child).any(|inner| tree[inner].kind == Kind::Element);
            let mut children: Vec<NodeId> =
                tree.content(root).filter(may_be_root).filter(is_large).filter(has_elements).collect();
            children.sort_by_key(|&child| Reverse(tree[child].span.len()));
            let root = Id { file, node: root };
            moves.extend(children.into_iter().filter_map(|child| hoist::alone(cx, root, Op::Hoist(root, child), RISK)));
        }
        moves
    }
}
