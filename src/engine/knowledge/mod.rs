//! What the runs so far have shown.

mod partners;
mod progress;
mod requirements;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::progress::Yield;
pub(crate) use self::requirements::Strictness;
use super::tuning::{MOST_RISK, WEIGHT_OF_PRIOR};
use super::{Action, Facts, Move, Plan, Skip, Stage, Values};
use crate::Outcome;
use crate::document::{Document, Key, Origin, key_of};
use crate::edit::{Id, Op, Piece};
use crate::syntax::{Coupling, Kind, NodeId, Space, Spaces, Span};

/// The spaces in which a definition may go with its last use. Unused prefixes go with the other attributes.
const COLLECTED: [Space; 11] = [
    Space::Argument,
    Space::Entity,
    Space::File,
    Space::Selector,
    Space::Declaration,
    Space::Mode,
    Space::Variable,
    Space::Template,
    Space::Markup,
    Space::Component,
    Space::Script,
];

/// The outcome of each rejected move, by its key. That of a node's removal is the node's own key.
pub(crate) type Needs = FxHashMap<Key, Outcome>;

/// When and how a move was rejected.
#[derive(Clone, Copy)]
struct Rejection {
    version: u32,
    outcome: Outcome,
}

/// Moves that were rejected together, with their risks.
#[derive(Clone)]
struct Suspect {
    risks: Arc<FxHashMap<Key, f32>>,
    outcome: Outcome,
    /// Their class, and the sum of their risks when they were tried.
    class: (u32, f32),
    /// The document that they were tried on.
    texts: Vec<Arc<String>>,
}

/// How many moves of a class were expected to be rejected, and how many were.
#[derive(Clone, Copy, Default)]
struct Experience {
    expected: f32,
    rejected: f32,
    /// How many were rejected since one was accepted.
    streak: u32,
    /// Whether one of them has made a run fail otherwise.
    has_broken: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    rejected: FxHashMap<Key, Rejection>,
    /// Moves that give no valid, smaller candidate, with the version that showed it.
    blocked: FxHashMap<Key, u32>,
    done: FxHashSet<Key>,
    suspects: Vec<Suspect>,
    experience: FxHashMap<u32, Experience>,
    starting_sizes: FxHashMap<Key, f32>,
    /// Needed text by the origins of its ends. It keeps its key while it is trimmed.
    texts: BTreeMap<Origin, (Origin, Key)>,
    /// For a needed element of plain data, its values that stood elsewhere too, and how often.
    shared_values: FxHashMap<Key, Arc<[(String, usize)]>>,
    /// Those of the latest trace.
    pub facts: Arc<Facts>,
    pub values: Arc<Values>,
    /// Counts accepted candidates.
    pub version: u32,
    /// For each stage and file that have had a run, the rejections since one was accepted.
    streaks: BTreeMap<(Stage, u32), u32>,
    yields: FxHashMap<(Stage, Kind), Yield>,
    /// The most suspect groups that there have been at once.
    most_suspects: usize,
    libraries_are_released: bool,
    doubts_that_code_runs: bool,
    has_seen_other_failure: bool,
    strictness: Strictness,
    has_complained_of_references: bool,
    /// The roles that a rejection has named, and whether it called them required.
    required: FxHashMap<Key, bool>,
    collects_unused: bool,
    /// The last version that may have changed what other parts are needed for.
    disturbed: u32,
    /// The last version that changed more than the layout or the spelling.
    changed: u32,
    /// The last version that has less code or fewer definitions than the one before it.
    unlinked: u32,
}

impl Knowledge {
    pub(super) fn new(plan: &Plan, strictness: Strictness) -> Self {
        Self { collects_unused: plan.includes(Skip::Unused), strictness, ..Self::default() }
    }

    /// Names the removal of a node. A needed text keeps its key while it is trimmed.
    pub fn key(&self, document: &Document, id: Id) -> Key {
        if document[id].kind == Kind::Text && !self.texts.is_empty() {
            let space = document[id].span.len() - document.text(id).trim_ascii_start().len() as u32;
            let origin = document.source(id.file).origin(document[id].span.start + space);
            if let Some((_, &(_, key))) =
                self.texts.range(..=origin).next_back().filter(|(_, (last, _))| origin <= *last)
            {
                return key;
            }
        }
        document.key(id)
    }

    pub fn is_blank(&self) -> bool {
        self.rejected.is_empty() && self.suspects.is_empty() && self.blocked.is_empty()
    }

    pub fn is_rejected(&self, key: Key) -> bool {
        self.rejected.contains_key(&key)
    }

    /// Whether a move was rejected because the run went wrong in another way.
    pub fn broke_something_else(&self, key: Key) -> bool {
        self.rejection(key) == Some(Outcome::FailsOtherwise)
    }

    /// The outcome that rejected a move.
    pub fn rejection(&self, key: Key) -> Option<Outcome> {
        self.rejected.get(&key).map(|rejection| rejection.outcome)
    }

