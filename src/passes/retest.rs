//! Tries a rejected move again once the document around it has changed.

use super::attributes::prefixes_in_use;
use crate::edit::Id;
use crate::engine::{Context, Effect, Mark, Move, Pass, Skip, Spec, Stage, Strictness};
use crate::syntax::{Coupling, Kind};

/// A second try seldom succeeds, so it is made only for a good part of the case.
const RISK: f32 = 0.95;
/// An element that has become empty was mostly needed for what it held, and a bare call or name for what it did.
/// The same risk serves for a whole file, and for a node without which the case only broke in another way.
const RISK_WHEN_EMPTY: f32 = 0.5;
/// In bytes. Such a leftover is short, but it makes a reader wonder what it is for.
const WORTH_WHEN_EMPTY: u32 = 20;
/// In a large result each success would start a round of hundreds, so retests end after this many in vain.
const MOST_IN_VAIN: u32 = 100;
/// In bytes. A smaller part of an expression is not worth a second run.
const SMALLEST_CODE: u32 = 33;
/// The stages whose moves are tried again, besides removals.
const RETRIED: [Stage; 3] = [Stage::UNWRAP, Stage::SHORTCUTS, Stage::SIMPLIFY];

pub(super) struct Retest;

impl Pass for Retest {
    fn spec(&self) -> Spec {
        Spec {
            name: "retest",
            step: "checking what is left",
            skip: None,
            stage: Stage::RETEST,
            effect: Effect::Removes,
        }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        if cx.knowledge.rejections_in_a_row(Stage::RETEST) >= MOST_IN_VAIN && !cx.plan.is_thorough {
            return Vec::new();
        }
        let mut moves = removals(cx);
        let is_due = |next: &Move| {
            cx.knowledge.is_stale(next.key)
                && cx.document[next.id].kind != Kind::Expression
                && !(cx.document[next.id].is_xml() && cx.knowledge.broke_something_else(next.key))
        };
        // Where the program checks data, few elements can take another's place, however the rest has changed.
        let is_checked = cx.knowledge.strictness() != Strictness::Unknown && cx.document.source(0).language().is_data();
        for stage in RETRIED.into_iter().filter(|_| !is_checked || cx.plan.is_thorough) {
            let passes = cx.plan.passes.iter().filter(|pass| pass.spec().stage == stage);
            moves.extend(
                passes.flat_map(|pass| pass.moves(cx)).filter(is_due).map(|next| Move { risk: RISK, ..next.solo() }),
            );
        }
        // They go in turn, so that a success does not send the search back to the first.
        moves.sort_by_key(|next| cx.knowledge.last_tried(next.key));
        moves
    }
}

fn removals(cx: &Context<'_>) -> Vec<Move> {
    let (document, outline) = (cx.document, cx.outline);
    let in_use = prefixes_in_use(document, |_| true);
    // Few of these runs succeed, so some are not worth making.
    let is_promising = |id: Id| match document[id].kind {
        _ if outline.is_customary(id) => false,
        Kind::Attribute | Kind::Part | Kind::Declaration
            if cx.knowledge.broke_something_else(document.key(id)) && !document[id].is_script() =>
        {
            false
        }
        _ if outline.mark(id) == Mark::Blocked => true,
        Kind::Namespace => !in_use.contains(&id),
        // Shortening it will tell as much.
        Kind::Text if cx.plan.includes(Skip::Values) => {
            document.text(id).trim_ascii().chars().nth(1).is_none() || document.coupling() == Coupling::None
        }
        Kind::Expression | Kind::Part => document[id].gain() >= SMALLEST_CODE,
        _ => true,
    };
    let tried = document.ids().filter(|&id| outline.mark(id) != Mark::Unknown && outline.may_remove(id));
    let due = tried.filter(|&id| may_have_been_freed(cx, id) && is_promising(id));
    let is_bare = |id: Id| document.text(id).chars().all(|c| c.is_alphanumeric() || "_$; \n".contains(c));
    let is_empty = |id: Id| match document[id].kind {
        Kind::File => true,
        Kind::Attribute => document.children(id).all(|value| document[value].span.is_empty()),
        // In markup with rules and no code, an element that was needed without its content still is.
        Kind::Element => {
            document.children(id).next().is_none()
                && (document.coupling() == Coupling::None || cx.knowledge.may_have_lost_a_user(document.key(id)))
        }
        Kind::Statement => {
            let ends_in_empty_block = document
                .children(id)
                .last()
                .is_some_and(|it| document[it].kind == Kind::Block && document[it].after == it.node + 1);
            let is_empty_rule =
                ends_in_empty_block && document.children(id).all(|it| document[it].kind != Kind::Expression);
            document.text(id).trim_end_matches([';', ' ', '\n']).ends_with("()") || is_bare(id) || is_empty_rule
        }
        _ => false,
    };
    let removal = |id: Id| match is_empty(id) {
        true => Move::removal(cx, id, RISK_WHEN_EMPTY).gaining(WORTH_WHEN_EMPTY),
        false if cx.knowledge.broke_something_else(cx.knowledge.key(document, id)) => {
            Move::removal(cx, id, RISK_WHEN_EMPTY)
        }
        false => Move::removal(cx, id, RISK),
    };
    due.map(|id| removal(id).in_class("retest").solo()).collect()
}

/// Whether a later change may have taken away what the node was needed for.
fn may_have_been_freed(cx: &Context<'_>, id: Id) -> bool {
    let (document, knowledge) = (cx.document, cx.knowledge);
    let (key, tree) = (knowledge.key(document, id), &document.source(id.file).tree);
    let is_needed = |id: Id| cx.outline.mark(id) == Mark::Needed;
    if cx.outline.mark(id) == Mark::Blocked {
        return knowledge.is_stale(key);
    } else if !document.children(id).any(is_needed) {
        return knowledge.is_stale(key) || knowledge.has_lost_partner(document, id, key);
    }
    // Under a schema, the children may be needed only because their parent is there.
    let has_needed_sibling = tree.content(tree[id.node].parent).any(|node| node != id.node && is_needed(id.at(node)));
    (knowledge.is_stale(key) || knowledge.is_open(key))
        && tree.coupling == Coupling::Tight
        && document[id].kind == Kind::Element
        && has_needed_sibling
        && !cx.outline.goes_with_last_use(id)
}
