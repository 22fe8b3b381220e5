//! The simplified Perses of the chapter "Reduction".
//!
//! It follows every tree that fails, the smallest first, and guarantees no minimality. Of the four
//! outcomes, only the wanted failure leads on: a run that never got there or timed out does not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::round::{CHANCE, Round};
use crate::Outcome;
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::engine::{Candidate, Stop, describe};

/// Trees, each with a place to work on. The smallest tree comes first, then the smallest node, then
/// the newest entry.
#[derive(Default)]
struct Queue {
    order: BinaryHeap<(Reverse<(u32, u32)>, usize)>,
    entries: Vec<Option<(Document, Id)>>,
}

impl Queue {
    fn push(&mut self, tree: &Document, id: Id) {
        if tree.has_file(id.file) && id.node < tree.source(id.file).tree.len() {
            let size = tree.sources().map(|(_, source)| source.tree.len()).sum();
            self.order.push((Reverse((size, tree[id].after - id.node)), self.entries.len()));
            self.entries.push(Some((tree.clone(), id)));
        }
    }

    fn pop(&mut self) -> Option<(Document, Id)> {
        self.entries[self.order.pop()?.1].take()
    }
}

pub(super) fn smallest_first(round: &mut Round<'_>) -> Result<(), Stop> {
    let (mut queue, mut seen) = (Queue::default(), FxHashSet::default());
    round.roots().into_iter().for_each(|root| queue.push(&round.tree, root));
    while let Some((tree, id)) = queue.pop() {
        let nodes = &tree.source(id.file).tree;
        let compatible = nodes.descendants(id.node).filter(|&by| tree[id].shape.accepts(nodes[by].shape));
        let mut is_found = false;
        for op in
            tree.can_remove(id).then_some(Op::Remove(id)).into_iter().chain(compatible.map(|by| Op::Hoist(id, by)))
        {
            let edited = tree.edit(&[op], Care::Syntax).filter(|edited| edited.size() < tree.size());
            let Some(document) = edited.filter(|edited| seen.insert(edited.case().digest())) else { continue };
            let candidate = Candidate {
                document,
                step: "replacing nodes",
                edit: format!("replace {}", describe(&tree, id)),
                chance: CHANCE,
            };
            if round.tester.test(&candidate, &[])? == Outcome::Fails {
                is_found = true;
                queue.push(&candidate.document, id);
            }
        }
        if !is_found {
            // In the chapter a list is recursive, so what follows a node counts as its child.
            let next = [id.node + 1, tree[id].after];
            next[..if nodes.is_leaf(id.node) { 1 } else { 2 }].iter().for_each(|&node| queue.push(&tree, id.at(node)));
        }
    }
    Ok(())
}
