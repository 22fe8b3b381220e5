//! Emptying functions. In a library, the statements at the top depend on each other, so few can go
//! at first. Most functions never run, though, and with their bodies go those dependencies.

use super::memory::Memory;
use super::moves::{Action, Move};
use super::outline::{Mark, Outline};
use crate::document::key_of;
use crate::edit::Id;
use crate::tree::{Filler, Kind, Removal};

/// In bytes. In a shorter script, removing statements gets there as soon.
const SMALLEST_SCRIPT: u32 = 16 * 1024;
/// This many suspect groups at once show that removing statements does not get far.
const TANGLED: f32 = 5.0;
const SMALLEST_BODY: u32 = 64;

pub(super) fn is_tangled(memory: &mut Memory) -> bool {
    memory.first_size(key_of("tangle"), memory.suspect_count() as f32) >= TANGLED
}

/// The outermost bodies that are not known to be needed, in the large scripts that are.
pub(super) fn moves(outline: &Outline<'_>, memory: &mut Memory) -> Vec<Move> {
    if !is_tangled(memory) {
        return Vec::new();
    }
    let (document, mut bodies) = (outline.document, Vec::new());
    for (file, source) in document.sources() {
        let (tree, mut node, mut script_end) = (&source.tree, 0, 0);
        while node < tree.len() {
            let (id, found) = (Id { file, node }, &tree[node]);
            let is_needed = outline.mark(id) == Mark::Needed;
            let is_script =
                found.kind == Kind::Code || (node == 0 && tree.children(0).any(|it| tree[it].kind == Kind::Statement));
            if is_script && is_needed && found.span.len() >= SMALLEST_SCRIPT {
                script_end = found.after;
            }
            let is_body = node < script_end && found.removal == Removal::Fill(Filler::Braces) && !is_needed;
            bodies.extend((is_body && found.span.len() >= SMALLEST_BODY && document.can_remove(id)).then_some(id));
            node = if is_body { found.after } else { node + 1 };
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
