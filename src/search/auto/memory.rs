//! What the runs so far have shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::moves::{Action, Move};
use crate::Outcome;
use crate::document::{Document, Key, Origin};
use crate::edit::Id;
use crate::syntax::{Coupling, Kind};

/// How many outcomes it takes for experience with a class to outweigh its prior risks.
const TRUST_IN_PRIOR: f32 = 3.0;

/// A value that stands in more places than this is a keyword, and names no partner.
const MOST_SHARED: usize = 12;

/// A move that the failure does not survive.
#[derive(Clone, Copy)]
struct Settled {
    version: u32,
    outcome: Outcome,
}

/// Moves that the failure did not survive together, with their risks.
#[derive(Clone)]
struct Suspect {
    risks: Arc<FxHashMap<Key, f32>>,
    outcome: Outcome,
    /// Their class, and the sum of their risks when they were tried.
    class: (u32, f32),
    /// The document that they were tried on.
    texts: Vec<Arc<String>>,
}

#[derive(Clone, Copy, Default)]
struct Experience {
    expected: f32,
    settled: f32,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    settled: FxHashMap<Key, Settled>,
    /// Moves that give no valid, smaller candidate, with the version that showed it.
    blocked: FxHashMap<Key, u32>,
    done: FxHashSet<Key>,
    suspects: Vec<Suspect>,
    experience: FxHashMap<u32, Experience>,
    first_sizes: FxHashMap<Key, f32>,
    /// Needed text by the origins of its ends. It keeps its key while it is trimmed.
    texts: BTreeMap<Origin, (Origin, Key)>,
    /// For a needed element of plain data, its values that stood elsewhere too, and how often.
    shared_values: FxHashMap<Key, Arc<[(String, usize)]>>,
    /// Counts accepted candidates.
    pub version: u32,
    /// Retests since the last one that succeeded.
    pub vain_retests: u32,
    /// The last version that may have changed what other parts are needed for.
    disturbed: u32,
    /// The last version that changed more than the layout or the spelling.
    changed: u32,
}

