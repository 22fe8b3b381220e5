//! Keeps a schema in step with its documents, and a table with the indices into it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Key};
use crate::edit::{Id, Op, Splice};
use crate::syntax::{Kind, Tie};

impl Document {
    fn tied(&self, tie: Tie) -> impl Iterator<Item = Id> {
        self.sources().flat_map(move |(file, source)| {
            source.tree.ties.iter().filter(move |it| it.1 == tie).map(move |&(node, _)| Id { file, node })
        })
    }

    /// The names that this document declares in those of its files that `other` has too.
    fn declared_names(&self, other: &Self) -> FxHashSet<&str> {
        let declarations = self.tied(Tie::Declares).filter(|id| other.has_file(id.file));
        declarations.filter_map(|id| self.source(id.file).value(id.node, "name")).collect()
    }

    /// The elements that had a declaration in `before`, and have none here.
    ///
    /// A schema that has gone whole does not count, since the program may never have read it.
    pub(super) fn undeclared_elements(&self, before: &Self) -> Vec<Id> {
        let lost = &before.declared_names(self) - &self.declared_names(before);
        if lost.is_empty() {
            return Vec::new();
        }
        let schemas: FxHashSet<u32> = before.tied(Tie::Declares).map(|id| id.file).collect();
        let is_lost = |&id: &Id| {
            let local_name = || self.source(id.file).name(id.node).rsplit(':').next().unwrap_or_default();
            self[id].kind == Kind::Element && !schemas.contains(&id.file) && lost.contains(local_name())
        };
        self.ids().filter(is_lost).collect()
    }

    /// For each index that `before` had an entry for, the place of that entry here. It is `None` if the entry is gone.
    fn new_places(&self, before: &Self) -> Vec<(Id, Option<usize>)> {
        if before.tied(Tie::Entry).count() == self.tied(Tie::Entry).count() {
            return Vec::new();
        }
        let old: Vec<Key> = before.tied(Tie::Entry).map(|id| before.key(id)).collect();
        let places: FxHashMap<Key, usize> = self.tied(Tie::Entry).map(|id| self.key(id)).zip(0..).collect();
        let new_place = |index: Id| {
            let old_place: usize = self.source(index.file).slice(self[index].inner).trim().parse().ok()?;
            Some((index, places.get(old.get(old_place)?).copied()))
        };
        self.tied(Tie::Index).filter_map(new_place).collect()
    }

    /// Removes each element whose entry `before` had, and this document has not.
    pub(super) fn without_entries(&self, before: &Self) -> Vec<Op> {
        let lost = self.new_places(before).into_iter().filter(|(_, place)| place.is_none());
        lost.map(|(index, _)| Op::Remove(index.at(self[index].parent))).collect()
    }

    /// Makes each index lead to the entry that it led to in `before`.
    pub(super) fn renumbering(&self, before: &Self) -> Vec<Op> {
        let renumber = |(index, place): (Id, Option<usize>)| {
            Some(Op::splice(index.file, Splice::replace(self[index].inner, vec![place?.to_string().as_str().into()])))
        };
        self.new_places(before).into_iter().filter_map(renumber).collect()
    }
}
