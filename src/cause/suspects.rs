//! Guesses which part of a result is at fault, so that one run can confirm it.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{trimmed, words};
use crate::document::{Care, Document, Origin, Source};
use crate::edit::{Id, Op};
use crate::engine::Needs;
use crate::syntax::{Flags, Kind, Mention, Removal, Shape, Space, Spaces, Span};
use crate::{Format, Outcome};

/// Each of these is a natural logarithm of odds, and they are added up.
mod weight {
    /// The failure's message points to the node, or to one around it.
    pub const BLAMED: f64 = 3.0;
    /// The failure's message has its name or its value in quotation marks.
    pub const QUOTED: f64 = 3.0;
    /// The output holds a word of it.
    pub const PRINTED: f64 = 2.0;

    /// It is a style's declaration. Changing that is a workaround, where deleting the content that it styles is not.
    pub const STYLE: f64 = 2.0;
    /// It uses a name that is defined elsewhere, and the original may have many such uses.
    pub const USES_A_NAME: f64 = -1.5;
    /// It defines a name that the result uses. The use would be the smaller edit.
    pub const DEFINES_A_NAME: f64 = -3.0;
    /// The result passed without it. Other parts may be needed only for the case to be valid.
    pub const CURES_THE_RESULT: f64 = 4.0;
    /// It is an attribute or the text of the innermost element that the result passed without.
    pub const IN_THE_INNERMOST: f64 = 3.0;
    /// It is an attribute whose value the search has changed, so most likely any value would do.
    pub const ANY_VALUE: f64 = -2.5;
    /// It is a letter or two of text, and most likely any text would do.
    pub const ANY_TEXT: f64 = -7.0;
    /// It holds another suspect, such as an attribute, which would be the smaller edit.
    pub const HOLDS_A_SUSPECT: f64 = -4.0;
    /// For each factor of e in how often its rarest word occurs in the original.
    pub const COMMON: f64 = -0.5;
    /// For each factor of e in its size in the original.
    pub const LARGE: f64 = -0.3;
}

/// An edit that takes more than this share of a document switches it off, and does not mend it.
const LARGEST_SHARE: usize = 3;
/// In bytes. An edit of this size is small in any document.
const SMALL_EDIT: usize = 500;

/// An element with a few attributes has no more nodes than this.
const MOST_NODES_OF_ONE_THING: usize = 24;
/// In bytes. A shorter value stands in any text by chance.
const SHORTEST_QUOTED_VALUE: usize = 3;

/// A node that the result needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Suspect {
    pub in_result: Id,
    pub in_original: Id,
    /// What came of removing it from the result, if that was tried.
    pub need: Option<Outcome>,
    /// Whether it would mean anything if the original failed without it. Other texts can stand in for a
    /// fragment of text, and other uses of a name for one use, though they look nothing like it.
    pub can_show_drift: bool,
    /// It is a namespace, a use or a type that the message says nothing of. Removing it would only hide the fault.
    pub only_switches_off: bool,
    /// The failure's message quotes it, or points to it.
    pub is_named: bool,
}

/// What the failing run on the result has said.
pub(crate) struct Testimony<'a> {
    pub output: &'a str,
    /// The failure is a difference between two programs.
    pub is_a_difference: bool,
    /// What the failure's message has in quotation marks.
    pub quoted: Vec<&'a str>,
    /// The node that the message points to.
    pub blamed: Option<Id>,
}

