//! What every like element of a document has. A program that checks its input most likely requires that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Outline;
use crate::document::{Document, Key, Source, key_of};
use crate::edit::Id;
use crate::engine::{Knowledge, Strictness};
use crate::syntax::{Kind, NodeId};

/// In a larger file, this would take more time than it is worth until the file has shrunk.
const MOST_NODES: u32 = 200_000;
/// A blamed element with at most this many nodes is taken to need all that it has.
const SMALL_ELEMENT: usize = 40;
/// In bytes.
const SHORT_TEXT: usize = 40;

/// Names what a node is to its parent: for example, the attribute `price` of a `book`.
pub(crate) fn role(document: &Document, id: Id) -> Key {
    role_in(document, id, document[id].parent)
}

fn role_in(document: &Document, id: Id, parent: NodeId) -> Key {
    let (source, node) = (document.source(id.file), &document[id]);
    key_of((source.name(parent), node.kind, if node.kind == Kind::Text { "" } else { source.name(id.node) }))
}

#[derive(Default)]
pub(super) struct Customs {
    /// The roles that each element of a name has someone in.
    constant: FxHashSet<Key>,
    /// Every role that occurs.
    seen: FxHashSet<Key>,
    /// The roles in the element that the failure's message blames, of which the document tells nothing.
    blamed: FxHashSet<Key>,
}

/// The attributes, child elements and text of an element.
fn members(source: &Source, element: NodeId) -> impl Iterator<Item = NodeId> {
    source
        .tree
        .children(element)
        .filter(|&it| matches!(source.tree[it].kind, Kind::Attribute | Kind::Element | Kind::Text))
}

impl Customs {
    pub fn new(document: &Document) -> Self {
        let mut elements: FxHashMap<&str, usize> = FxHashMap::default();
        // For each role: its element's name, how many of those have it, and the last that did.
        let mut roles: FxHashMap<Key, (&str, usize, Option<Id>)> = FxHashMap::default();
        for (file, source) in document.sources().filter(|(_, source)| source.language().is_data()) {
            let whole = |&node: &NodeId| source.tree[node].kind == Kind::Element;
            for node in source.tree.ids().take(MOST_NODES as usize).filter(whole) {
                *elements.entry(source.name(node)).or_default() += 1;
                for member in members(source, node) {
                    let key = role(document, Id { file, node: member });
                    let (_, count, last) = roles.entry(key).or_insert((source.name(node), 0, None));
                    *count += usize::from(last.replace(Id { file, node }) != Some(Id { file, node }));
                }
            }
        }
        let mut customs = Self { seen: roles.keys().copied().collect(), ..Self::default() };
        let is_constant = |&(name, count, _): &(&str, usize, _)| count > 1 && count == elements[name];
        customs.constant = roles.iter().filter(|(_, found)| is_constant(found)).map(|(&key, _)| key).collect();
        if let Some(pinned) = document.pinned() {
            let inside = document.source(pinned.file).tree.descendants(pinned.node);
            let is_small = inside.len() <= SMALL_ELEMENT;
            let inside =
                inside.map(|node| pinned.at(node)).filter(|&id| is_small || document[id].kind == Kind::Attribute);
            let is_of_lone_element = |key: &Key| roles.get(key).is_some_and(|&(name, ..)| elements[name] == 1);
            customs.blamed = inside.map(|id| role(document, id)).filter(is_of_lone_element).collect();
        }
        customs
    }
}

impl Outline<'_> {
    /// Finds the nodes that are the only ones in a role which is most likely required.
    pub(super) fn follow_customs(&mut self, knowledge: &Knowledge) {
        let (document, customs, strictness) = (self.document, &self.survey.customs, knowledge.strictness());
        let is_wanted = |source: &Source| source.language().is_data() && source.tree.len() <= MOST_NODES;
        if strictness == Strictness::Unknown || self.plan.is_thorough {
            return;
        }
        let is_expected = |role: Key| {
            customs.constant.contains(&role)
                || knowledge.is_presumed_required(role)
                || (strictness == Strictness::Vague && customs.blamed.contains(&role))
        };
        // A short text that is all of an element is most often a value that the program reads.
        let is_short_text = |id: Id| {
            let is_all = document[id].span == document[id.at(document[id].parent)].inner;
            document[id].kind == Kind::Text && is_all && document.text(id).trim().len() <= SHORT_TEXT
        };
        let mut found: Vec<(Key, Id)> = Vec::new();
        for (file, source) in document.sources().filter(|(_, source)| is_wanted(source)) {
            for element in source.tree.ids().filter(|&node| source.tree[node].kind == Kind::Element) {
                let ids = members(source, element).map(|node| Id { file, node });
                found.extend(
                    ids.map(|id| (role(document, id), id)).filter(|&(role, id)| is_expected(role) || is_short_text(id)),
                );
                found.sort_unstable();
                // In a needed element, any of several may be the one that the failure needs.
                let is_needed = self.is_proven_needed(Id { file, node: element });
                let roles = found.chunk_by(|one, other| one.0 == other.0).filter(|same| same.len() == 1 || !is_needed);
                self.customary.extend(roles.map(|same| same[0].1).filter(|&id| document.can_remove(id)));
                found.clear();
            }
        }
    }

    pub(super) fn may_be_customary(&self, id: Id) -> bool {
        let node = &self.document[id];
        let is_member = matches!(node.kind, Kind::Attribute | Kind::Element | Kind::Text) && node.parent != 0;
        is_member && self.document.source(id.file).language().is_data() && !self.plan.is_thorough
    }

    pub fn is_named_by_a_rejection(&self, id: Id, knowledge: &Knowledge) -> bool {
        knowledge.is_presumed_required(role(self.document, id))
    }

    /// Whether the node waits for the end of the search, since its parent most likely requires it.
    pub fn is_customary(&self, id: Id) -> bool {
        !self.customary.is_empty() && self.customary.contains(&id)
    }

    /// Whether the input has no such child in an element of this parent's name.
    pub fn is_out_of_place(&self, child: Id, parent: Id) -> bool {
        self.document.source(child.file).language().is_data()
            && !self.survey.customs.seen.contains(&role_in(self.document, child, parent.node))
    }
}
