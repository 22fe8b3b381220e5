//! What is known about each node of the current document, and what follows from it.

mod customs;
mod inferred;
pub(super) mod libraries;
mod rarity;
mod references;
mod weights;

use rustc_hash::{FxHashMap, FxHashSet};

use self::customs::Customs;
pub(super) use self::customs::role;
use self::inferred::InferredReferences;
use self::rarity::Rarity;
use self::weights::Weight;
use super::tuning::LARGE_EXPRESSION;
use super::{Knowledge, Plan};
use crate::document::Document;
use crate::edit::Id;
use crate::syntax::{Flags, Kind, Mention, NodeId, Removal, Space};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    Unknown,
    /// Its removal gives no valid candidate.
    Blocked,
    /// Its removal is part of a group that was rejected.
    Suspect,
    /// It holds some suspects.
    Opened,
    /// Its removal was rejected, or must be, as that of something that it holds or serves was.
    Needed,
}

/// The stage of the search that removes a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Layer {
    Structure,
    Attributes,
    Code,
}

/// What is worked out once, from the document with which the search starts.
pub(super) struct Survey {
    rarity: Rarity,
    references: InferredReferences,
    customs: Customs,
}

impl Survey {
    pub fn new(document: &Document) -> Self {
        Self {
            rarity: Rarity::new(document),
            references: InferredReferences::new(document),
            customs: Customs::new(document),
        }
    }
}

pub(crate) struct Outline<'a> {
    pub document: &'a Document,
    plan: &'a Plan,
    /// It counts as needed, without a run, until all around it has been pruned.
    pub pinned: Option<Id>,
    survey: &'a Survey,
    marks: Vec<Vec<Mark>>,
    /// What would go with a node: the files that it links to, and the definitions that it alone uses.
    linked: FxHashMap<Id, Weight>,
    /// Each deferred definition that has one use, with that use. Sorted.
    only_uses: Vec<(Id, Id)>,
    only_mentions: FxHashMap<Id, Mention>,
    /// The elements that others seem to refer to, and what holds them without holding those others.
    referred_to: FxHashSet<Id>,
    /// The same the other way round, by the element or statement around the use.
    owned: FxHashMap<Id, Vec<Id>>,
    /// Definitions that will go with their uses, unless one of those proves needed.
    deferred_definitions: FxHashSet<Id>,
    /// Definitions that a needed node may use, with the chance that it does.
    wanted: FxHashMap<Id, f32>,
    /// The nodes that their parents most likely require.
    customary: FxHashSet<Id>,
    /// Each of these goes only with what it is about: an entry of a package's index, or a DTD's declaration in use.
    listings: FxHashSet<Id>,
    /// The nodes that mention a variable, whose definition may go with them.
    names: FxHashSet<Id>,
    /// There is a script, and that it runs is assumed and has not been seen.
    pub has_assumptions: bool,
    /// The large scripts.
    libraries: Vec<Id>,
    /// They are not to be opened yet.
    defers_libraries: bool,
}

impl<'a> Outline<'a> {
    pub(super) fn new(document: &'a Document, knowledge: &Knowledge, plan: &'a Plan, survey: &'a Survey) -> Self {
        let mut marks = Vec::new();
        for (file, source) in document.sources() {
            marks.resize(file as usize, Vec::new());
            marks.push(vec![Mark::Unknown; source.tree.len() as usize]);
        }
        let (linked, only_uses, owned, deferred_definitions, wanted) = Default::default();
        let variables = document.sources().flat_map(|(file, source)| {
            let mentions = source.tree.mentions.iter().filter(|it| it.symbol.space == Space::Variable);
            mentions.map(move |mention| Id { file, node: mention.node })
        });
        let (libraries, has_callers) = libraries::find(document);
        let has_script = document
            .sources()
            .any(|(_, source)| source.tree.mentions.iter().any(|it| it.symbol.space == Space::Script));
        let mut outline = Self {
            document,
            plan,
            pinned: document.pinned(),
            survey,
            only_mentions: FxHashMap::default(),
            referred_to: FxHashSet::default(),
            marks,
            linked,
            only_uses,
            owned,
            deferred_definitions,
            wanted,
            customary: FxHashSet::default(),
            listings: document.listings().chain(references::declarations_in_use(document, knowledge)).collect(),
            names: variables.collect(),
            has_assumptions: has_script && knowledge.facts.is_empty() && knowledge.assumes_that_code_runs(),
            libraries,
            defers_libraries: has_callers && !knowledge.libraries_are_released(),
        };
        outline.read(knowledge);
        outline.follow_customs(knowledge);
        outline.follow_references(knowledge);
        if knowledge.may_check_references() {
            outline.follow_inferred_references();
        }
        outline.weigh_definitions();
        outline.weigh_links();
        outline
    }

