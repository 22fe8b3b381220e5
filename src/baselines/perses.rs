//! Perses: Sun, Li, Zhang, Gu and Su, "Perses: Syntax-Guided Program Reduction" (2018).
//!
//! Repeated until nothing changes, the result is 1-tree-minimal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hoist::nearest_compatible;
use super::round::Round;
use crate::edit::{Id, Op};
use crate::engine::Stop;
use crate::syntax::Flags;

/// An element is a regular node over two lists, its attributes and its content.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    List(Vec<Id>),
    Node(Id),
}

pub(super) fn largest_first(round: &mut Round<'_>) -> Result<(), Stop> {
    let tree = round.tree.clone();
    // Each node has at least one token of its own, so nodes stand in for tokens.
    let tokens = |id: Id| u64::from(tree[id].after - id.node);
    let entry = |work: Work| match &work {
        Work::Node(id) => (tokens(*id), Reverse(Some(*id)), work),
        Work::List(ids) => (ids.iter().copied().map(tokens).sum(), Reverse(ids.first().copied()), work),
    };
    let mut queue = BinaryHeap::from([entry(Work::List(round.roots()))]);
    while let Some((.., work)) = queue.pop() {
        let id = match work {
            Work::Node(id) => id,
            Work::List(ids) => {
                queue.extend(round.prune(ids, |_, _| true)?.into_iter().map(Work::Node).map(entry));
                continue;
            }
        };
        // The paper keeps the smallest replacement that fails, so the first from that end settles it.
        let mut descendants = nearest_compatible(&tree, id);
        descendants.sort_by_key(|&(by, _)| tokens(by));
        let hoists = descendants.into_iter().map(|(by, _)| (Some(by), vec![Op::Hoist(id, by.node)]));
        // Within a list, a node may also give way to a list of the same sort that it holds.
        let splices = tree[id].is(Flags::UNWRAPS) && !tree[id].inner.is_empty();
        let outcome =
            round.first("replacing nodes", hoists.chain(splices.then(|| (None, vec![Op::Lift(id, id.node)]))))?;
        let (attributes, content) = round.children(id).into_iter().partition(|&child| tree[child].kind.is_attribute());
        match outcome {
            Some(Some(by)) => queue.push(entry(Work::Node(by))),
            Some(None) => queue.push(entry(Work::List(content))),
            None => queue.extend([attributes, content].map(Work::List).map(entry)),
        }
    }
    Ok(())
}
