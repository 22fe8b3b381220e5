//! One walk over a tree that stays as it is, while the edits that the test accepts pile up.
//!
//! Squeezing and hiding are from Hodován, Kiss and Gyimóthy, "Tree Preprocessing and Test Outcome
//! Caching for Efficient Hierarchical Delta Debugging" (2017).

use super::ddmin::ddmin;
use crate::Outcome;
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::engine::{Candidate, Optimization, Stop, Strategy, Tester, describe};
use crate::syntax::{Flags, Removal};

/// These algorithms make no forecast. Few of their candidates fail.
pub(super) const CHANCE: f32 = 0.05;

pub(super) struct Round<'a> {
    pub tree: Document,
    pub care: Care,
    pub tester: &'a mut dyn Tester,
    strategy: &'a Strategy,
    accepted: Vec<Op>,
    current: Document,
}

impl<'a> Round<'a> {
    pub fn new(tree: Document, strategy: &'a Strategy, tester: &'a mut dyn Tester) -> Self {
        Self { current: tree.clone(), tree, care: Care::Syntax, tester, strategy, accepted: Vec::new() }
    }

    pub fn result(self) -> Document {
        self.current
    }

    pub fn roots(&self) -> Vec<Id> {
        self.tree.sources().map(|(file, _)| Id::root(file)).collect()
    }

    /// The only child, if it has the node's bytes and its removal gives the same text.
    fn twin(&self, id: Id) -> Option<Id> {
        let (node, child) = (&self.tree[id], self.tree.children(id).next()?);
        let is_alike = match (node.removal, self.tree[child].removal) {
            (Removal::Never, _) | (Removal::Cut, Removal::Cut) => true,
            (_, removal) => removal == Removal::Item && node.is(Flags::NEEDS_ITEM),
        };
        let squeezes = self.strategy.uses(Optimization::Squeeze) && id.node != 0 && is_alike;
        (squeezes && self.tree[child].span == node.span && self.tree[child].after == node.after).then_some(child)
    }

    pub fn children(&self, id: Id) -> Vec<Id> {
        let last = std::iter::successors(Some(id), |&id| self.twin(id)).last().unwrap_or(id);
        let removable = |child: Id| {
            let mut chain = std::iter::successors(Some(child), |&id| self.twin(id));
            chain.find(|&id| self.tree[id].removal != Removal::Never).unwrap_or(child)
        };
        self.tree.children(last).map(removable).collect()
    }

    pub fn next_level(&self, level: &[Id]) -> Vec<Id> {
        level.iter().flat_map(|&id| self.children(id)).collect()
    }

    /// Accepts the first of `edits` that keeps the failure, and gives its label.
    pub fn first<T>(
        &mut self,
        step: &'static str,
        edits: impl Iterator<Item = (T, Vec<Op>)>,
    ) -> Result<Option<T>, Stop> {
        let mut edits = edits.fuse();
        let (mut pending, mut candidates) = (Vec::new(), Vec::new());
        loop {
            while candidates.len() < self.tester.jobs()
                && let Some((label, ops)) = edits.next()
            {
                if let Some(candidate) = self.candidate(step, &ops) {
                    let is_ruled_out =
                        self.tester.known(&candidate.document).is_some_and(|known| known != Outcome::Fails);
                    if !is_ruled_out {
                        pending.push((label, ops));
                        candidates.push(candidate);
                    }
                }
            }
            if candidates.is_empty() {
                return Ok(None);
            }
            let (candidate, (label, ops)) = (candidates.remove(0), pending.remove(0));
            if self.tester.test(&candidate, &candidates)? == Outcome::Fails {
                self.accepted.extend(ops);
                self.current = candidate.document;
                return Ok(Some(label));
            }
        }
    }

    fn candidate(&self, step: &'static str, ops: &[Op]) -> Option<Candidate> {
        let all: Vec<Op> = self.accepted.iter().chain(ops).filter(|op| self.is_effective(op)).cloned().collect();
        let document = self.tree.edit(&all, self.care).filter(|document| document.size() <= self.current.size())?;
        let edit = match ops {
            [Op::Remove(id)] => format!("remove {}", describe(&self.tree, *id)),
            [Op::Hoist(id, _) | Op::Lift(id, _)] => format!("hoist within {}", describe(&self.tree, *id)),
            _ => format!("remove {} parts", ops.len()),
        };
        Some(Candidate { document, step, edit, chance: CHANCE })
    }

    fn is_effective(&self, op: &Op) -> bool {
        !matches!(op, Op::Remove(id) if !self.tree.can_remove(*id))
    }

    /// Runs ddmin on those of `nodes` that are `offered`, and gives all that are left.
    pub fn prune(&mut self, nodes: Vec<Id>, offered: impl Fn(&Document, Id) -> bool) -> Result<Vec<Id>, Stop> {
        let hides = self.strategy.uses(Optimization::Hide);
        let is_unit = |&id: &Id| offered(&self.tree, id) && (!hides || self.tree.can_remove(id));
        let (units, mut left): (Vec<Id>, Vec<Id>) = nodes.into_iter().partition(is_unit);
        let mut stays = vec![false; units.len()];
        ddmin(self, "removing nodes", units.len(), |unit| Op::Remove(units[unit]))?
            .into_iter()
            .for_each(|unit| stays[unit] = true);
        left.extend(
            units.iter().zip(stays).filter(|&(&id, stays)| stays || !self.tree.can_remove(id)).map(|(&id, _)| id),
        );
        left.sort_unstable();
        Ok(left)
    }
}
