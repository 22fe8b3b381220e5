//! Cuts the like parts of like shadow roots together. A snapshot gives each web component its own copy of its styles.

use rustc_hash::FxHashMap;

use super::rewrite::{Rewrite, Rewriter};
use crate::document::{Document, Source};
use crate::edit::{Id, Op};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::syntax::{Kind, NodeId};

const RISK: f32 = 0.15;

pub(super) const SHADOW_COPIES: Rewriter = Rewriter {
    spec: Spec {
        name: "shadow-copies",
        step: "removing elements and statements",
        skip: Some(Skip::Prune),
        stage: Stage::CHAINS,
        effect: Effect::Removes,
    },
    find: like_parts,
};

fn like_parts(document: &Document) -> Vec<Rewrite> {
    let (mut groups, mut numbers) = (Vec::<Vec<Id>>::new(), FxHashMap::default());
    for (file, source) in document.sources().filter(|(_, source)| source.text.contains("shadowrootmode")) {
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
    let removal = |copies: Vec<Id>| {
        // The pass waits until a node is known to be needed, and here that is the one that holds the first copy.
        let holder = copies[0].at(document[copies[0]].parent);
        let variant = document.key(copies[0]);
        Rewrite {
            variant,
            ..Rewrite::new(holder, "cut each copy of", RISK, copies.into_iter().map(Op::Remove).collect())
        }
    };
    groups.into_iter().filter(|copies| copies.len() > 1).map(removal).collect()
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