impl Memory {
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
        self.settled.is_empty() && self.suspects.is_empty() && self.blocked.is_empty()
    }

    pub fn is_settled(&self, key: Key) -> bool {
        self.settled.contains_key(&key)
    }

    pub fn is_blocked(&self, key: Key) -> bool {
        self.blocked.contains_key(&key)
    }

    pub fn is_open(&self, key: Key) -> bool {
        !self.is_settled(key) && !self.is_blocked(key) && !self.done.contains(&key)
    }

    /// Whether the document has changed in a way that could let a failed move work.
    pub fn is_stale(&self, key: Key) -> bool {
        match (self.blocked.get(&key), self.settled.get(&key)) {
            (Some(&version), _) => version < self.version,
            (_, Some(settled)) => match settled.outcome {
                Outcome::Passes => settled.version < self.disturbed,
                // Something else went wrong, so it may work once other parts are gone.
                Outcome::FailsOtherwise => settled.version < self.changed,
                // A second try would most likely wait out the limit again.
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether an element may have been needed only by another that named it, and is gone.
    pub fn has_lost_partner(&self, document: &Document, id: Id, key: Key) -> bool {
        let values = self.shared_values.get(&key).map_or(&[][..], |values| values);
        values.iter().any(|(value, count)| elsewhere(&texts(document), document.text(id), value) < *count)
    }

    /// Whether `key` is met for the first time.
    pub fn finish(&mut self, key: Key) -> bool {
        self.done.insert(key)
    }

    /// The largest size that the list with this key has had.
    pub fn first_size(&mut self, key: Key, size: f32) -> f32 {
        let first = self.first_sizes.entry(key).or_default();
        *first = first.max(size);
        *first
    }

    /// A prior risk, corrected by the experience with its class.
    pub fn adjusted(&self, class: u32, risk: f32) -> f32 {
        let Experience { mut expected, mut settled } = self.experience.get(&class).copied().unwrap_or_default();
        // Each suspect group holds a needed move too, on average halfway through.
        for suspect in self.suspects.iter().filter(|suspect| suspect.class.0 == class) {
            (expected, settled) = (expected + suspect.class.1 / 2.0, settled + 1.0);
        }
        (risk * (settled + TRUST_IN_PRIOR) / (expected + TRUST_IN_PRIOR)).min(0.95)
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
    pub fn settle(&mut self, document: &Document, failed: &Move, outcome: Option<Outcome>) {
        let group = self.release(failed.key);
        let (outcome, tried_on) = match (outcome, group) {
            (None, Some(group)) => (Some(group.outcome), group.texts),
            _ => (outcome, texts(document)),
        };
        let outcome = outcome.unwrap_or(Outcome::Passes);
        self.blocked.remove(&failed.key);
        if self.settled.insert(failed.key, Settled { version: self.version, outcome }).is_none() {
            let experience = self.experience.entry(failed.class).or_default();
            experience.expected += failed.risk;
            experience.settled += 1.0;
        }
        if let (Action::Remove, Kind::Element, Coupling::None) =
            (&failed.action, document[failed.id].kind, document.coupling())
        {
            let (source, own) = (document.source(failed.id.file), document.text(failed.id));
            let values = source.tree.descendants(failed.id.node).filter(|&it| source.tree[it].kind == Kind::Value);
            let values: Vec<&str> = values.map(|it| source.slice(source.tree[it].span)).take(MOST_SHARED + 1).collect();
            let is_telling = |value: &&&str| !value.is_empty() && values.len() <= MOST_SHARED;
            let counted =
                values.iter().filter(is_telling).map(|&value| (value.to_owned(), elsewhere(&tried_on, own, value)));
            self.shared_values
                .insert(failed.key, counted.filter(|(_, count)| (1..=MOST_SHARED).contains(count)).collect());
        }
        if let (Action::Remove, Kind::Text) = (&failed.action, document[failed.id].kind) {
            let (source, span) = (document.source(failed.id.file), document[failed.id].span);
            self.texts.insert(source.origin(span.start), (source.origin(span.end - 1), failed.key));
        }
    }

    pub fn forget(&mut self, key: Key) {
        self.settled.remove(&key);
    }

    /// The version at which a move was last tried.
    pub fn age(&self, key: Key) -> u32 {
        self.blocked.get(&key).or(self.settled.get(&key).map(|settled| &settled.version)).copied().unwrap_or(0)
    }

    pub fn block(&mut self, key: Key) {
        self.release(key);
        self.blocked.insert(key, self.version);
    }

    pub fn accept(&mut self, moves: &[Move], keeps_meaning: bool, is_coupled: bool) {
        self.version += 1;
        if !keeps_meaning {
            self.changed = self.version;
            self.disturbed = if is_coupled { self.version } else { self.disturbed };
        }
        if let Some((index, _)) = moves.first().and_then(|first| self.suspicion(first.key)) {
            let risks = Arc::make_mut(&mut self.suspects[index].risks);
            moves.iter().for_each(|next| _ = risks.remove(&next.key));
            self.suspects.retain(|suspect| !suspect.risks.is_empty());
        }
        for next in moves {
            self.experience.entry(next.class).or_default().expected += next.risk;
            if let (Action::Edit(..), 0) = (&next.action, next.id.node) {
                self.done.insert(next.key);
            }
        }
        if let [only] = moves {
            self.settled.remove(&only.key);
            self.blocked.remove(&only.key);
        }
    }
}

fn texts(document: &Document) -> Vec<Arc<String>> {
    document.sources().map(|(_, source)| source.text.clone()).collect()
}

/// How often `value` stands in the texts outside `own`, and not as part of a longer word.
fn elsewhere(texts: &[Arc<String>], own: &str, value: &str) -> usize {
    let within = |text: &str| {
        let is_alone = |&at: &usize| {
            !text[..at].ends_with(char::is_alphanumeric) && !text[at + value.len()..].starts_with(char::is_alphanumeric)
        };
        memchr::memmem::find_iter(text.as_bytes(), value).filter(is_alone).count()
    };
    texts.iter().map(|text| within(text)).sum::<usize>().saturating_sub(within(own))
}
