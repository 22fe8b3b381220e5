//! Hoisting: Vince, Hodován, Bársony and Kiss, "Extending Hierarchical Delta Debugging with
//! Hoisting" (2021).
//!
//! Repeated until nothing changes, no single node can be replaced by one of its candidates.

use std::cmp::Reverse;

use super::hdd::levels;
use super::round::Round;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stop;

/// HOIST.
pub(super) fn by_level(round: &mut Round<'_>) -> Result<(), Stop> {
    levels(round, |round, level| tmin(round, level, farthest_first))
}

/// HDDH.
pub(super) fn interlaced(round: &mut Round<'_>) -> Result<(), Stop> {
    levels(round, |round, level| {
        let left = round.prune(level, |_, _| true)?;
        tmin(round, left, farthest_first)
    })
}

/// TMIN: replaces nodes by their `candidates`, and those by theirs, until no single replacement
/// keeps the failure. Gives the nodes that then stand in their places.
fn tmin(round: &mut Round<'_>, mut nodes: Vec<Id>, candidates: fn(&Document, Id) -> Vec<Id>) -> Result<Vec<Id>, Stop> {
    let (tree, mut resume) = (round.tree.clone(), 0);
    loop {
        let edits = (resume..nodes.len()).chain(0..resume).flat_map(|at| {
            let node = nodes[at];
            candidates(&tree, node).into_iter().map(move |by| ((at, by), vec![Op::Hoist(node, by.node)]))
        });
        let Some((at, by)) = round.first("hoisting", edits)? else { return Ok(nodes) };
        (nodes[at], resume) = (by, at);
    }
}

fn farthest_first(tree: &Document, id: Id) -> Vec<Id> {
    let mut found = nearest_compatible(tree, id);
    found.sort_by_key(|&(_, depth)| Reverse(depth));
    found.into_iter().map(|(id, _)| id).collect()
}

/// On each path down from the node, the first one that may stand in its place, with its distance.
pub(super) fn nearest_compatible(tree: &Document, id: Id) -> Vec<(Id, usize)> {
    let (shape, mut found, mut pending) = (tree[id].shape, Vec::new(), vec![(id, 0)]);
    while let Some((next, depth)) = pending.pop().filter(|_| shape.accepts(shape)) {
        if depth > 0 && shape.accepts(tree[next].shape) {
            found.push((next, depth));
        }
        if depth == 0 || tree[next].shape != shape {
            pending.extend(tree.children(next).map(|child| (child, depth + 1)));
        }
    }
    // An expression may stand for a statement, but only the outermost one is the nearest.
    found.sort_unstable();
    let mut covered = 0;
    found.retain(|&(id, _)| {
        let is_nearest = tree[id].shape == shape || id.node >= covered;
        covered = covered.max(tree[id].after);
        is_nearest
    });
    found
}
