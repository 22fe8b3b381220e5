//! Which moves come next: those of the first stage that has any.

use super::{Context, Move, Pass, Stage};
use crate::document::Key;

pub(super) type Listing = (Vec<(Key, &'static dyn Pass)>, Vec<Move>);

impl Stage {
    pub(super) fn is_only_for_thorough(self) -> bool {
        self >= Self::Pairs
    }
}

pub(super) fn next(cx: &Context<'_>) -> Option<Listing> {
    let stages = || cx.plan.passes.chunk_by(|one, other| one.spec().stage == other.spec().stage);
    let stage = |passes: &&[&'static dyn Pass]| passes[0].spec().stage;
    // Each cut in a text can leave white space to tidy, so that waits until all are done.
    let unfinished = stages().filter(|it| stage(it) == Stage::Text && cx.knowledge.last_stage == Some(Stage::Text));
    let is_due = |it: &&[&'static dyn Pass]| {
        (stage(it) < Stage::LongText || cx.outline.pinned.is_none())
            && (stage(it) < Stage::Leftovers || !cx.outline.has_deferred_libraries())
    };
    unfinished.chain(stages().filter(is_due)).map(|passes| open_moves(cx, passes)).find(|(_, moves)| !moves.is_empty())
}

fn open_moves(cx: &Context<'_>, passes: &[&'static dyn Pass]) -> Listing {
    let (mut owners, mut moves) = (Vec::new(), Vec::new());
    for &pass in passes {
        let stage = pass.spec().stage;
        let is_rewrite =
            matches!(stage, Stage::Shortcuts | Stage::Simplify | Stage::Evaluate | Stage::Tidy | Stage::Rename);
        // A rewrite often becomes possible, or smaller, through another.
        let is_unblocked = |key| is_rewrite && cx.knowledge.is_blocked(key) && cx.knowledge.is_stale(key);
        for next in pass.moves(cx) {
            let is_open = stage == Stage::Retest || cx.knowledge.is_open(next.key) || is_unblocked(next.key);
            if is_open && (cx.plan.is_thorough || pays(cx, stage, &next) || cx.knowledge.suspicion(next.key).is_some())
            {
                owners.push((next.key, pass));
                moves.push(next);
            }
        }
    }
    (owners, moves)
}

/// Whether a cut in code promises enough for its run.
fn pays(cx: &Context<'_>, stage: Stage, next: &Move) -> bool {
    if !matches!(stage, Stage::Code | Stage::Unwrap | Stage::HoistCode) {
        return true;
    }
    let share = cx.document.size().non_whitespace_bytes as f32 * 0.001;
    let chance = 1.0 - cx.knowledge.adjusted(next.class, next.risk);
    let expected = next.gain as f32 * chance;
    // While a library waits, its size says nothing about the code that calls it.
    let is_large = share > 1.5 && !cx.outline.has_deferred_libraries();
    if is_large && cx.document[next.id].kind.is_code() && expected < share {
        return false;
    }
    stage == Stage::Unwrap || chance > 0.3 || expected >= 0.9 || cx.outline.uses_deferred_definition(next.id)
}
