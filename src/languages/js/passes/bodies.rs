//! Empties the functions of a library.
//!
//! The statements at the top of a library depend on each other, so few can go at first. Most
//! functions never run, though, and with their bodies go those dependencies.

use crate::edit::Id;
use crate::engine::{Context, Effect, Mark, Move, Pass, Phase, Price, Skip, Spec, Stage};
use crate::languages::js::rule;
use crate::syntax::{Filler, Removal};

const STAGE: Stage = Stage::new(Phase::Sweeps, 70, Price::Free);

/// In bytes.
const SMALLEST_BODY: u32 = 64;
/// How many of a library's outermost functions a failure is expected to run.
const EXPECTED: f32 = 2.0;
const MOST_RISK: f32 = 0.8;

pub(super) struct Bodies;

impl Pass for Bodies {
    fn spec(&self) -> Spec {
        let step = "emptying functions";
        Spec { name: "bodies", step, skip: Some(Skip::Prune), stage: STAGE, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        // After a trace, the functions that are left do run.
        if !cx.knowledge.pruning_has_stalled() || !cx.knowledge.facts.is_empty() {
            return Vec::new();
        }
        let is_due = |&script: &Id| cx.outline.is_needed(script) && !cx.outline.is_deferred_library(script);
        let libraries = cx.outline.libraries().iter().copied().filter(is_due);
        let bodies: Vec<Id> = libraries.flat_map(|script| outermost_bodies(cx, script)).collect();
        let mass = |id: Id| (cx.document[id].span.len() as f32).sqrt();
        let total = cx.starting_size("bodies", bodies.iter().copied().map(mass).sum());
        let empty = |id: Id| Move::removal(cx, id, (EXPECTED * mass(id) / total).min(MOST_RISK)).in_class("bodies");
        bodies.into_iter().rev().map(empty).collect()
    }
}

/// Those that are not known to be needed.
fn outermost_bodies(cx: &Context<'_>, script: Id) -> Vec<Id> {
    let (mut bodies, mut id) = (Vec::new(), script);
    while id.node < cx.document[script].after {
        let node = &cx.document[id];
        // A `try` block always runs, and emptying it would leave its shell to be searched for again.
        let is_tried = rule(&cx.document[id.at(node.parent)]) == "try_statement";
        let is_body = node.removal == Removal::Fill(Filler::Braces) && !is_tried && cx.outline.mark(id) != Mark::Needed;
        if is_body && node.span.len() >= SMALLEST_BODY && cx.document.can_remove(id) {
            bodies.push(id);
        }
        id.node = if is_body { node.after } else { id.node + 1 };
    }
    bodies
}
