//! The edits of the original that would take a suspect out of play, from the smallest to the largest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::suspects::{Suspect, is_part, is_switch};
use super::twin::visible_remains;
use super::{Action, Cause, Change, lines_of, twin_of};
use crate::Outcome;
use crate::document::{Care, Document};
use crate::edit::{Id, Op, Splice};
use crate::syntax::{Kind, Space, Spaces, Symbol};

/// Removing a use may remove a definition around it, whose own uses then go. This many such rounds are followed.
const MOST_ROUNDS: usize = 4;
/// In bytes. Shorter values differ in one letter by design.
const SHORTEST_MISTYPED_VALUE: usize = 4;
/// Each takes a few passes over the text.
const MOST_NEAR_VALUES: usize = 8;

/// An edit of the original, which needs none of its trees any more.
pub(crate) struct Cure {
    pub cause: Cause,
    /// The nodes that it edits.
    pub places: Vec<Id>,
    splices: Vec<Op>,
    care: Care,
}

impl Cure {
    /// The edited original, and what was done to it. `None` if the edit gives no sound document.
    pub fn applied_to(&self, original: &Document) -> Option<(Document, Cause)> {
        let edited = original.edit(&self.splices, self.care)?;
        let cut = |op: &Op| if let Op::Splice(_, splice) = op { splice.span.len() as usize } else { 0 };
        let is_larger = edited.size().bytes + self.splices.iter().map(cut).sum::<usize>() < original.size().bytes;
        Some((edited, Cause { takes_uses: self.cause.takes_uses || is_larger, ..self.cause.clone() }))
    }
}

/// One way to edit a suspect.
pub(crate) struct Remedy {
    /// The result after that edit, if it can be made there.
    pub result: Option<Document>,
    /// The edit of the original: at the suspect's own place, and then at more and more like it, since a bug may stand in several.
    pub cures: Vec<Cure>,
}

/// The ways to edit the suspect itself: to mend what looks like a typing error, to remove it, to give it a common value.
///
/// `groups` are its [`like_places`](super::like_places).
pub(crate) fn remedies(original: &Document, result: &Document, suspect: Suspect, groups: &[Vec<Id>]) -> Vec<Remedy> {
    let id = suspect.in_original;
    let mut remedies = Vec::new();
    let mending = mending(original, id);
    if let Some((place, value)) = &mending {
        let change = Change { node: *place, action: Action::Replace(original[*place].inner, value.clone()) };
        let cures = Vec::from_iter(replacement(original, &[*place], value));
        remedies.push(Remedy { result: twin_of(result, original, &[change]), cures });
    }
    if is_part(original, id) && (suspect.is_named || suspect.need != Some(Outcome::FailsOtherwise)) {
        let cures = groups.iter().filter_map(|places| removal(original, places)).collect();
        remedies.push(Remedy { result: without(result, suspect.in_result), cures });
    }
    if let Some(common) = commonest_other_value(original, id).filter(|_| mending.is_none()) {
        let in_result =
            replacement(result, &[suspect.in_result], common).filter(|_| is_quoted(result, suspect.in_result));
        let cures = groups.iter().filter_map(|places| replacement(original, places, common)).collect();
        remedies.push(Remedy { result: in_result.and_then(|cure| Some(cure.applied_to(result)?.0)), cures });
    }
    remedies
}

/// The result without a part, and without what refers to that.
fn without(result: &Document, id: Id) -> Option<Document> {
    let edit = || result.edit(&[Op::Remove(id)], Care::References(Spaces::default()));
    result.can_remove(id).then(edit).flatten()
}

/// Removes the element that holds a suspect, if nothing else in that element is needed by the result.
pub(crate) fn removal_of_record(
    original: &Document,
    result: &Document,
    suspect: Suspect,
    groups: &[Vec<Id>],
) -> Remedy {
    let holder = |document: &Document, id: Id| id.at(document[id].parent);
    let in_result = holder(result, suspect.in_result);
    let is_innermost = result.children(in_result).all(|child| result[child].kind != Kind::Element);
    if !matches!(result[suspect.in_result].kind, Kind::Attribute | Kind::Text) || !is_innermost {
        return Remedy { result: None, cures: Vec::new() };
    }
    let records = |places: &Vec<Id>| places.iter().map(|&id| holder(original, id)).collect::<Vec<_>>();
    let removable = groups.iter().map(records).filter(|records| records.iter().all(|&id| is_part(original, id)));
    Remedy {
        result: without(result, in_result),
        cures: removable.filter_map(|records| removal(original, &records)).collect(),
    }
}

