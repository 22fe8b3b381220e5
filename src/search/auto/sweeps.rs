//! Whole categories in one run each.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::moves::{Action, Move};
use super::outline::Outline;
use crate::document::{Document, Key, key_of};
use crate::edit::{Id, Op};
use crate::search::{Pass, Strategy};
use crate::syntax::{Flags, Kind, Space, Spaces};

/// Each space whose unused definitions are swept, with the risk of that. Unused prefixes go with
/// the other attributes.
const SWEPT: [(Space, f32); 11] = [
    (Space::Argument, 0.03),
    (Space::Entity, 0.03),
    (Space::File, 0.05),
    (Space::Selector, 0.05),
    (Space::Declaration, 0.05),
    (Space::Mode, 0.05),
    (Space::Variable, 0.08),
    (Space::Template, 0.08),
    (Space::Markup, 0.1),
    (Space::Component, 0.15),
    (Space::Script, 0.25),
];

fn key(space: Space) -> Key {
    key_of(("unused", space))
}

/// The spaces in which the failure has shown no need for unused definitions. There, a definition
/// goes in the same run as its last use.
pub(super) fn collected(memory: &Memory, strategy: &Strategy) -> Spaces {
    let spaces =
        SWEPT.iter().filter(|(space, _)| !strategy.skip.contains(&Pass::Unused) && !memory.is_settled(key(*space)));
    spaces.fold(Spaces::default(), |spaces, &(space, _)| spaces.with(space))
}

/// What rarely matters: comments, and definitions that nothing uses.
pub(super) fn clutter(outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
    let document = outline.document;
    let unused = unused(document, collected(memory, outline.strategy));
    let comments = category(outline, memory, "remove all comments", if unused.is_empty() { 0.25 } else { 0.0 }, |id| {
        document[id].kind == Kind::Comment
    });
    comments.map(|sweep| Move { risk: 0.03, ..sweep }).into_iter().chain(unused).collect()
}

/// A sweep for each of `spaces` that has unused definitions.
fn unused(document: &Document, spaces: Spaces) -> Vec<Move> {
    let (dead, mut found) = (document.unused(spaces), Spaces::default());
    for (file, source) in document.sources().filter(|_| !dead.is_empty()) {
        let is_dead = |node| dead.binary_search(&Id { file, node }).is_ok();
        found = source
            .tree
            .definitions
            .iter()
            .filter(|it| is_dead(it.node))
            .fold(found, |found, it| found.with(it.symbol.space));
    }
    let sweep = |(space, risk)| Move {
        action: Action::Collect(space),
        ..Move::edit(key(space), Id::root(0), "unused", [], risk)
    };
    SWEPT.into_iter().filter(|&(space, _)| found.contains(space)).map(sweep).collect()
}

/// The failure has shown that it needs the definitions that are unused now.
pub(super) fn keep_unused(document: &Document, memory: &mut Memory, strategy: &Strategy) {
    for sweep in unused(document, collected(memory, strategy)) {
        memory.settle(document, &sweep, None);
    }
}

/// What often matters, but is worth a run to rule out.
pub(super) fn categories(outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
    let document = outline.document;
    let scripts = category(outline, memory, "remove all scripts", 0.2, |id| document[id].is(Flags::SCRIPT));
    let styles = category(outline, memory, "remove all styles", 0.2, |id| document[id].is(Flags::STYLE));
    // What is imported can refer back to the document, in ways that are hidden from the search.
    let is_import = |id: Id| {
        let tree = &document.source(id.file).tree;
        let is_link =
            tree[id.node].kind == Kind::Element && tree.links.iter().take(64).any(|link| link.node == id.node);
        is_link && tree.definitions.iter().any(|it| it.node == id.node && it.symbol.space == Space::Component)
    };
    let imports = category(outline, memory, "remove all imports", 0.0, is_import);
    [scripts, styles, imports].into_iter().flatten().map(|sweep| sweep.solo(true)).collect()
}

/// A sweep, if the category has several members and at least this share of the bytes.
fn category(
    outline: &Outline<'_>,
    memory: &mut Memory,
    words: &'static str,
    share: f32,
    is_member: impl Fn(Id) -> bool,
) -> Option<Move> {
    let (document, key) = (outline.document, key_of(words));
    if !memory.is_open(key) || outline.strategy.skip.contains(&Pass::Sweep) {
        return None;
    }
    let members: Vec<Id> = document.ids().filter(|&id| is_member(id) && document.can_remove(id)).collect();
    let bytes: f32 = members.iter().map(|&id| outline.bytes(id) as f32).sum();
    if members.len() < 2 || bytes < share * document.size().bytes as f32 {
        memory.finish(key);
        return None;
    }
    Some(Move::edit(key, Id::root(0), words, members.into_iter().map(Op::Remove).collect::<Vec<_>>(), 0.5))
}

/// With a whole category gone, what seemed to be used may no longer be.
pub(super) fn reopen(memory: &mut Memory) {
    SWEPT.into_iter().for_each(|(space, _)| memory.forget(key(space)));
}

/// The nodes of a category that failed, as a suspect group.
pub(super) fn members(document: &Document, ops: &[Op]) -> FxHashMap<Key, f32> {
    let ids = ops.iter().filter_map(|op| if let Op::Remove(id) = op { Some(*id) } else { None });
    ids.map(|id| (document.key(id), (document[id].span.len() as f32).sqrt())).collect()
}
