//! Cuts the like parts of like shadow roots together. A snapshot gives each web component its own copy of its styles.

use rustc_hash::FxHashMap;

use crate::document::Source;
use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Kind, NodeId};

const RISK: f32 = 0.25;

pub(super) struct ShadowCopies;

impl Pass for ShadowCopies {
    fn spec(&self) -> Spec {
        let step = "removing elements and statements";
        Spec { name: "shadow-copies", step, skip: Some(Skip::Prune), stage: Stage::CHAINS, effect: Effect::Removes }
    }

    /// The outermost parts that are still untried come first.
    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let mut moves: Vec<Move> = Vec::new();
        for copies in like_parts(cx) {
            let (first, tree) = (copies[0], &cx.document.source(copies[0].file).tree);
            let ops: Vec<Op> = copies.into_iter().map(Op::Remove).collect();
            let next = Move::edit(cx, "remove each copy of", first, ops, RISK);
            let waits =
                moves.last().is_some_and(|outer| outer.id.file == first.file && tree.holds(outer.id.node, first.node));
            if !waits && cx.knowledge.is_open(next.key) {
                moves.push(next);
            }
        }
        moves
    }
}

/// The parts that stand in several like shadow roots, of which one is known to be needed. They are in document order.
fn like_parts(cx: &Context<'_>) -> Vec<Vec<Id>> {
    let (mut groups, mut numbers) = (Vec::<Vec<Id>>::new(), FxHashMap::default());
    for (file, source) in cx.document.sources().filter(|(_, source)| source.text.contains("shadowrootmode")) {
        let is_part =
            |&node: &NodeId| matches!(source.tree[node].kind, Kind::Element | Kind::Attribute | Kind::Statement);
        for node in source.tree.ids().filter(is_part).filter(|&node| source.can_remove(node)) {
            let Some(host) = host_of(source, node) else { continue };
            let text = source.slice(source.tree[node].span).trim_ascii();
            let number = *numbers.entry((source.name(host), text)).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(Id { file, node });
        }
    }
    let is_in_needed_host = |&id: &Id| {
        let source = cx.document.source(id.file);
        let outermost = std::iter::successors(host_of(source, id.node), |&host| host_of(source, host)).last();
        outermost.is_some_and(|host| cx.outline.is_needed(id.at(host)))
    };
    groups.retain(|copies| copies.len() > 1 && copies.iter().any(is_in_needed_host));
    groups
}

/// The element in whose shadow root the node stands.
fn host_of(source: &Source, node: NodeId) -> Option<NodeId> {
    let tree = &source.tree;
    let is_root =
        |&outer: &NodeId| tree[outer].kind == Kind::Element && source.attribute(outer, "shadowrootmode").is_some();
    // The attributes of the root itself are not in it.
    let holder = if tree[node].kind == Kind::Attribute { tree[node].parent } else { node };
    tree.ancestors(holder).find(is_root).map(|root| tree[root].parent)
}