/// `None` if that would only switch the document off.
pub(crate) fn removal(original: &Document, places: &[Id]) -> Option<Cure> {
    let nodes = with_uses(original, places);
    if is_switch(original, &nodes) {
        return None;
    }
    let is_prefix_in_use =
        |&id: &Id| original[id].kind == Kind::Namespace && !original.source(id.file).tree.uses_of(id.node).is_empty();
    let takes_uses = nodes.len() > places.len() || places.iter().any(is_prefix_in_use);
    let cause = Cause { takes_uses, ..Cause::of_removing(original, places)? }.with_lines(lines_of(original, &nodes));
    Some(Cure {
        cause,
        places: places.to_vec(),
        splices: original.splices_removing(&nodes),
        care: Care::References(Spaces::default()),
    })
}

fn replacement(original: &Document, places: &[Id], value: &str) -> Option<Cure> {
    let span = |id: Id| original[id].inner;
    let change = |&node: &Id| Change { node, action: Action::Replace(span(node), value.to_owned()) };
    let splices = places.iter().map(|&id| Op::splice(id.file, Splice::replace(span(id), vec![value.into()])));
    let cause = Cause::of(original, &places.iter().map(change).collect::<Vec<_>>())?;
    // The value stands in the original already, and the guard would refuse it only for being longer.
    Some(Cure { cause, places: places.to_vec(), splices: splices.collect(), care: Care::None })
}

/// The nodes, and the parts that use a name which only they define. Otherwise an edit would seem to cure by breaking.
fn with_uses(document: &Document, places: &[Id]) -> Vec<Id> {
    let mut nodes = places.to_vec();
    for _ in 0..MOST_ROUNDS {
        let gone: FxHashSet<Id> = nodes.iter().copied().collect();
        let is_gone = |id: Id| {
            gone.contains(&id) || document.source(id.file).tree.ancestors(id.node).any(|it| gone.contains(&id.at(it)))
        };
        let mut is_lost: FxHashMap<Symbol, bool> = FxHashMap::default();
        for (file, source) in document.sources() {
            let named = source.tree.definitions.iter().filter(|it| it.symbol.space != Space::Prefix);
            for definition in named.filter(|it| it.symbol.space.cascades()) {
                *is_lost.entry(definition.symbol).or_insert(true) &= is_gone(Id { file, node: definition.node });
            }
        }
        for (file, source) in document.sources() {
            for mention in source.tree.mentions.iter().filter(|it| is_lost.get(&it.symbol) == Some(&true)) {
                let mut around = std::iter::once(mention.node).chain(source.tree.ancestors(mention.node));
                let user = around.find(|&node| node != 0 && source.can_remove(node)).map(|node| Id { file, node });
                nodes.extend(user.filter(|&user| !is_gone(user)));
            }
        }
        if nodes.len() == gone.len() {
            break;
        }
    }
    nodes
}

fn value_of(document: &Document, id: Id) -> &str {
    document.source(id.file).slice(document[id].inner)
}

/// Whether it is an attribute whose value could be put in any other, whatever its quotes.
fn has_plain_value(document: &Document, id: Id) -> bool {
    let is_plain = |value: &str| !value.is_empty() && !value.contains(['"', '\'', '&', '<', '$']);
    is_quoted(document, id) && is_plain(value_of(document, id))
}

fn is_quoted(document: &Document, id: Id) -> bool {
    document[id].kind == Kind::Attribute
        && document.children(id).next().is_some()
        && document.text(id).ends_with(['"', '\''])
}

/// Among the attributes of this name on elements of this name.
fn commonest_other_value(document: &Document, id: Id) -> Option<&str> {
    let name = |id: Id| document.source(id.file).name(id.node);
    let names = |id: Id| (name(id), name(id.at(document[id].parent)));
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    if has_plain_value(document, id) {
        for other in document.ids().filter(|&other| has_plain_value(document, other) && names(other) == names(id)) {
            *counts.entry(value_of(document, other)).or_default() += 1;
        }
    }
    counts.remove(value_of(document, id));
    counts.into_iter().max_by_key(|&(value, count)| (count, value)).map(|(value, _)| value)
}

