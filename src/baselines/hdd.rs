//! HDD: Misherghi and Su, "HDD: Hierarchical Delta Debugging" (2006), and its variants.
//!
//! One walk guarantees no minimality. Repeated until nothing changes, every walk here but the
//! coarse one ends 1-tree-minimal: no single node can be removed.

use std::collections::VecDeque;

use super::round::Round;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stop;
use crate::syntax::Removal;

pub(super) fn by_level(round: &mut Round<'_>) -> Result<(), Stop> {
    levels(round, |round, level| round.prune(level, |_, _| true))
}

/// Coarse HDD: Hodován, Kiss and Gyimóthy, "Coarse Hierarchical Delta Debugging" (2017).
pub(super) fn coarse(round: &mut Round<'_>) -> Result<(), Stop> {
    let vanishes = |tree: &Document, id: Id| matches!(tree[id].removal, Removal::Cut | Removal::Item | Removal::Branch);
    levels(round, |round, level| round.prune(level, vanishes))
}

/// Gives `reduce` each level from the root down. It answers with the nodes that are left.
pub(super) fn levels(
    round: &mut Round<'_>,
    reduce: impl Fn(&mut Round<'_>, Vec<Id>) -> Result<Vec<Id>, Stop>,
) -> Result<(), Stop> {
    let mut level = round.roots();
    while !level.is_empty() {
        let left = reduce(round, level)?;
        level = round.next_level(&left);
    }
    Ok(())
}

/// HDDr: Kiss, Hodován and Gyimóthy, "HDDr: A Recursive Variant of the Hierarchical Delta Debugging
/// Algorithm" (2018). Parents are taken depth-first and backwards, so uses go before definitions.
pub(super) fn by_parent(round: &mut Round<'_>) -> Result<(), Stop> {
    let mut parents = round.prune(round.roots(), |_, _| true)?;
    while let Some(parent) = parents.pop() {
        parents.extend(round.prune(round.children(parent), |_, _| true)?);
    }
    Ok(())
}

/// The second phase of HDD+: each node alone, breadth-first.
pub(super) fn single_nodes(round: &mut Round<'_>) -> Result<(), Stop> {
    let mut queue = VecDeque::from(round.roots());
    while let Some(id) = queue.pop_front() {
        let removal = round.tree.can_remove(id).then(|| ((), vec![Op::Remove(id)]));
        if round.first("removing single nodes", removal.into_iter())?.is_none() {
            queue.extend(round.children(id));
        }
    }
    Ok(())
}