    pub(super) fn needs(&self, document: &Document) -> Needs {
        let required = document.ids().filter(|&id| self.is_said_to_be_required(document, id));
        let required = required.map(|id| (document.key(id), Outcome::FailsOtherwise));
        required.chain(self.rejected.iter().map(|(&key, rejection)| (key, rejection.outcome))).collect()
    }

    pub fn is_blocked(&self, key: Key) -> bool {
        self.blocked.contains_key(&key)
    }

    pub fn is_open(&self, key: Key) -> bool {
        !self.is_rejected(key) && !self.is_blocked(key) && !self.done.contains(&key)
    }

    /// Whether the document has changed in a way that could let a rejected move be accepted.
    pub fn is_stale(&self, key: Key) -> bool {
        match (self.blocked.get(&key), self.rejected.get(&key)) {
            (Some(&version), _) => version < self.version,
            (_, Some(rejected)) => match rejected.outcome {
                Outcome::Passes => rejected.version < self.disturbed,
                // Something else went wrong, so it may work once other parts are gone.
                Outcome::FailsOtherwise => rejected.version < self.changed,
                // A second try would most likely wait out the limit again.
                _ => false,
            },
            _ => false,
        }
    }

    pub(super) fn starting_size(&self, list: Key) -> f32 {
        self.starting_sizes.get(&list).copied().unwrap_or(0.0)
    }

    pub(super) fn remember_sizes(&mut self, sizes: FxHashMap<Key, f32>) {
        self.starting_sizes.extend(sizes);
    }

    /// Names the removal of all unused definitions in a space.
    pub fn key_of_collecting(space: Space) -> Key {
        key_of(("unused", space))
    }

    /// The spaces in which the failure has shown no need for unused definitions. There, a
    /// definition goes in the same run as its last use.
    pub fn collected_spaces(&self) -> Spaces {
        let is_collected = |space: &Space| self.collects_unused && !self.is_rejected(Self::key_of_collecting(*space));
        COLLECTED.into_iter().filter(is_collected).fold(Spaces::default(), Spaces::with)
    }

    /// Forgets that the failure needed unused definitions.
    pub fn collect_again(&mut self) {
        for space in COLLECTED {
            self.rejected.remove(&Self::key_of_collecting(space));
        }
    }

    pub(super) fn libraries_are_released(&self) -> bool {
        self.libraries_are_released
    }

    /// Ends the wait of the libraries, once all around them is done.
    pub(super) fn release_libraries(&mut self) {
        self.libraries_are_released = true;
    }

    /// Whether to leave the moves that would only stop a script before it fails.
    ///
    /// Without a trace, the failure may come before anything runs, so this holds only until the main work is done.
    pub fn assumes_that_code_runs(&self) -> bool {
        !self.facts.is_empty() || !self.doubts_that_code_runs
    }

    pub(super) fn doubt_that_code_runs(&mut self) {
        self.doubts_that_code_runs = true;
        self.blocked.clear();
    }

    /// A prior risk times `(rejected + w) / (expected + w)` for its class, where `w` is the weight of the prior.
    pub fn adjusted(&self, class: u32, risk: f32) -> f32 {
        let Experience { mut expected, mut rejected, .. } = self.experience.get(&class).copied().unwrap_or_default();
        // Each suspect group holds a needed move too, on average halfway through.
        for suspect in self.suspects.iter().filter(|suspect| suspect.class.0 == class) {
            (expected, rejected) = (expected + suspect.class.1 / 2.0, rejected + 1.0);
        }
        (risk * (rejected + WEIGHT_OF_PRIOR) / (expected + WEIGHT_OF_PRIOR)).min(MOST_RISK)
    }

    pub fn has_broken_something(&self, class: u32) -> bool {
        self.experience.get(&class).is_some_and(|experience| experience.has_broken)
    }

    pub(super) fn note_breaking(&mut self, class: u32) {
        self.experience.entry(class).or_default().has_broken = true;
    }

    pub fn has_rejections(&self, class: u32) -> bool {
        self.experience.get(&class).is_some_and(|experience| experience.rejected > 0.0)
    }

    pub(super) fn rejections_in_a_row_of(&self, class: u32) -> u32 {
        self.experience.get(&class).map_or(0, |experience| experience.streak)
    }

    pub fn suspect_count(&self) -> usize {
        self.suspects.len()
    }

    /// The suspect group that a move is in, and its risk there.
    pub fn suspicion(&self, key: Key) -> Option<(usize, f32)> {
        self.suspects.iter().enumerate().find_map(|(index, suspect)| Some((index, *suspect.risks.get(&key)?)))
    }

    /// Whether the failure has survived all other moves of its group.
    pub fn is_last_suspect(&self, key: Key) -> bool {
        self.suspects.iter().any(|suspect| suspect.risks.len() == 1 && suspect.risks.contains_key(&key))
    }

    /// A smaller group explains the one that it came from, whose other moves are unknown again.
    fn release(&mut self, key: Key) -> Option<Suspect> {
        self.suspicion(key).map(|(index, _)| self.suspects.remove(index))
    }

