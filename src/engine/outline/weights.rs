//! How much goes with a node, counting what stays only for its sake.

use rustc_hash::FxHashMap;

use super::{Layer, Outline};
use crate::edit::Id;
use crate::engine::tuning::SHARE_OF_RARITY;
use crate::syntax::{Space, Symbol};

/// Definitions may use each other in a ring.
const LONGEST_CHAIN: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    bytes: u32,
    rarity: f32,
}

impl Weight {
    fn and(self, other: Self) -> Self {
        Self { bytes: self.bytes.saturating_add(other.bytes), rarity: self.rarity + other.rarity }
    }
}

impl Outline<'_> {
    pub fn bytes(&self, id: Id) -> u32 {
        self.document[id].span.len().saturating_add(self.linked.get(&id).map_or(0, |linked| linked.bytes))
    }

    /// Its size, with what is unusual in it counting for more.
    pub fn weight(&self, id: Id) -> f32 {
        let Weight { bytes, rarity } = self.whole(id);
        (1.0 - SHARE_OF_RARITY) * bytes as f32 + SHARE_OF_RARITY * rarity
    }

    fn own(&self, id: Id) -> Weight {
        Weight { bytes: self.document[id].span.len(), rarity: self.survey.rarity.of(self.document, id) }
    }

    fn whole(&self, id: Id) -> Weight {
        self.own(id).and(self.linked.get(&id).copied().unwrap_or_default())
    }

    /// Adds each definition with one use to all that leads to that use.
    pub(super) fn weigh_definitions(&mut self) {
        let document = self.document;
        for &(definition, only) in &self.only_uses {
            let mut above = std::iter::once(only.node).chain(document.source(only.file).tree.ancestors(only.node));
            if let Some(owner) = above.find(|&node| self.layer(only.at(node)) == Some(Layer::Structure)) {
                self.owned.entry(only.at(owner)).or_default().push(definition);
            }
            let step = |&id: &Id| match self.only_uses.binary_search_by_key(&id, |it| it.0) {
                Ok(at) => Some(self.only_uses[at].1),
                Err(_) => (id.node != 0).then(|| id.at(document[id].parent)),
            };
            let is_apart =
                |id: &Id| id.file != definition.file || !document.source(id.file).tree.holds(id.node, definition.node);
            let (weight, chain) = (self.own(definition), std::iter::successors(Some(only), step).take(LONGEST_CHAIN));
            for id in chain.take_while(is_apart).filter(|id| id.node != 0) {
                let linked = self.linked.entry(id).or_default();
                *linked = linked.and(weight);
            }
        }
    }

    /// Adds each file to the first link that reaches it, and to that link's ancestors.
    pub(super) fn weigh_links(&mut self) {
        let document = self.document;
        let mut unreached: FxHashMap<Symbol, u32> =
            document.sources().skip(1).filter_map(|(file, source)| Some((source.symbol()?, file))).collect();
        let (mut reached, mut next): (Vec<(u32, Option<Id>)>, usize) = (vec![(0, None)], 0);
        while let Some(&(file, _)) = reached.get(next).filter(|_| !unreached.is_empty()) {
            let links =
                document.source(file).tree.mentions.iter().rev().take_while(|it| it.symbol.space == Space::File);
            reached
                .extend(links.filter_map(|it| Some((unreached.remove(&it.symbol)?, Some(Id { file, node: it.node })))));
            next += 1;
        }
        for (file, link) in reached.into_iter().rev() {
            let (Some(link), weight) = (link, self.whole(Id::root(file))) else { continue };
            for node in std::iter::once(link.node).chain(document.source(link.file).tree.ancestors(link.node)) {
                let linked = self.linked.entry(link.at(node)).or_default();
                *linked = linked.and(weight);
            }
        }
    }
}
