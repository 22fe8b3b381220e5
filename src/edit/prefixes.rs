//! Keeps namespace prefixes and their declarations in step.

use rustc_hash::{FxHashMap, FxHashSet};

use super::splice::{Piece, Splice, takes};
use crate::syntax::{Kind, NodeId, Space, Span, Tree};

/// Cuts each use of the prefixes that `declarations` bind, unless an ancestor binds it too.
pub(super) fn dropped(tree: &Tree, text: &str, declarations: &[NodeId]) -> Vec<Splice> {
    if declarations.is_empty() {
        return Vec::new();
    }
    let removed: FxHashSet<NodeId> = declarations.iter().copied().collect();
    let name = |id: NodeId| &text[tree.name(id, text).range()];
    let is_rebound = |declaration: NodeId| {
        let mut outer = tree.ancestors(declaration).skip(1).flat_map(|element| tree.attributes(element));
        outer.any(|other| {
            tree[other].kind == Kind::Namespace && !removed.contains(&other) && name(other) == name(declaration)
        })
    };
    let lost = tree.definitions.iter().filter(|it| removed.contains(&it.node) && !is_rebound(it.node));
    let lost: FxHashSet<_> = lost.map(|definition| definition.symbol).collect();
    let uses = tree.mentions.iter().filter(|mention| !mention.label.is_empty() && lost.contains(&mention.symbol));
    uses.map(|mention| Splice::cut(mention.label)).collect()
}

/// Declares a prefix again on the outermost elements that use it and outlive its element.
pub(super) fn carried(tree: &Tree, text: &str, file: u32, splices: &[Splice]) -> Vec<Splice> {
    let is_gone = |id: NodeId| takes(splices, tree[id].span.start);
    let lost = tree.definitions.iter().filter(|it| it.symbol.space == Space::Prefix && is_gone(tree[it.node].parent));
    // With each declaration, the last element that it was carried to.
    let mut lost: FxHashMap<_, (NodeId, Option<NodeId>)> = lost.map(|it| (it.symbol, (it.node, None))).collect();
    let mut carried = Vec::new();
    for mention in &tree.mentions {
        let Some((declaration, last)) = lost.get_mut(&mention.symbol) else { continue };
        if takes(splices, mention.label.start) || last.is_some_and(|last| tree.holds(last, mention.node)) {
            continue;
        }
        let scope = tree[*declaration].parent;
        let within = std::iter::once(mention.node).chain(tree.ancestors(mention.node)).take_while(|&id| id > scope);
        if let Some(element) = within.filter(|&id| tree[id].kind == Kind::Element && !is_gone(id)).last() {
            *last = Some(element);
            let copy = Piece::Copy(file, tree[*declaration].span);
            carried.push(Splice::replace(Span::at(tree.name(element, text).end), vec![copy]));
        }
    }
    carried
}
