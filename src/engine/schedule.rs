//! Which moves come next: those that are expected to save the most for their run.
//!
//! The stages fall into phases, and a phase waits until those before it have no move left.
//!
//! Two things hold back more. While a blamed node is pinned, only what is around it is pruned. While
//! libraries are deferred or a script is only assumed to run, the finish waits.

use rustc_hash::FxHashMap;

use super::grouping::{self, Offer};
use super::tuning::{self, COST_OF_AN_UNVERIFIED_EDIT, GAIN_THAT_ENDS_THE_COMPARISON};
use super::{Action, Context, Effect, Move, Pass, Phase, Price, Stage};
use crate::Cancel;
use crate::document::Key;
use crate::edit::Op;

pub(super) enum Choice {
    Try {
        pass: &'static dyn Pass,
        offer: Offer,
    },
    /// All other moves of its suspect group were accepted, so it counts as rejected with no run.
    Reject(Move),
}

/// A choice, with the sizes of the lists that it was made from.
pub(super) struct Scheduled {
    pub choice: Choice,
    pub sizes: FxHashMap<Key, f32>,
    stage: Stage,
    /// The bytes that it is expected to save for each run.
    score: f32,
    /// Whether it needs no run of its own.
    is_free: bool,
}

fn is_due(stage: Stage, cx: &Context<'_>) -> bool {
    let waits_for_the_pin = cx.outline.pinned.is_some() && stage > Stage::STRUCTURE;
    let is_code_unsettled = cx.outline.has_deferred_libraries() || cx.outline.has_assumptions;
    !(waits_for_the_pin || (stage.phase >= Phase::Finish && is_code_unsettled))
}

pub(super) fn next(cx: &Context<'_>) -> Option<Scheduled> {
    let plenty = GAIN_THAT_ENDS_THE_COMPARISON * cx.document.size().bytes as f32;
    let mut best: Option<Scheduled> = None;
    for passes in cx.plan.passes.chunk_by(|one, other| one.spec().stage == other.spec().stage) {
        let stage = passes[0].spec().stage;
        let competes = stage.phase == Phase::Main;
        // Listing every stage's moves takes long in a large case, and they will hardly beat a large cut.
        if best.as_ref().is_some_and(|best| !competes || best.score >= plenty) || Cancel::is_heeded_now() {
            break;
        }
        let Some(found) = is_due(stage, cx).then(|| of_stage(cx, stage, passes)).flatten() else { continue };
        if !competes {
            return Some(found);
        }
        // Inlining would make a new part of each expression that was tried, so it goes first where it is free.
        let spares_runs = found.is_free && best.as_ref().is_some_and(|best| best.stage.price == Price::Earned);
        if spares_runs || best.as_ref().is_none_or(|best| found.score > best.score) {
            best = Some(found);
        }
    }
    best
}

fn of_stage(cx: &Context<'_>, stage: Stage, passes: &[&'static dyn Pass]) -> Option<Scheduled> {
    let (mut owners, mut moves) = (Vec::new(), Vec::new());
    for &pass in passes {
        let spec = pass.spec();
        moves.extend(pass.moves(cx).into_iter().filter(|next| is_worth_trying(cx, stage, spec.effect, next)));
        owners.resize(moves.len(), pass);
    }
    let sizes = cx.take_sizes();
    if let Some(culprit) = moves.iter().find(|next| cx.knowledge.is_last_suspect(next.key)) {
        return Some(Scheduled {
            choice: Choice::Reject(culprit.clone()),
            sizes,
            stage,
            score: f32::INFINITY,
            is_free: true,
        });
    }
    let offer = grouping::best_offer(&moves, cx.knowledge, stage)?;
    let pass = owners[moves.iter().position(|next| next.key == offer.moves[0].key)?];
    let is_free = pass.spec().effect.needs_no_run(offer.chance);
    let runs = if is_free { COST_OF_AN_UNVERIFIED_EDIT } else { 1.0 };
    let score = offer.expected_gain * (f32::from(stage.eagerness) / 100.0) / runs;
    Some(Scheduled { choice: Choice::Try { pass, offer }, sizes, stage, score, is_free })
}

/// Building such a candidate would only show that it is refused, and a protected bundle has thousands of such moves.
fn touches_protected_text(cx: &Context<'_>, next: &Move) -> bool {
    let Action::Edit(_, ops) = &next.action else { return false };
    ops.iter().any(|op| match op {
        Op::Splice(file, splice) => cx.document.source(*file).touches_kept(splice.span),
        Op::Remove(id) | Op::Hoist(id, _) | Op::Lift(id, _) => {
            cx.document.source(id.file).is_kept(cx.document[*id].span)
        }
    })
}

fn is_worth_trying(cx: &Context<'_>, stage: Stage, effect: Effect, next: &Move) -> bool {
    let knowledge = cx.knowledge;

    if (knowledge.is_blocked(next.key) && !knowledge.is_stale(next.key)) || touches_protected_text(cx, next) {
        return false;
    } else if stage.price == Price::Owed {
        return true;
    }
    // A rewrite often becomes possible, or smaller, through another. So does the removal of unused
    // definitions, which every later candidate would make untested if it stayed blocked.
    let may_reopen = effect.is_rewrite() || matches!(next.action, Action::Collect(_));
    let is_unblocked = may_reopen && knowledge.is_blocked(next.key) && knowledge.is_stale(next.key);
    if !(knowledge.is_open(next.key) || is_unblocked) {
        return false;
    }
    let is_exhaustive =
        stage.price == Price::Free || (stage.price == Price::FreeInMarkup && !cx.document[next.id].kind.is_code());
    let risk = knowledge.adjusted(next.class, next.risk);
    let is_free = effect.needs_no_run(1.0 - risk);
    let chance = (1.0 - risk).max(tuning::LEAST_CHANCE_WHEN_UNTRIED);
    let in_vain = knowledge.rejections_in_a_row_of(next.class).saturating_sub(tuning::SOLO_REJECTIONS_BY_CHANCE);
    let doubt = tuning::CHANCE_LEFT_BY_A_SOLO_REJECTION.powf(in_vain as f32).max(tuning::LEAST_CHANCE_LEFT);
    let chance = if next.is_solo { chance * doubt } else { chance };
    // Where a stage has saved too little on this kind of code, its risks are too low, and only a large cut gets a run.
    let so_far = knowledge.yield_of(stage, cx.document[next.id].kind);
    let has_paid = !matches!(stage.price, Price::Earned | Price::FreeInMarkup)
        || cx.is_worth(so_far.bytes as f32, so_far.runs_to_earn());
    let (chance, runs) = match (has_paid, next.is_solo) {
        (false, _) => (tuning::LEAST_CHANCE_WHEN_UNTRIED.min(chance), 1.0),
        (true, true) => (chance, 1.0),
        (true, false) => (chance, grouping::cost_in_runs(risk)),
    };
    is_exhaustive
        || is_free
        || knowledge.is_blocked(next.key)
        || knowledge.suspicion(next.key).is_some()
        || cx.is_worth(next.gain as f32 * chance, runs)
}
