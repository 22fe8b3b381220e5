//! What a node's mark says about the definitions that it uses, and the other way round.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mark, Outline};
use crate::document::Document;
use crate::edit::Id;
use crate::engine::tuning::CHANCE_THAT_A_MENTION_NEEDS;
use crate::engine::{Knowledge, Strictness};
use crate::syntax::{Coupling, Mention, Space, Symbol};

/// The declarations of a DTD that some element uses. A program that validates would reject any case without one.
pub(super) fn declarations_in_use(document: &Document, knowledge: &Knowledge) -> Vec<Id> {
    let mut in_use = Vec::new();
    let may_validate = knowledge.strictness() != Strictness::Unknown;
    for (file, source) in
        document.sources().filter(|(_, source)| may_validate && source.tree.coupling == Coupling::Tight)
    {
        let mentioned = source.tree.mentions.iter().map(|mention| mention.symbol);
        let used: FxHashSet<Symbol> = mentioned.filter(|symbol| symbol.space == Space::Markup).collect();
        let definitions = source.tree.definitions.iter().filter(|definition| used.contains(&definition.symbol));
        in_use.extend(definitions.map(|definition| Id { file, node: definition.node }));
    }
    in_use
}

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
        self.find_only_uses(&definitions);
        let (mut mentions, mut links) = (Vec::new(), FxHashMap::<Symbol, Option<Id>>::default());
        for (file, source) in document.sources().filter(|_| !definitions.is_empty()) {
            for mention in source.tree.mentions.iter().filter(|it| it.symbol.space != Space::Prefix) {
                let id = Id { file, node: mention.node };
                mentions.push((id, mention.symbol));
                if mention.symbol.space == Space::File {
                    links.entry(mention.symbol).and_modify(|only| *only = None).or_insert(Some(id));
                }
            }
        }
        mentions.sort_by_key(|&(id, _)| id);
        // A mark that is raised reaches the ancestors too, whose own uses may then call for another round.
        let mut is_changed = !definitions.is_empty();
        while is_changed {
            is_changed = self.mark_definitions(&mentions, &mut definitions, knowledge);
            is_changed |= self.mark_only_uses();
            is_changed |= self.mark_only_links(&links);
        }
    }

    /// Marks what the needed ones of the sorted `mentions` name, and takes that out of `definitions`.
    fn mark_definitions(
        &mut self,
        mentions: &[(Id, Symbol)],
        definitions: &mut FxHashMap<Symbol, Vec<Id>>,
        knowledge: &Knowledge,
    ) -> bool {
        let (mut pending, mut is_changed) = (vec![mentions], false);
        let assigned = mentions.iter().filter(|(_, symbol)| symbol.space == Space::Assigned);
        let assigned: FxHashSet<Symbol> = assigned.map(|(_, symbol)| symbol.in_space(Space::Script)).collect();
        while let Some(part) = pending.pop() {
            for &(id, symbol) in part {
                let is_due = definitions.contains_key(&symbol) && self.is_needed(id);
                let Some(found) = is_due.then(|| definitions.remove(&symbol)).flatten() else { continue };
                let is_assumed =
                    matches!(found[..], [only] if self.is_needed_to_run(only, symbol, &assigned, knowledge));
                if let ([only], true) = (&found[..], symbol.space.cascades() || is_assumed) {
                    self.raise(*only, Mark::Needed);
                    is_changed = true;
                    let before = |limit: Id| mentions.partition_point(|&(id, _)| id < limit);
                    pending.push(&mentions[before(*only)..before(only.at(self.document[*only].after))]);
                }
                let is_incidental = matches!(symbol.space, Space::Selector | Space::Markup);
                let chance = if is_incidental { 0.0 } else { CHANCE_THAT_A_MENTION_NEEDS / found.len() as f32 };
                self.wanted.extend(found.into_iter().map(|id| (id, chance)));
            }
        }
        is_changed
    }

    /// Whether a script that runs would stop at a use of `symbol` without this definition.
    fn is_needed_to_run(
        &self,
        definition: Id,
        symbol: Symbol,
        assigned: &FxHashSet<Symbol>,
        knowledge: &Knowledge,
    ) -> bool {
        match symbol.space {
            // A method is known by its name alone, which is evidence enough once only those that ran are left.
            Space::Script if self.document.is_member(definition) => !knowledge.facts.is_empty(),
            // An assignment can take over the declaration.
            Space::Script => !assigned.contains(&symbol) && knowledge.assumes_that_code_runs(),
            _ => false,
        }
    }

    /// A definition that is needed would go with its one use, so that is needed too.
    fn mark_only_uses(&mut self) -> bool {
        let (mut pending, mut is_changed) = (self.only_uses.clone(), false);
        while let Some((definition, user)) = pending.pop() {
            let mark = self.mark(definition);
            if mark >= Mark::Opened && self.mark(user) < mark && self.mark(user) != Mark::Suspect {
                self.raise(user, mark);
                is_changed = true;
                let around =
                    std::iter::once(user.node).chain(self.document.source(user.file).tree.ancestors(user.node));
                let places =
                    around.filter_map(|node| self.only_uses.binary_search_by_key(&user.at(node), |it| it.0).ok());
                pending.extend(places.map(|at| self.only_uses[at]));
            }
        }
        is_changed
    }

    /// The same for a file and the one link to it.
    fn mark_only_links(&mut self, links: &FxHashMap<Symbol, Option<Id>>) -> bool {
        let mut is_changed = false;
        for (file, source) in self.document.sources() {
            let only_link = source.symbol().and_then(|symbol| *links.get(&symbol)?);
            let is_needed =
                self.mark(Id::root(file)) == Mark::Needed && self.deferred_definitions.contains(&Id::root(file));
            if let Some(link) = only_link.filter(|&link| is_needed && self.mark(link) != Mark::Needed) {
                self.raise(link, Mark::Needed);
                is_changed = true;
            }
        }
        is_changed
    }

    fn find_only_uses(&mut self, definitions: &FxHashMap<Symbol, Vec<Id>>) {
        let mut uses: FxHashMap<Id, Option<(u32, Mention)>> = FxHashMap::default();
        // Definitions that share a name own no use. Each is ruled out once, not at every mention.
        let mut namesakes: FxHashMap<Symbol, Vec<Id>> = FxHashMap::default();
        for (file, source) in self.document.sources() {
            let is_named = |space: Space| space.cascades() && !matches!(space, Space::Prefix | Space::File);
            for mention in source.tree.mentions.iter().filter(|it| is_named(it.symbol.space)) {
                let Some(found) = definitions.get(&mention.symbol) else { continue };
                let is_outside = |it: Id| it.file != file || !source.tree.holds(it.node, mention.node);
                match found[..] {
                    [definition] if self.deferred_definitions.contains(&definition) && is_outside(definition) => {
                        let only = Some((file, *mention));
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
        for (definition, only) in uses {
            if let Some((file, mention)) = only {
                self.only_uses.push((definition, Id { file, node: mention.node }));
                self.only_mentions.insert(definition, mention);
            }
        }
        self.only_uses.sort_unstable();
    }
}
