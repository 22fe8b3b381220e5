//! Guesses which part of a result is at fault, so that one run on the original can confirm it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{trimmed, words};
use crate::document::{Document, Origin, Source};
use crate::edit::Id;
use crate::syntax::{Kind, Removal, Shape, Space};

/// Each of these is a natural logarithm of odds, and they are added up.
mod weight {
    /// The failure's message points to the node, or to one around it.
    pub const BLAMED: f64 = 3.0;
    /// The failure's message holds a word of it.
    pub const QUOTED: f64 = 2.0;
    /// It is a style's declaration. Changing that is a workaround, where deleting the content that it styles is not.
    pub const STYLE: f64 = 2.0;
    /// It uses a name that is defined elsewhere, and the original may have many such uses.
    pub const USES_A_NAME: f64 = -1.5;
    /// It is a letter or two of text, and most likely any text would do.
    pub const ANY_TEXT: f64 = -5.0;
    /// It has attributes that the result needs, and one of those would be the smaller edit.
    pub const HAS_ATTRIBUTES: f64 = -1.0;
    /// For each factor of e in how often its rarest word occurs in the original.
    pub const COMMON: f64 = -0.5;
    /// For each factor of e in its size in the original.
    pub const LARGE: f64 = -0.3;
}

/// A node that the result needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Suspect {
    pub in_result: Id,
    pub in_original: Id,
    /// Whether it would mean anything if the original failed without it. Other texts can stand in for a
    /// fragment of text, and other uses of a name for one use, though they look nothing like it.
    pub can_show_drift: bool,
}

