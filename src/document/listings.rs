//! What only lists or describes a file, as a package's manifest does. It goes with that file, and is no use of it.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::Document;
use crate::edit::{Id, Op};
use crate::syntax::LinkKind;

impl Document {
    /// The nodes that list a file of the case.
    pub fn listings(&self) -> impl Iterator<Item = Id> {
        let paths: FxHashSet<&Path> = self.sources().map(|(_, source)| source.file.path()).collect();
        let links =
            self.sources().flat_map(|(file, source)| source.tree.links.iter().map(move |link| (file, source, link)));
        let listings = links.filter(|(.., link)| link.kind == LinkKind::Listed);
        let present = listings
            .filter(move |(_, source, link)| link.target(source.file.path()).is_some_and(|it| paths.contains(&*it)));
        present.map(|(file, _, link)| Id { file, node: link.node })
    }

    /// Removes all that lists or describes a file which `before` had, and this document has not.
    pub(super) fn stale_listings(&self, before: &Self) -> Vec<Op> {
        let dropped = before.sources().filter(|&(file, _)| !self.has_file(file));
        let dropped: FxHashSet<&Path> = dropped.map(|(_, source)| source.file.path()).collect();
        let mut stale = Vec::new();
        for (file, source) in self.sources().filter(|_| !dropped.is_empty()) {
            let path = source.file.path();
            if source.language().described_file(path).is_some_and(|described| dropped.contains(&*described)) {
                stale.push(Id::root(file));
            }
            for link in source.tree.links.iter().filter(|link| link.kind == LinkKind::Listed) {
                if link.target(path).is_some_and(|target| dropped.contains(&*target)) {
                    stale.push(Id { file, node: link.node });
                }
            }
        }
        stale.into_iter().filter(|&id| self.can_remove(id)).map(Op::Remove).collect()
    }
}
