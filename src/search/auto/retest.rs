//! Trying a removal again once the document around it has changed, and the last bytes.

use super::attributes::prefixes_in_use;
use super::memory::Memory;
use super::moves::{Action, Move};
use super::outline::{Mark, Outline};
use crate::document::{Key, key_of};
use crate::edit::{Id, Op};
use crate::syntax::{Coupling, Kind};

/// Pairs are tried among this many nodes, which makes 780 of them.
const MOST_PAIRED: usize = 40;

fn removal(key: Key, id: Id) -> Move {
    Move { action: Action::Remove, ..Move::edit(key, id, "retest", [], 0.85).solo(true) }
}

pub(super) fn removals(outline: &Outline<'_>, memory: &Memory) -> Vec<Move> {
    let document = outline.document;
    let is_needed = |id: Id| outline.mark(id) == Mark::Needed;
    let in_use = prefixes_in_use(document, |_| true);
    let shortens = !outline.strategy.skip.contains(&crate::Pass::Values);
    // Few of these runs succeed, so some are not worth making.
    let pays = |id: Id| match document[id].kind {
        Kind::Namespace => !in_use.contains(&id),
        // Shortening it will tell as much.
        Kind::Text if shortens => {
            document.text(id).trim_ascii().chars().nth(1).is_none() || document.coupling() == Coupling::None
        }
        Kind::Expression | Kind::Part => document[id].gain() > 32,
        _ => true,
    };
    let mut moves = Vec::new();
    for id in document.ids().filter(|&id| outline.mark(id) != Mark::Unknown && document.can_remove(id)) {
        let (key, tree) = (memory.key(document, id), &document.source(id.file).tree);
        let is_whole_at_stake = || {
            // The children may be needed only because their parent is there.
            let has_company = tree.content(tree[id.node].parent).any(|it| it != id.node && is_needed(id.at(it)));
            tree.coupling == Coupling::Tight && has_company && !outline.is_follower(id)
        };
        let is_due = match outline.mark(id) {
            Mark::Blocked => memory.is_stale(key),
            _ if !document.children(id).any(is_needed) => {
                memory.is_stale(key) || memory.has_lost_partner(document, id, key)
            }
            _ => (memory.is_stale(key) || memory.is_open(key)) && is_whole_at_stake(),
        };
        moves.extend((is_due && (outline.mark(id) == Mark::Blocked || pays(id))).then(|| removal(key, id)));
    }
    moves
}

/// If nothing in the pinned node has proved needed, one run on it settles all that holds it.
pub(super) fn pinned(outline: &Outline<'_>) -> Vec<Move> {
    let document = outline.document;
    let is_unproven =
        |&id: &Id| document.can_remove(id) && document.children(id).all(|it| outline.mark(it) != Mark::Needed);
    outline.pinned.filter(is_unproven).map(|id| removal(document.key(id), id)).into_iter().collect()
}

/// The failure may lie in a definition that is compiled and never run. Only the first use in a chain
/// of definitions is tried: if that one is needed, the chain does run.
pub(super) fn uses(outline: &Outline<'_>) -> Vec<Move> {
    let document = outline.document;
    let is_alone = |&holder: &Id| {
        let tree = &document.source(holder.file).tree;
        let is_in_chain = std::iter::once(holder.node)
            .chain(tree.ancestors(holder.node))
            .any(|it| it != 0 && outline.is_follower(holder.at(it)));
        document.can_remove(holder)
            && !is_in_chain
            && tree.content(holder.node).all(|it| tree[it].kind != Kind::Element)
    };
    let keep = |holder: Id| {
        let key = key_of(("use", document.key(holder)));
        Move::edit(key, holder, "keep what is used by, and remove", [Op::Remove(holder)], 0.8).solo(true)
    };
    outline.users().filter(is_alone).map(keep).collect()
}

/// Every single removal from this very version, so that the search ends 1-tree-minimal under any test.
pub(super) fn each_node(outline: &Outline<'_>, memory: &Memory) -> Vec<Move> {
    let document = outline.document;
    let removable = document.ids().filter(|&id| document.can_remove(id));
    removable.map(|id| removal(key_of(("alone", id, memory.version)), id)).collect()
}

/// Two nodes that may be needed only for each other.
pub(super) fn pairs(outline: &Outline<'_>) -> Vec<Move> {
    let document = outline.document;
    let is_small = |&id: &Id| document.can_remove(id) && !matches!(document[id].kind, Kind::Space | Kind::Value);
    let nodes: Vec<Id> = document.ids().filter(is_small).take(MOST_PAIRED).collect();
    let pairs = nodes.iter().enumerate().flat_map(|(at, &one)| nodes[at + 1..].iter().map(move |&other| (one, other)));
    let apart = pairs.filter(|&(one, other)| one.file != other.file || other.node >= document[one].after);
    let key = |one, other| key_of(("pair", document.key(one), document.key(other)));
    let pair = |(one, other)| {
        Move::edit(key(one, other), one, "remove a pair with", [Op::Remove(one), Op::Remove(other)], 0.9)
    };
    apart.map(|nodes| pair(nodes).solo(true)).collect()
}