    pub fn mark(&self, id: Id) -> Mark {
        self.marks[id.file as usize][id.node as usize]
    }

    /// Marks a node and its ancestors.
    fn raise(&mut self, id: Id, mark: Mark) {
        let (tree, marks) = (&self.document.source(id.file).tree, &mut self.marks[id.file as usize]);
        for node in std::iter::once(id.node).chain(tree.ancestors(id.node)) {
            if marks[node as usize] >= mark {
                break;
            }
            marks[node as usize] = mark;
        }
    }

    /// Marks the nodes that runs have told something about.
    fn read_rejections(&mut self, knowledge: &Knowledge) {
        let document = self.document;
        // The first and last member of each suspect group.
        let mut ends: Vec<Option<(Id, Id)>> = vec![None; knowledge.suspect_count()];
        for id in document.ids() {
            let key = knowledge.key(document, id);
            if knowledge.is_blocked(key) {
                self.marks[id.file as usize][id.node as usize] = Mark::Blocked;
            } else if knowledge.broke_something_else(key) && self.may_be_customary(id) {
                // Its parent requires it, which does not show that the parent is needed.
                self.customary.insert(id);
            } else if knowledge.is_rejected(key) {
                self.raise(id, Mark::Needed);
            } else if let Some((group, _)) = knowledge.suspicion(key) {
                if id.node != 0 {
                    self.raise(id.at(document[id].parent), Mark::Opened);
                }
                self.marks[id.file as usize][id.node as usize] = Mark::Suspect;
                ends[group] = Some((ends[group].map_or(id, |(first, _)| first), id));
            }
        }
        for (first, last) in ends.into_iter().flatten().filter(|(first, last)| first.file == last.file) {
            let tree = &document.source(first.file).tree;
            if let Some(holder) = tree.ancestors(last.node).find(|&outer| tree.holds(outer, first.node)) {
                self.raise(first.at(holder), Mark::Needed);
            }
        }
    }

    fn read(&mut self, knowledge: &Knowledge) {
        let document = self.document;
        if !knowledge.is_blank() {
            self.read_rejections(knowledge);
        }
        if let Some(pinned) = self.pinned {
            self.raise(pinned, Mark::Needed);
        }
        for (file, source) in document.sources() {
            if source.file.is_required() {
                self.raise(Id::root(file), Mark::Needed);
            }
            if source.kept.is_empty() {
                continue;
            }
            for node in source.tree.ids() {
                if source.touches_kept(source.tree[node].span) {
                    self.raise(Id { file, node }, Mark::Needed);
                }
            }
        }
    }

    /// The elements and statements that hold the only use of a definition.
    pub fn users(&self) -> impl Iterator<Item = Id> {
        let mut users: Vec<Id> = self.owned.keys().copied().collect();
        users.sort_unstable();
        users.into_iter()
    }

    /// Each definition that goes with its one use, with the file and the mention of that use.
    pub fn only_uses(&self) -> impl Iterator<Item = (Id, u32, Mention)> {
        self.only_uses.iter().map(|(definition, user)| (*definition, user.file, self.only_mentions[definition]))
    }

