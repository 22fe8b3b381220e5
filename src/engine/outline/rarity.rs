//! How unusual each part of the input is. What a document does all the time has been tested by
//! many others, so a failure is likelier to come from what it does only once.

use rustc_hash::FxHashMap;

use crate::document::{Document, Key, Origin, Source, key_of};
use crate::edit::Id;
use crate::syntax::{Flags, Kind, NodeId};

/// A trait that shows more often than this says nothing about any one place.
const MOST_SHOWINGS: u32 = 64;
/// With more kinds of trait than this, hardly any is usual.
const MOST_TRAITS: usize = 1 << 16;

/// Each trait is worth the same, and the places that show it share that worth.
#[derive(Default)]
pub(super) struct Rarity {
    /// The worth up to and including each place, in bytes: all of it is worth the input's size.
    sums: Vec<(Origin, f32)>,
}

impl Rarity {
    pub fn new(document: &Document) -> Self {
        let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
        let mut places: Vec<(Origin, Key)> = Vec::new();
        for id in document.ids() {
            let source = document.source(id.file);
            traits(source, id.node, &mut |key| {
                let count = counts.entry(key).or_default();
                *count = count.saturating_add(1);
                places.extend((*count <= MOST_SHOWINGS).then(|| (source.origin(document[id].span.start), key)));
            });
            if counts.len() > MOST_TRAITS {
                return Self::default();
            }
        }
        places.retain(|(_, key)| counts[key] <= MOST_SHOWINGS);
        places.sort_unstable();
        let worth =
            document.size().bytes as f64 / counts.values().filter(|&&count| count <= MOST_SHOWINGS).count() as f64;
        let mut sum = 0.0;
        let add = |(origin, key): (Origin, Key)| {
            sum += worth / f64::from(counts[&key]);
            (origin, sum as f32)
        };
        Self { sums: places.into_iter().map(add).collect() }
    }

    pub fn of(&self, document: &Document, id: Id) -> f32 {
        let before = |origin| {
            let count = self.sums.partition_point(|&(place, _)| place < origin);
            count.checked_sub(1).map_or(0.0, |last| self.sums[last].1)
        };
        document.source(id.file).origins(document[id].span).map(|run| before(run.end) - before(run.start)).sum()
    }
}

fn traits(source: &Source, node: NodeId, found: &mut impl FnMut(Key)) {
    let (tree, kind) = (&source.tree, source.tree[node].kind);
    let text = source.slice(tree[node].span);
    match kind {
        Kind::Element | Kind::Attribute | Kind::Namespace => {
            let (name, parent) = (source.name(node), tree[node].parent);
            found(key_of((kind, name)));
            if tree[parent].kind == Kind::Element {
                found(key_of((kind, name, source.name(parent))));
            }
        }
        Kind::Reference | Kind::Opaque => found(key_of((kind, text))),
        Kind::Cdata | Kind::Instruction => found(key_of(kind)),
        Kind::Text | Kind::Value if tree[node].is(Flags::TEXTUAL) => {
            // The letters of one script count as one.
            let mut classes: Vec<u32> =
                (text.chars().filter(|c| !c.is_ascii_alphanumeric() && !c.is_ascii_whitespace()))
                    .map(|c| if c.is_alphabetic() { u32::from(c).ilog2() } else { c.into() })
                    .collect();
            classes.sort_unstable();
            classes.dedup();
            classes.into_iter().for_each(|class| found(key_of(class)));
        }
        // A function that is called, an axis or a property.
        Kind::Expression | Kind::Statement | Kind::Part => {
            let end = text.bytes().take(64).position(|byte| !byte.is_ascii_alphanumeric() && !b"-_:".contains(&byte));
            let word = &text[..end.unwrap_or(0)];
            let is_outermost =
                tree[tree[node].parent].span.start != tree[node].span.start || !tree[tree[node].parent].kind.is_code();
            if is_outermost && (word.contains(':') || text[word.len()..].starts_with('(')) {
                found(key_of(word));
            }
        }
        _ => {}
    }
}
