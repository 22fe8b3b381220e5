//! Whole categories in one run each.

use rustc_hash::FxHashMap;

use crate::Outcome;
use crate::document::{Document, Key};
use crate::edit::{Id, Op};
use crate::engine::{Action, Context, Effect, Knowledge, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Flags, Kind, Space};

const RISK_OF_COMMENTS: f32 = 0.03;
const RISK_OF_A_CATEGORY: f32 = 0.5;
/// The share of the bytes from which comments, or scripts or styles, are worth a run of their own.
const LEAST_SHARE_OF_COMMENTS: f32 = 0.25;
const LEAST_SHARE_OF_A_CATEGORY: f32 = 0.2;
/// Imports stand at the top of a file, so only so many of its links are looked at.
const MOST_IMPORTS: usize = 64;

/// Removes all comments, which rarely matter.
pub(super) struct Comments;

impl Pass for Comments {
    fn spec(&self) -> Spec {
        let step = "removing comments and what is unused";
        Spec { name: "comments", step, skip: Some(Skip::Sweep), stage: Stage::CLUTTER, effect: Effect::RemovesOnly }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        if cx.knowledge.has_begun_after(Stage::CLUTTER) {
            return Vec::new();
        }
        // Beside unused definitions they cost no run of their own, however few they are.
        let has_company = !cx.document.unused(cx.knowledge.collected_spaces()).is_empty();
        let least_share = if has_company { 0.0 } else { LEAST_SHARE_OF_COMMENTS };
        let sweep = sweep(cx, "remove all comments", least_share, |id| cx.document[id].kind == Kind::Comment);
        sweep.map(|sweep| Move { risk: RISK_OF_COMMENTS, ..sweep }).into_iter().collect()
    }
}

/// Removes all scripts, all styles or all imports. Each often matters, but is worth a run to rule out.
pub(super) struct Categories;

impl Pass for Categories {
    fn spec(&self) -> Spec {
        let step = "removing all scripts or styles";
        Spec { name: "categories", step, skip: Some(Skip::Sweep), stage: Stage::CATEGORIES, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        if cx.knowledge.has_begun_after(Stage::CATEGORIES) {
            return Vec::new();
        }
        let document = cx.document;
        // What is imported can refer back to the document, in ways that are hidden from the search.
        let is_import = |id: Id| {
            let tree = &document.source(id.file).tree;
            tree[id.node].kind == Kind::Element
                && tree.links.iter().take(MOST_IMPORTS).any(|link| link.node == id.node)
                && tree.definitions.iter().any(|it| it.node == id.node && it.symbol.space == Space::Component)
        };
        let sweeps = [
            sweep(cx, "remove all scripts", LEAST_SHARE_OF_A_CATEGORY, |id| document[id].is(Flags::SCRIPT)),
            sweep(cx, "remove all styles", LEAST_SHARE_OF_A_CATEGORY, |id| document[id].is(Flags::STYLE)),
            sweep(cx, "remove all imports", 0.0, is_import),
        ];
        sweeps.into_iter().flatten().map(Move::solo).collect()
    }

    fn learn(&self, tried: &[Move], outcome: Outcome, document: &Document, knowledge: &mut Knowledge) {
        match (outcome, tried) {
            // With a whole category gone, what seemed to be used may no longer be.
            (Outcome::Fails, _) => knowledge.collect_again(),
            (_, [Move { action: Action::Edit(_, ops), class, .. }]) => {
                knowledge.suspect(document, *class, risks_of_members(document, ops), outcome);
            }
            _ => {}
        }
    }
}

/// The removal of a category, if it has several members and at least this share of the bytes.
fn sweep(cx: &Context<'_>, name: &'static str, least_share: f32, is_member: impl Fn(Id) -> bool) -> Option<Move> {
    let members: Vec<Id> = cx.document.ids().filter(|&id| is_member(id) && cx.document.can_remove(id)).collect();
    let bytes: f32 = members.iter().map(|&id| cx.outline.bytes(id) as f32).sum();
    let is_worth_a_run = members.len() >= 2 && bytes >= least_share * cx.document.size().bytes as f32;
    let ops: Vec<Op> = members.into_iter().map(Op::Remove).collect();
    is_worth_a_run.then(|| Move::edit(cx, name, Id::root(0), ops, RISK_OF_A_CATEGORY))
}

/// Larger members are likelier to be the needed one, but less than in proportion.
fn risks_of_members(document: &Document, ops: &[Op]) -> FxHashMap<Key, f32> {
    let ids = ops.iter().filter_map(|op| if let Op::Remove(id) = op { Some(*id) } else { None });
    ids.map(|id| (document.key(id), (document[id].span.len() as f32).sqrt())).collect()
}