/// If the attribute's value and another differ in one letter, spells the one that stands only once as the other is.
///
/// The error may be in either: in a reference, or in the name that it refers to. Gives the attribute and its new value.
fn mending(document: &Document, id: Id) -> Option<(Id, String)> {
    // A value may be a list, and a name may have a prefix.
    let names =
        |id: Id| value_of(document, id).split(' ').filter_map(move |it| Some((id, it.rsplit([':', '#']).next()?)));
    let ours: Vec<(Id, &str)> = match has_plain_value(document, id) {
        true => names(id).filter(|(_, name)| name.len() >= SHORTEST_MISTYPED_VALUE).take(MOST_NEAR_VALUES).collect(),
        false => return None,
    };
    let others = document.ids().filter(|&other| has_plain_value(document, other)).flat_map(names);
    let near =
        others.flat_map(|other| ours.iter().filter_map(move |&our| Some((our, other, place_of_typo(our.1, other.1)?))));
    let pairs = near.take(MOST_NEAR_VALUES).flat_map(|(our, other, at)| [(our, other.1, at), (other, our.1, at)]);
    let count = |text: &str| document.occurrences(text);
    // A typing error mostly makes a group of three letters that is rare in the document.
    let usualness = |name: &str, at: usize| name.get(at.saturating_sub(2)..name.len().min(at + 1)).map_or(0, count);
    let mistyped =
        pairs.filter(|&((_, wrong), right, at)| count(wrong) == 1 && usualness(wrong, at) < usualness(right, at));
    let ((place, wrong), right, _) = mistyped.min_by_key(|&((_, wrong), _, at)| usualness(wrong, at))?;
    Some((place, value_of(document, place).replacen(wrong, right, 1)))
}

/// Where one text has a letter changed, added or left out, if that is all in which the two differ.
fn place_of_typo(one: &str, other: &str) -> Option<usize> {
    let head = one.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    let rests = [one, other].map(|text| &text.as_bytes()[head..]);
    let tail = rests[0].iter().rev().zip(rests[1].iter().rev()).take_while(|(one, other)| one == other).count();
    let is_one_letter = |rest: &&[u8]| matches!(&rest[..rest.len() - tail], [] | [b'a'..=b'z' | b'A'..=b'Z']);
    (one != other && rests.iter().all(is_one_letter)).then_some(head)
}

/// The smallest part of an `expression` of the original that holds all that `result` has of it, and the result without that.
pub(crate) fn remains_of_expression(
    original: &Document,
    result: &Document,
    expression: Id,
) -> Option<(Cause, Document)> {
    let (home, span) = (original.source(expression.file), original[expression].span);
    let origins = home.origin(span.start)..home.origin(span.start) + u64::from(span.len());
    let (file, source, remains) =
        result.sources().find_map(|(file, source)| Some((file, source, visible_remains(source, origins.clone())?)))?;
    let [first, last] =
        [remains.start, remains.end - 1].map(|at| source.place_in_input(at).map_or(span.start, |it| it.1));
    let kind = original[expression].kind;
    let holds_all = |&node: &u32| home.tree[node].kind == kind && home.tree[node].span.end > last;
    let part = home.tree.around(first).find(holds_all)?;
    let instruction = source.tree.around(remains.start).find(|&node| source.tree[node].kind == Kind::Element)?;
    let holder = if kind == Kind::Expression { "instruction" } else { "" };
    let trigger = Cause { holder, ..Cause::of_removing(original, &[expression.at(part)])? };
    Some((trigger, without(result, Id { file, node: instruction })?))
}

/// The whole expression or instruction of the original from which the first bytes of an `expression` of the result have come.
pub(crate) fn expression_in_original(original: &Document, result: &Document, expression: Id) -> Option<Id> {
    let (source, span) = (result.source(expression.file), result[expression].span);
    let (file, offset) = (span.start..span.end).find_map(|at| source.place_in_input(at))?;
    let tree = &original.source(file).tree;
    let node = match result[expression].kind {
        Kind::Element => tree.around(offset).find(|&node| tree[node].kind == Kind::Element),
        _ => tree.around(offset).filter(|&node| tree[node].kind == Kind::Expression).last(),
    };
    node.map(|node| Id { file, node })
}