/// The innermost parts of `result` that are nodes of `original` too, the likeliest first.
/// `output` is what the result printed, and `blamed` the node that it points to.
pub(crate) fn suspects(original: &Document, result: &Document, output: &str, blamed: Option<Id>) -> Vec<Suspect> {
    // The root of the result cannot go, but in the original it may be an element like any other.
    let is_root = |id: Id| result.source(id.file).tree.root_element() == Some(id.node);
    let mut parts: Vec<Id> = result.ids().filter(|&id| is_part(result, id) || is_root(id)).collect();
    parts.retain(|&id| {
        let mut inner = result.source(id.file).tree.descendants(id.node).map(|node| id.at(node));
        inner.all(|inner| result[inner].kind.is_attribute() || !is_part(result, inner))
    });
    parts.retain(|&id| same_in(original, result, id).is_some());
    if parts.iter().any(|&id| !is_hook(result, id)) {
        parts.retain(|&id| !is_hook(result, id));
    }

    let mut counts: FxHashMap<&str, usize> =
        parts.iter().flat_map(|&id| words(result.text(id))).map(|it| (it, 0)).collect();
    for word in original.sources().flat_map(|(_, source)| words(&source.text)) {
        counts.entry(word).and_modify(|count| *count += 1);
    }
    let printed: FxHashSet<&str> = words(output).filter(|word| word.len() > 2).collect();
    let score = |suspect: &Suspect| {
        let (id, text) = (suspect.in_result, result.text(suspect.in_result));
        let tree = &result.source(id.file).tree;
        // A word that the original does not have is what a cut left of a longer one.
        let rarest = words(text).map(|word| counts[word]).filter(|&count| count > 0).min().unwrap_or(1);
        let facts = [
            (weight::BLAMED, blamed.is_some_and(|it| it.file == id.file && tree.holds(it.node, id.node))),
            (weight::STYLE, (result[id].kind, result[id].shape) == (Kind::Statement, Shape::Unique)),
            (weight::USES_A_NAME, uses_a_name(result, id)),
            (weight::ANY_TEXT, result[id].kind == Kind::Text && text.is_ascii() && text.trim().len() <= 2),
            (weight::QUOTED, words(text).any(|word| printed.contains(word))),
            (weight::HAS_ATTRIBUTES, tree.attributes(id.node).any(|node| is_part(result, id.at(node)))),
        ];
        facts.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum::<f64>()
            + weight::COMMON * (rarest as f64).ln()
            + weight::LARGE * f64::from(original[suspect.in_original].span.len()).ln()
    };
    let found = parts.iter().filter_map(|&in_result| {
        let in_original = same_in(original, result, in_result)?;
        let is_fragment = result[in_result].kind == Kind::Text
            && !words(result.text(in_result)).eq(words(original.text(in_original)));
        Some(Suspect {
            in_result,
            in_original,
            can_show_drift: !is_fragment && !uses_a_name(result, in_result) && !is_argument(original, in_original),
        })
    });
    let mut scored: Vec<(f64, Suspect)> = found.map(|suspect| (score(&suspect), suspect)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().map(|(_, suspect)| suspect).collect()
}

/// Whether "remove this" is advice that a user can follow.
fn is_part(document: &Document, id: Id) -> bool {
    let node = &document[id];
    let is_piece = matches!(
        node.kind,
        Kind::File | Kind::Space | Kind::Value | Kind::Code | Kind::Block | Kind::Part | Kind::Expression
    );
    !is_piece && !matches!(node.removal, Removal::Fill(_)) && document.can_remove(id)
}

/// Without an argument the parameter's default stands in, so the original may well do without it.
fn is_argument(document: &Document, id: Id) -> bool {
    let definitions = &document.source(id.file).tree.definitions;
    let element = if document[id].kind.is_attribute() { document[id].parent } else { id.node };
    definitions.iter().any(|it| it.symbol.space == Space::Argument && it.node == element)
}

fn uses_a_name(document: &Document, id: Id) -> bool {
    let tree = &document.source(id.file).tree;
    let is_name = |space| matches!(space, Space::Template | Space::Variable | Space::Declaration | Space::Component);
    tree.mentions.iter().any(|mention| is_name(mention.symbol.space) && tree.holds(id.node, mention.node))
}

/// Whether the node is only what a selector or the test finds an element by, or says how code is loaded.
/// Removing it hides the failure without touching its cause.
fn is_hook(document: &Document, id: Id) -> bool {
    let source = document.source(id.file);
    let is_handle = |node| matches!(source.name(node), "class" | "id");
    match document[id].kind {
        Kind::Attribute => {
            is_handle(id.node) || matches!(source.name(document[id].parent), "script" | "link" | "style")
        }
        Kind::Element => {
            source.tree.attributes(id.node).next().is_some() && source.tree.attributes(id.node).all(is_handle)
        }
        Kind::Namespace | Kind::Declaration => true,
        _ => false,
    }
}

/// The node of `original` that a node of `result` is left of.
fn same_in(original: &Document, result: &Document, id: Id) -> Option<Id> {
    let holder_of = |run: Range<Origin>| {
        let (file, home) = original.sources().find(|(_, source)| extent(source).contains(&run.start))?;
        let mut holders = home.tree.around((run.start - home.origin(0)) as u32);
        holders.find(|&node| home.tree[node].kind == result[id].kind).map(|node| Id { file, node })
    };
    let source = result.source(id.file);
    let found = source.origins(trimmed(&source.text, result[id].span)).find_map(holder_of)?;
    is_part(original, found).then_some(found)
}

fn extent(source: &Source) -> Range<Origin> {
    source.origin(0)..source.origin(0) + source.text.len() as u64
}

/// The nodes of `original` that could stand in for the suspect, since they have its kind, its name and all its words.
/// The suspect itself is the first.
pub(crate) fn like_places(original: &Document, result: &Document, suspect: Suspect) -> Vec<Id> {
    let text = result.text(suspect.in_result);
    // A character outside ASCII counts as a word, since it is often all that matters in a text.
    let needed: FxHashSet<&str> = words(text).chain(text.matches(|c: char| !c.is_ascii())).collect();
    places_with(original, suspect.in_original, &needed)
}

/// The nodes with the kind and name of `first`, which leads the list. What has no name must have its words.
pub(crate) fn namesakes(original: &Document, first: Id) -> Vec<Id> {
    let is_named = !original.source(first.file).name(first.node).is_empty();
    places_with(original, first, &words(if is_named { "" } else { original.text(first) }).collect())
}

fn places_with(original: &Document, first: Id, needed: &FxHashSet<&str>) -> Vec<Id> {
    let name = |id: Id| {
        let named = if original[id].kind == Kind::Text { original[id].parent } else { id.node };
        original.source(id.file).name(named)
    };
    let is_like = |&id: &Id| {
        original[id].kind == original[first].kind
            && name(id) == name(first)
            && is_part(original, id)
            && needed.iter().all(|word| original.text(id).contains(word))
    };
    let all: Vec<Id> = original.ids().filter(is_like).collect();
    // A rule has the words of each of its properties, so of statements only the innermost count.
    let holds = |outer: Id, inner: Id| {
        outer.file == inner.file && original.source(outer.file).tree.holds(outer.node, inner.node)
    };
    let is_innermost = |&(at, &id): &(usize, &Id)| {
        id != first && (original[id].kind != Kind::Statement || all.get(at + 1).is_none_or(|&next| !holds(id, next)))
    };
    [first].into_iter().chain(all.iter().enumerate().filter(is_innermost).map(|(_, &id)| id)).collect()
}

/// The outermost parts within `outer`, or else in all of `original`, of which nothing is left in `result`.
pub(crate) fn removed_parts(original: &Document, result: &Document, outer: Option<Id>) -> Vec<Id> {
    let mut parts = Vec::new();
    for (file, source) in original.sources().filter(|&(file, _)| outer.is_none_or(|outer| outer.file == file)) {
        let mut surviving = result.surviving(file);
        surviving.retain(|range| !source.text[range.clone()].trim_ascii().is_empty());
        let Range { start: mut node, end } = source.tree.descendants(outer.map_or(0, |outer| outer.node));
        while node < end {
            let span = trimmed(&source.text, source.tree[node].span).range();
            let next = surviving.get(surviving.partition_point(|range| range.end <= span.start));
            let id = Id { file, node };
            if next.is_none_or(|range| range.start >= span.end) && is_part(original, id) && !is_binding(original, id) {
                parts.push(id);
                node = source.tree[node].after;
            } else {
                node += 1;
            }
        }
    }
    parts
}

/// Other nodes cannot be read without such a one.
fn is_binding(document: &Document, id: Id) -> bool {
    matches!(document[id].kind, Kind::Namespace | Kind::Declaration)
}