    /// Whether a part that may still go seems to refer to it, or to something in it.
    pub fn is_referred_to(&self, id: Id) -> bool {
        self.referred_to.contains(&id)
    }

    /// The definitions that only this element or statement uses.
    pub fn owned(&self, id: Id) -> &[Id] {
        self.owned.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether it is a definition that is left alone until the fate of its uses is known.
    pub fn is_deferred_definition(&self, id: Id) -> bool {
        self.deferred_definitions.contains(&id) && !self.wanted.contains_key(&id)
    }

    pub fn is_deferred_library(&self, id: Id) -> bool {
        self.defers_libraries && self.libraries.contains(&id)
    }

    pub fn has_deferred_libraries(&self) -> bool {
        self.defers_libraries && !self.libraries.is_empty()
    }

    pub fn libraries(&self) -> &[Id] {
        &self.libraries
    }

    /// Whether a pass may offer to remove the node.
    pub fn may_remove(&self, id: Id) -> bool {
        self.document.can_remove(id) && self.plan.may_remove(self.document[id].kind) && !self.listings.contains(&id)
    }

    pub fn goes_with_last_use(&self, id: Id) -> bool {
        self.deferred_definitions.contains(&id)
    }

    /// The chance that a needed node uses this definition.
    pub fn wanted(&self, id: Id) -> f32 {
        self.wanted.get(&id).copied().unwrap_or(0.0)
    }

    /// Whether runs have shown that it is needed.
    pub fn is_proven_needed(&self, id: Id) -> bool {
        self.mark(id) == Mark::Needed
    }

    /// Whether it is needed, or stays for as long as a needed ancestor does.
    pub fn is_needed(&self, id: Id) -> bool {
        let mut above = std::iter::once(id.node).chain(self.document.source(id.file).tree.ancestors(id.node));
        let decides = |&node: &NodeId| self.mark(id.at(node)) == Mark::Needed || !self.is_fixed(id.at(node));
        above.find(decides).is_some_and(|node| self.mark(id.at(node)) == Mark::Needed)
    }

    /// Whether the search does not try to remove it, and looks at its children in its place.
    pub fn is_fixed(&self, id: Id) -> bool {
        let node = &self.document[id];
        // One byte of code is not worth a run.
        let is_petty = node.kind.is_code()
            && matches!(node.removal, Removal::Fill(_))
            && (node.gain() < 2 || node.is(Flags::TEXTUAL));
        let is_name = || node.kind == Kind::Expression && self.names.contains(&id);
        !self.may_remove(id)
            || self.is_customary(id)
            || node.kind == Kind::Value
            // A script or style is hardly ever needed empty, and its statements can still go.
            || (node.kind == Kind::Code && node.after > id.node + 1)
            || (node.kind == Kind::Block && node.removal != Removal::Cut)
            || self.mark(id) == Mark::Blocked
            || (is_petty && !is_name())
    }

    /// `None` for white space, which the last stages see to.
    pub fn layer(&self, id: Id) -> Option<Layer> {
        let (tree, node) = (&self.document.source(id.file).tree, &self.document[id]);
        let holds_block = || tree.descendants(id.node).any(|inner| tree[inner].kind == Kind::Block);
        match node.kind {
            Kind::Space => None,
            _ if id.node != 0 && tree[node.parent].is(Flags::TEXTUAL) => None,
            // If its expression proves needed, so is the attribute, with no run of its own.
            Kind::Attribute if node.is(Flags::VITAL) && node.after > id.node + 2 => {
                Some(if node.inner.len() < LARGE_EXPRESSION { Layer::Code } else { Layer::Structure })
            }
            Kind::Attribute | Kind::Namespace | Kind::Value => Some(Layer::Attributes),
            Kind::Part if tree[node.parent].kind == Kind::Declaration => Some(Layer::Attributes),
            Kind::Expression | Kind::Part if node.span.len() < LARGE_EXPRESSION && !holds_block() => Some(Layer::Code),
            _ => Some(Layer::Structure),
        }
    }
}
