//! What a node's mark says about the definitions that it uses, and the other way round.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mark, Outline};
use crate::edit::Id;
use crate::engine::Knowledge;
use crate::engine::tuning::CHANCE_THAT_A_MENTION_NEEDS;
use crate::syntax::{Space, Symbol};

impl Outline<'_> {
    /// A definition whose use is needed is needed too, with no run to show it.
    pub(super) fn follow_references(&mut self, knowledge: &Knowledge) {
        let (document, spaces) = (self.document, knowledge.collected_spaces());
        let (mut definitions, mut rooted) = (FxHashMap::<Symbol, Vec<Id>>::default(), FxHashSet::default());
        for (file, source) in document.sources() {
            for definition in source.tree.definitions.iter().filter(|it| it.symbol.space != Space::Prefix) {
                let id = Id { file, node: definition.node };
                definitions.entry(definition.symbol).or_default().push(id);
                match !definition.rooted && document.is_collectable(id, definition.symbol, spaces) {
                    true => self.deferred_definitions.insert(id),
                    false => rooted.insert(id),
                };
            }
        }
        self.deferred_definitions.retain(|id| !rooted.contains(id));
        self.only_uses = self.find_only_uses(&definitions);
        let mut is_changed = !definitions.is_empty();
        while std::mem::take(&mut is_changed) {
            let mut links: FxHashMap<Symbol, Option<Id>> = FxHashMap::default();
            for (file, source) in document.sources() {
                for mention in source.tree.mentions.iter().filter(|it| it.symbol.space != Space::Prefix) {
                    let (id, space) = (Id { file, node: mention.node }, mention.symbol.space);
                    if space == Space::File {
                        links.entry(mention.symbol).and_modify(|only| *only = None).or_insert(Some(id));
                    }
                    let Some(found) = self.is_needed(id).then(|| definitions.remove(&mention.symbol)).flatten() else {
                        continue;
                    };
                    if let ([only], true) = (&found[..], space.cascades()) {
                        self.raise(*only, Mark::Needed);
                        is_changed = true;
                    }
                    let chance = if matches!(space, Space::Selector | Space::Markup) {
                        0.0
                    } else {
                        CHANCE_THAT_A_MENTION_NEEDS / found.len() as f32
                    };
                    self.wanted.extend(found.into_iter().map(|id| (id, chance)));
                }
            }
            for at in 0..self.only_uses.len() {
                let (definition, only) = self.only_uses[at];
                let mark = self.mark(definition);
                if mark >= Mark::Opened && self.mark(only) < mark && self.mark(only) != Mark::Suspect {
                    self.raise(only, mark);
                    is_changed = true;
                }
            }
            for (file, source) in document.sources() {
                let only_link = source.symbol().and_then(|symbol| *links.get(&symbol)?);
                let is_needed =
                    self.mark(Id::root(file)) == Mark::Needed && self.deferred_definitions.contains(&Id::root(file));
                if let Some(link) = only_link.filter(|&link| is_needed && self.mark(link) != Mark::Needed) {
                    self.raise(link, Mark::Needed);
                    is_changed = true;
                }
            }
        }
        for (file, source) in document.sources().filter(|_| !definitions.is_empty()) {
            let open = source
                .tree
                .mentions
                .iter()
                .filter(|it| it.symbol.space.cascades() && definitions.contains_key(&it.symbol));
            self.deferred_uses.extend(open.map(|mention| Id { file, node: mention.node }));
        }
    }

    fn find_only_uses(&self, definitions: &FxHashMap<Symbol, Vec<Id>>) -> Vec<(Id, Id)> {
        let mut uses: FxHashMap<Id, Option<Id>> = FxHashMap::default();
        // Definitions that share a name own no use. Each is ruled out once, not at every mention.
        let mut namesakes: FxHashMap<Symbol, Vec<Id>> = FxHashMap::default();
        for (file, source) in self.document.sources() {
            let is_named =
                |space: Space| space.cascades() && !matches!(space, Space::Prefix | Space::File | Space::Entity);
            for mention in source.tree.mentions.iter().filter(|it| is_named(it.symbol.space)) {
                let Some(found) = definitions.get(&mention.symbol) else { continue };
                let is_outside = |it: Id| it.file != file || !source.tree.holds(it.node, mention.node);
                match found[..] {
                    [definition] if self.deferred_definitions.contains(&definition) && is_outside(definition) => {
                        let only = Some(Id { file, node: mention.node });
                        uses.entry(definition).and_modify(|known| *known = None).or_insert(only);
                    }
                    [_] => {}
                    _ => {
                        let left = namesakes.entry(mention.symbol).or_insert_with(|| found.clone());
                        uses.extend(left.extract_if(.., |it| is_outside(*it)).map(|it| (it, None)));
                    }
                }
            }
        }
        let mut uses: Vec<(Id, Id)> =
            uses.into_iter().filter_map(|(definition, only)| Some((definition, only?))).collect();
        uses.sort_unstable();
        uses
    }
}
