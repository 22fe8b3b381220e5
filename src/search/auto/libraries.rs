//! Large scripts. In a library, the statements at the top depend on each other, so few can go at
//! first. Most functions never run, though, and with their bodies go those dependencies. The less
//! the page asks of a library, the fewer run, so the page comes first.

use super::memory::Memory;
use super::moves::{Action, Move};
use super::outline::{Mark, Outline};
use crate::document::{Document, Key, key_of};
use crate::edit::Id;
use crate::syntax::{Filler, Flags, Kind, Removal};

/// In bytes. In a shorter script, removing statements gets there as soon.
const SMALLEST_LIBRARY: u32 = 16 * 1024;
/// This many suspect groups at once show that removing statements does not get far.
const TANGLED: f32 = 5.0;
const SMALLEST_BODY: u32 = 64;

fn scripts(document: &Document) -> impl Iterator<Item = Id> {
    let may_hold_library = document.size().bytes >= SMALLEST_LIBRARY as usize;
    let sources = document.sources().filter(move |_| may_hold_library);
    sources.flat_map(|(file, source)| {
        let (tree, is_script) = (&source.tree, source.language().is_script());
        let is_inline = |&node: &u32| tree[node].kind == Kind::Code && tree[tree[node].parent].is(Flags::SCRIPT);
        let inline = tree.ids().take(if is_script { 0 } else { usize::MAX }).filter(is_inline);
        is_script.then_some(0).into_iter().chain(inline).map(move |node| Id { file, node })
    })
}

fn is_large(document: &Document, script: Id) -> bool {
    document[script].span.len() >= SMALLEST_LIBRARY
}

fn released() -> Key {
    key_of("libraries")
}

/// The large scripts that stay whole for now, since a small one may be what calls them.
pub(super) fn shelved(document: &Document, memory: &Memory) -> Vec<Id> {
    if !memory.is_open(released()) {
        return Vec::new();
    }
    let (large, small): (Vec<Id>, Vec<Id>) = scripts(document).partition(|&script| is_large(document, script));
    if small.is_empty() { Vec::new() } else { large }
}

/// Ends the wait, once all around the libraries is done.
pub(super) fn release(memory: &mut Memory) {
    memory.finish(released());
}

pub(super) fn is_tangled(memory: &mut Memory) -> bool {
    memory.first_size(key_of("tangle"), memory.suspect_count() as f32) >= TANGLED || !memory.is_open(released())
}

/// The outermost bodies that are not known to be needed, in the large scripts that are.
pub(super) fn bodies(outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
    if !is_tangled(memory) {
        return Vec::new();
    }
    let (document, mut bodies) = (outline.document, Vec::new());
    let is_due = |&script: &Id| is_large(document, script) && outline.is_needed(script) && !outline.is_shelved(script);
    for script in scripts(document).filter(is_due) {
        let mut id = script;
        while id.node < document[script].after {
            let found = &document[id];
            let is_body = found.removal == Removal::Fill(Filler::Braces) && outline.mark(id) != Mark::Needed;
            bodies.extend((is_body && found.span.len() >= SMALLEST_BODY && document.can_remove(id)).then_some(id));
            id.node = if is_body { found.after } else { id.node + 1 };
        }
    }
    let mass = |id: Id| (document[id].span.len() as f32).sqrt();
    let total = memory.first_size(key_of("bodies"), bodies.iter().copied().map(mass).sum());
    let empty = |id: Id| {
        let risk = (2.0 * mass(id) / total).min(0.8);
        Move {
            action: Action::Remove,
            gain: document[id].span.len(),
            ..Move::edit(document.key(id), id, "empty", [], risk)
        }
    };
    bodies.into_iter().rev().map(empty).collect()
}