/// The innermost parts of `result` that are nodes of `original` too, the likeliest first.
pub(crate) fn suspects(
    original: &Document,
    result: &Document,
    needs: &Needs,
    testimony: &Testimony<'_>,
) -> Vec<Suspect> {
    let Testimony { output, is_a_difference, quoted, blamed } = testimony;
    // Where processors differ on a stylesheet, its source and its literal output only bring the instruction at fault into play.
    let has_stylesheet = result.sources().any(|(_, source)| source.file.format() == Format::Xslt);
    let is_mere_data = |id: Id| *is_a_difference && has_stylesheet && !is_of_an_instruction(result, id);
    let is_blamed =
        |id: Id| blamed.is_some_and(|it| it.file == id.file && result.source(id.file).tree.holds(it.node, id.node));
    let is_quoted = |id: Id| quoted.iter().any(|value| is_named_by(result, id, value));
    // The root of the result cannot go, but in the original it may be an element like any other.
    let is_root = |id: Id| result.source(id.file).tree.root_element() == Some(id.node);
    let need = |id: Id| needs.get(&result.key(id)).copied();
    let mut parts: Vec<Id> = result.ids().filter(|&id| is_editable(result, id) || is_root(id)).collect();
    parts.retain(|&id| !is_mere_data(id));
    // What only makes the case valid does not keep the part around it from being the innermost.
    let is_telling = |id: Id| is_part(result, id) && need(id) != Some(Outcome::FailsOtherwise) && !is_mere_data(id);
    parts.retain(|&id| {
        let mut inner = result.source(id.file).tree.descendants(id.node).map(|node| id.at(node));
        inner.all(|inner| result[inner].kind.is_attribute() || !is_telling(inner))
    });
    parts.retain(|&id| result[id].kind != Kind::Element || need(id) != Some(Outcome::FailsOtherwise));
    // Such a removal takes the uses too, so it would cure a fault that lies in a use.
    parts.retain(|&id| is_quoted(id) || is_blamed(id) || !takes_its_definition_along(result, id));
    parts.retain(|&id| same_in(original, result, id).is_some_and(|found| !is_switch(original, &[found])));
    if parts.iter().any(|&id| is_telling(id) && !is_hook(result, id) && !is_root(id)) {
        parts.retain(|&id| !is_hook(result, id));
    }

    let mut counts: FxHashMap<&str, usize> =
        parts.iter().flat_map(|&id| words(result.text(id))).map(|it| (it, 0)).collect();
    for word in original.sources().flat_map(|(_, source)| words(&source.text)) {
        counts.entry(word).and_modify(|count| *count += 1);
    }
    let printed: FxHashSet<&str> = words(output).filter(|word| word.len() > 2).collect();
    let cures = |id: Id| need(id) == Some(Outcome::Passes);
    let is_innermost =
        |id: Id| cures(id) && !result.source(id.file).tree.descendants(id.node).any(|node| cures(id.at(node)));
    let score = |suspect: &Suspect| {
        let (id, text) = (suspect.in_result, result.text(suspect.in_result));
        let tree = &result.source(id.file).tree;
        // A word that the original does not have is what a cut left of a longer one.
        let rarest = words(text).map(|word| counts[word]).filter(|&count| count > 0).min().unwrap_or(1);
        let facts = [
            (weight::BLAMED, is_blamed(id)),
            (weight::STYLE, (result[id].kind, result[id].shape) == (Kind::Statement, Shape::Unique)),
            (weight::USES_A_NAME, uses_a_name(result, id)),
            (weight::DEFINES_A_NAME, defines_a_name(result, id)),
            (weight::CURES_THE_RESULT, suspect.need == Some(Outcome::Passes)),
            (
                weight::IN_THE_INNERMOST,
                suspect.need != Some(Outcome::Passes) && is_innermost(id.at(tree[id.node].parent)),
            ),
            (
                weight::ANY_VALUE,
                result[id].kind == Kind::Attribute && !words(text).eq(words(original.text(suspect.in_original))),
            ),
            (weight::ANY_TEXT, result[id].kind == Kind::Text && text.is_ascii() && text.trim().len() <= 2),
            (weight::QUOTED, is_quoted(id)),
            (weight::PRINTED, words(text).any(|word| printed.contains(word))),
            (
                weight::HOLDS_A_SUSPECT,
                parts.iter().any(|&it| it != id && it.file == id.file && tree.holds(id.node, it.node)),
            ),
        ];
        facts.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum::<f64>()
            + weight::COMMON * (rarest as f64).ln()
            + weight::LARGE * f64::from(original[suspect.in_original].span.len()).ln()
    };
    let found = parts.iter().filter_map(|&in_result| {
        let in_original = same_in(original, result, in_result)?;
        let is_fragment = result[in_result].kind == Kind::Text
            && !words(result.text(in_result)).eq(words(original.text(in_original)));
        let is_named = is_quoted(in_result) || is_blamed(in_result);
        Some(Suspect {
            in_result,
            in_original,
            need: need(in_result),
            only_switches_off: brings_into_play(result, in_result) && !is_named,
            is_named,
            can_show_drift: need(in_result) == Some(Outcome::Passes)
                && !is_fragment
                && !uses_a_name(result, in_result)
                && !is_argument(original, in_original),
        })
    });
    let mut scored: Vec<(f64, Suspect)> = found.map(|suspect| (score(&suspect), suspect)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().map(|(_, suspect)| suspect).collect()
}

/// Whether "remove this" is advice that a user can follow.
pub(super) fn is_part(document: &Document, id: Id) -> bool {
    let node = &document[id];
    let is_piece = matches!(
        node.kind,
        Kind::File | Kind::Space | Kind::Value | Kind::Code | Kind::Block | Kind::Part | Kind::Expression
    );
    // A segment of a path is no advice either.
    let is_segment =
        node.kind == Kind::Opaque && matches!(document[id.at(node.parent)].kind, Kind::Value | Kind::Opaque);
    (!is_piece || is_member(document, id))
        && !is_segment
        && !matches!(node.removal, Removal::Fill(_))
        && document.can_remove(id)
}

/// Returns true if the node is a member of an object in a script, such as `legend: 17`.
fn is_member(document: &Document, id: Id) -> bool {
    let holder = id.at(document[id].parent);
    let is_in_object = document[holder].kind == Kind::Expression && document.text(holder).starts_with('{');
    document[id].kind == Kind::Part && is_in_object && document.text(id).contains(':')
}

/// Whether it can be removed, or else be given another value.
fn is_editable(document: &Document, id: Id) -> bool {
    let is_free_attribute =
        document[id].kind == Kind::Attribute && !document.source(id.file).touches_kept(document[id].span);
    is_free_attribute || is_part(document, id)
}

/// Whether editing these nodes would switch much of the document off: they are much of it, they load another file of it,
/// they say when a template runs, or they fit a page to a phone.
pub(super) fn is_switch(document: &Document, nodes: &[Id]) -> bool {
    let loads_a_file = |&id: &Id| {
        let source = document.source(id.file);
        let is_address = matches!(source.name(id.node), "href" | "src" | "rel" | "Target" | "schemaLocation");
        let holder = if document[id].kind.is_attribute() && is_address { document[id].parent } else { id.node };
        let mut links = source.tree.links.iter().filter(|link| source.tree.holds(holder, link.node));
        let is_in_case = |path: PathBuf| document.sources().any(|(_, other)| other.file.path() == path);
        source.file.format() == Format::Binary
            || links.any(|link| link.target(source.file.path()).is_some_and(is_in_case))
    };
    let is_trigger =
        |&id: &Id| document[id].is(Flags::VITAL) && matches!(document.source(id.file).name(id.node), "match" | "mode");
    let bytes: usize = nodes.iter().map(|&id| document[id].span.len() as usize).sum();
    // One picture may be most of a document's bytes, and still be a small part of it.
    let inner_nodes: usize = nodes.iter().map(|&id| document.source(id.file).tree.descendants(id.node).len()).sum();
    let is_one_thing =
        nodes.len() == 1 && inner_nodes <= MOST_NODES_OF_ONE_THING && document[nodes[0]].kind != Kind::Text;
    (bytes > SMALL_EDIT.max(document.size().bytes / LARGEST_SHARE) && !is_one_thing)
        || nodes.iter().any(|id| loads_a_file(id) || is_trigger(id) || is_of_the_viewport(document, *id))
}

/// Returns true if the node is a page's `<meta name="viewport">`, or one of its attributes.
fn is_of_the_viewport(document: &Document, id: Id) -> bool {
    let element = if document[id].kind.is_attribute() { id.at(document[id].parent) } else { id };
    document[element].kind == Kind::Element
        && document.source(id.file).name(element.node).eq_ignore_ascii_case("meta")
        && words(document.text(element)).any(|word| word == "viewport")
}

/// Returns true if a message's quoted `value` is the node's name, or stands in its own text.
fn is_named_by(document: &Document, id: Id, value: &str) -> bool {
    let name = document.source(id.file).name(id.node);
    let is_name = name == value || name.rsplit(':').next() == Some(value);
    match document[id].kind {
        Kind::Element => is_name,
        _ => value.len() >= SHORTEST_QUOTED_VALUE && (is_name || document.text(id).contains(value)),
    }
}

/// Returns true if the node is a namespace declaration, or an attribute that refers to another part of the case.
fn brings_into_play(document: &Document, id: Id) -> bool {
    let tree = &document.source(id.file).tree;
    let is_defined =
        |symbol| document.sources().any(|(_, it)| it.tree.definitions.iter().any(|it| it.symbol == symbol));
    let is_use = |mention: &Mention| {
        is_a_name(mention.symbol.space) && document[id].span.covers(mention.label) && is_defined(mention.symbol)
    };
    match document[id].kind {
        Kind::Namespace => true,
        Kind::Attribute => tree.mentions.iter().any(is_use),
        _ => false,
    }
}

/// Returns true if the node is an instruction of a stylesheet, an attribute of one, or an attribute that holds code.
fn is_of_an_instruction(document: &Document, id: Id) -> bool {
    let (source, tree) = (document.source(id.file), &document.source(id.file).tree);
    let prefix = |node| source.name(node).split_once(':').map(|(prefix, _)| prefix);
    let is_of_xslt = |node| tree.root_element().map(prefix) == Some(prefix(node));
    source.file.format() == Format::Xslt
        && match document[id].kind {
            Kind::Element => is_of_xslt(id.node),
            Kind::Attribute => {
                is_of_xslt(id.node) || is_of_xslt(document[id].parent) || document.text(id).contains('{')
            }
            _ => false,
        }
}

fn is_a_name(space: Space) -> bool {
    matches!(space, Space::Template | Space::Variable | Space::Declaration | Space::Component)
}

fn defines_a_name(document: &Document, id: Id) -> bool {
    let tree = &document.source(id.file).tree;
    let element = if document[id].kind.is_attribute() { document[id].parent } else { id.node };
    let is_definition =
        document[id].kind != Kind::Attribute || matches!(document.source(id.file).name(id.node), "name" | "id");
    is_definition && document[id.at(element)].kind == Kind::Element && !tree.uses_of(element).is_empty()
}

/// Returns true if the node is all that a definition holds, and removing it would remove the definition too.
fn takes_its_definition_along(document: &Document, id: Id) -> bool {
    let holder = id.at(document[id].parent);
    let elements = document.children(holder).filter(|&it| document[it].kind == Kind::Element);
    let is_whole_body = document[holder].kind == Kind::Element && elements.eq([id]);
    let has_lost_the_holder = |edited: Document| edited.ids().all(|it| edited.key(it) != document.key(holder));
    is_whole_body
        && document.source(id.file).tree.definitions.iter().any(|it| it.node == holder.node)
        && document.edit(&[Op::Remove(id)], Care::References(Spaces::default())).is_some_and(has_lost_the_holder)
}

/// Without an argument the parameter's default stands in, so the original may well do without it.
fn is_argument(document: &Document, id: Id) -> bool {
    let definitions = &document.source(id.file).tree.definitions;
    let element = if document[id].kind.is_attribute() { document[id].parent } else { id.node };
    definitions.iter().any(|it| it.symbol.space == Space::Argument && it.node == element)
}

fn uses_a_name(document: &Document, id: Id) -> bool {
    let tree = &document.source(id.file).tree;
    tree.mentions.iter().any(|mention| is_a_name(mention.symbol.space) && tree.holds(id.node, mention.node))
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
    let found = home_of_inlined_code(original, result, id, found).unwrap_or(found);
    is_editable(original, found).then_some(found)
}

/// If the search has put code from elsewhere into the markup `id`, the element of `original` that had that code.
///
/// The markup itself, which is `found` in `original`, then only uses the code.
fn home_of_inlined_code(original: &Document, result: &Document, id: Id, found: Id) -> Option<Id> {
    let source = result.source(id.file);
    let own =
        |&node: &u32| source.tree[node].span.start < source.tree[id.node].inner.start || result[id].kind.is_attribute();
    let code =
        source.tree.descendants(id.node).take_while(own).find(|&node| source.tree[node].kind == Kind::Expression)?;
    let (file, offset) = source.place_in_input(source.tree[code].span.start).filter(|_| !result[id].kind.is_code())?;
    if file == found.file && original[found].span.covers(Span::new(offset, offset + 1)) {
        return None;
    }
    let tree = &original.source(file).tree;
    tree.around(offset).find(|&node| tree[node].kind == Kind::Element).map(|node| Id { file, node })
}

fn extent(source: &Source) -> Range<Origin> {
    source.origin(0)..source.origin(0) + source.text.len() as u64
}

/// Ever larger groups of the nodes of `original` that could stand in for the suspect: itself, those in the same sort of
/// place, and all that have its kind, its name and all its words. Each group starts with the suspect.
pub(crate) fn like_places(original: &Document, result: &Document, suspect: Suspect) -> Vec<Vec<Id>> {
    let (first, text) = (suspect.in_original, result.text(suspect.in_result));
    // A character outside ASCII counts as a word, since it is often all that matters in a text.
    let mut needed: FxHashSet<&str> = words(text).chain(text.matches(|c: char| !c.is_ascii())).collect();
    // An edit may have added words, as when a new root gets the declaration of its prefix.
    needed.retain(|word| original.text(first).contains(word));
    let all = places_with(original, first, &needed);
    let surroundings = |id: Id| {
        let source = original.source(id.file);
        source.tree.ancestors(id.node).take(2).map(|node| source.name(node)).collect::<Vec<_>>()
    };
    let is_whole = original[first].kind == Kind::Attribute && words(text).eq(words(original.text(first)));
    let is_close =
        |&id: &Id| surroundings(id) == surroundings(first) && (!is_whole || words(text).eq(words(original.text(id))));
    let mut groups = vec![vec![first], all.iter().copied().filter(is_close).collect(), all];
    groups.dedup();
    groups
}

fn places_with(original: &Document, first: Id, needed: &FxHashSet<&str>) -> Vec<Id> {
    let name = |id: Id| {
        let named = if original[id].kind == Kind::Text { original[id].parent } else { id.node };
        original.source(id.file).name(named)
    };
    let is_like = |&id: &Id| {
        original[id].kind == original[first].kind
            && name(id) == name(first)
            && is_editable(original, id)
            && needed.iter().all(|word| original.text(id).contains(word))
    };
    let all: Vec<Id> = original.ids().filter(is_like).collect();
    // A rule has the words of each of its properties, and a DOCTYPE those of its declarations. Only the innermost count.
    let holds = |outer: Id, inner: Id| {
        outer.file == inner.file && original.source(outer.file).tree.holds(outer.node, inner.node)
    };
    let is_innermost = |&(at, &id): &(usize, &Id)| {
        let nests = matches!(original[id].kind, Kind::Statement | Kind::Declaration);
        id != first && !holds(id, first) && (!nests || all.get(at + 1).is_none_or(|&next| !holds(id, next)))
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

/// How unusual each part is: the sum, over its words, of one over how often the word stands in the document.
pub(crate) fn oddities(document: &Document, parts: &[Id]) -> Vec<f64> {
    let names = |text| words(text).filter(|word: &&str| word.starts_with(char::is_alphabetic));
    let mut counts: FxHashMap<&str, f64> = FxHashMap::default();
    document
        .sources()
        .flat_map(|(_, source)| names(&source.text))
        .for_each(|word| *counts.entry(word).or_default() += 1.0);
    let oddity =
        |&id: &Id| names(document.text(id)).filter_map(|word| counts.get(word)).map(|count| count.recip()).sum::<f64>();
    parts.iter().map(|id| oddity(id).max(f64::EPSILON)).collect()
}

/// Other nodes cannot be read without such a one.
fn is_binding(document: &Document, id: Id) -> bool {
    matches!(document[id].kind, Kind::Namespace | Kind::Declaration)
}