    /// Tells whether that narrows anything down. It does not if copied nodes share their keys.
    pub fn suspect(
        &mut self,
        document: &Document,
        class: u32,
        mut risks: FxHashMap<Key, f32>,
        outcome: Outcome,
    ) -> bool {
        let outer = risks.keys().next().and_then(|&key| self.release(key));
        if let Some(outer) = &outer {
            risks.iter_mut().for_each(|(key, risk)| *risk = outer.risks.get(key).copied().unwrap_or(*risk));
        }
        let is_narrower = outer.is_none_or(|outer| risks.len() < outer.risks.len());
        let class = (class, risks.values().sum::<f32>().min(1.0));
        self.suspects.push(Suspect { risks: Arc::new(risks), outcome, class, texts: texts(document) });
        is_narrower
    }

    /// `outcome` is `None` where the move is all that is left of a suspect group.
    pub fn reject(&mut self, document: &Document, tried: &Move, outcome: Option<Outcome>) {
        let group = self.release(tried.key);
        let (outcome, tried_on) = match (outcome, group) {
            (None, Some(group)) => (Some(group.outcome), group.texts),
            _ => (outcome, texts(document)),
        };
        let outcome = outcome.unwrap_or(Outcome::Passes);
        self.blocked.remove(&tried.key);
        if self.rejected.insert(tried.key, Rejection { version: self.version, outcome }).is_none() {
            let experience = self.experience.entry(tried.class).or_default();
            experience.expected += tried.risk;
            experience.rejected += 1.0;
            experience.streak += 1;
        }
        if let (Action::Remove, Kind::Element, Coupling::None) =
            (&tried.action, document[tried.id].kind, document.coupling())
        {
            self.note_partners(document, tried, &tried_on);
        }
        if let (Action::Remove, Kind::Text) = (&tried.action, document[tried.id].kind) {
            let (source, span) = (document.source(tried.id.file), document[tried.id].span);
            self.texts.insert(source.origin(span.start), (source.origin(span.end - 1), tried.key));
        }
    }

    /// The version at which a move was last tried.
    pub fn last_tried(&self, key: Key) -> u32 {
        self.blocked.get(&key).or(self.rejected.get(&key).map(|rejected| &rejected.version)).copied().unwrap_or(0)
    }

    pub fn block(&mut self, key: Key) {
        self.release(key);
        self.blocked.insert(key, self.version);
    }

    /// The accepted candidate changed more than the layout or the spelling.
    pub(super) fn note_change(&mut self) {
        self.changed = self.version;
    }

    /// The accepted candidate may have changed what other parts are needed for.
    pub(super) fn note_disturbance(&mut self) {
        self.disturbed = self.version;
    }

    /// The accepted candidate lost code or definitions, which may have referred to other parts.
    pub(super) fn note_unlinking(&mut self) {
        self.unlinked = self.version;
    }

    /// Whether code or definitions have gone since the move was rejected.
    pub fn may_have_lost_a_user(&self, key: Key) -> bool {
        self.last_tried(key) < self.unlinked
    }

    /// An expression that takes the place of a needed one, as a value takes that of its variable, is needed too.
    pub(super) fn hand_on_needs(&mut self, document: &Document, moves: &[Move]) {
        let expression = |file: u32, span: Span| {
            let tree = &document.source(file).tree;
            let is_it = |&node: &NodeId| tree[node].span == span && tree[node].kind == Kind::Expression;
            tree.around(span.start).find(is_it).map(|node| document.key(Id { file, node }))
        };
        let edits =
            moves.iter().filter_map(|next| if let Action::Edit(_, ops) = &next.action { Some(ops) } else { None });
        for op in edits.flat_map(|ops| ops.iter()) {
            let Op::Splice(file, splice) = op else { continue };
            let ([Piece::Copy(from, span)] | [Piece::Text(_), Piece::Copy(from, span), Piece::Text(_)]) =
                &splice.with[..]
            else {
                continue;
            };
            if let Some(&rejection) = expression(*file, splice.span).and_then(|old| self.rejected.get(&old))
                && let Some(new) = expression(*from, *span)
            {
                self.rejected.insert(new, rejection);
            }
        }
    }

    pub(super) fn accept(&mut self, moves: &[Move]) {
        self.version += 1;
        if let Some((index, _)) = moves.first().and_then(|first| self.suspicion(first.key)) {
            let risks = Arc::make_mut(&mut self.suspects[index].risks);
            moves.iter().for_each(|next| _ = risks.remove(&next.key));
            self.suspects.retain(|suspect| !suspect.risks.is_empty());
        }
        for next in moves {
            let experience = self.experience.entry(next.class).or_default();
            (experience.expected, experience.streak) = (experience.expected + next.risk, 0);
            if let (Action::Edit(..), 0) = (&next.action, next.id.node) {
                self.done.insert(next.key);
            }
        }
        if let [only] = moves {
            self.rejected.remove(&only.key);
            self.blocked.remove(&only.key);
        }
    }
}

fn texts(document: &Document) -> Vec<Arc<String>> {
    document.sources().map(|(_, source)| source.text.clone()).collect()
}
