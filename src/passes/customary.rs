//! Tries, late and together, the parts that every like element of the input has.

use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage, Strictness};
use crate::syntax::Kind;

/// The summed risk of them all, so that the first run takes all.
const RISK: f32 = 0.6;

pub(super) struct Customary;

impl Pass for Customary {
    fn spec(&self) -> Spec {
        let step = "removing what may be required";
        Spec { name: "customary", step, skip: Some(Skip::Prune), stage: Stage::CUSTOMARY, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let (document, outline, knowledge) = (cx.document, cx.outline, cx.knowledge);
        let is_open = |id: Id| !outline.is_proven_needed(id) && knowledge.is_open(knowledge.key(document, id));
        let is_due =
            |&id: &Id| outline.is_customary(id) && !is_surely_required(cx, id) && outline.may_remove(id) && is_open(id);
        let (texts, mut ids): (Vec<Id>, Vec<Id>) =
            document.ids().rev().filter(is_due).partition(|&id| document[id].kind == Kind::Text);
        // What a rejection has named would spoil the group.
        ids.retain(|&id| !outline.is_named_by_a_rejection(id, knowledge));
        if ids.is_empty() {
            // The texts get one run together, since each is too short for more.
            let ops: Vec<Op> = texts.iter().copied().map(Op::Remove).collect();
            let all = texts
                .first()
                .map(|&id| Move::edit(cx, "remove, with its like, the", id, ops, RISK).keyed("short texts"));
            return Vec::from_iter(all.map(Move::solo));
        }
        let risk = RISK / cx.starting_size("customary", ids.len() as f32);
        ids.into_iter().map(|id| Move::removal(cx, id, risk).in_class("customary")).collect()
    }
}

/// Whether the case would be invalid without the node, or no run could tell that it was.
pub(super) fn is_surely_required(cx: &Context<'_>, id: Id) -> bool {
    let could_hide_a_fault = cx.knowledge.strictness() == Strictness::Vague && cx.outline.is_customary(id);
    could_hide_a_fault || (!cx.plan.is_thorough && cx.knowledge.is_said_to_be_required(cx.document, id))
}
