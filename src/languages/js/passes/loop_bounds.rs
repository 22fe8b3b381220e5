//! A script often works a loop's bound out from the page. With a number in its place, all that it was made from can go.

use crate::edit::Id;
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage};
use crate::languages::js::bounds;
use crate::languages::js::scripts::Scripts;
use crate::syntax::Kind;

/// For a bound that no trace has seen. The small one comes first: a loop that doubles something would meet another limit
/// long before the large one.
const GUESSES: [&str; 2] = ["16", "999"];
const RISK_OF_A_GUESS: f32 = 0.5;
/// Working the bound out may have had an effect, or have waited for a layout.
const RISK_OF_WHAT_WAS_SEEN: f32 = 0.1;

pub(super) struct LoopBounds;

impl Pass for LoopBounds {
    fn spec(&self) -> Spec {
        let (name, step) = ("js-loop-bounds", "inlining");
        Spec { name, step, skip: Some(Skip::Inline), stage: Stage::SHORTCUTS, effect: Effect::Reroutes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let scripts = &Scripts::new(cx.document);
        bounds::worked_out(scripts).into_iter().flat_map(|value| numbers_for(cx, scripts, value)).collect()
    }
}

fn numbers_for(cx: &Context<'_>, scripts: &Scripts<'_>, value: Id) -> Vec<Move> {
    let (document, variable) = (cx.document, scripts.parent(value));
    let tree = &document.source(value.file).tree;
    let block = tree.ancestors(variable.node).find(|&it| matches!(tree[it].kind, Kind::Block | Kind::Code));
    let around = value.at(block.unwrap_or(0));
    // Pruning may yet take the whole block away, and then the run would be wasted.
    if !cx.outline.is_needed(around) {
        return Vec::new();
    }
    let put = |number: &str, risk: f32| {
        Move::edit(cx, "js-loop-bounds", around, [scripts.replace(value, vec![number.into()])], risk)
            .described("put a number for a loop's bound in")
            .variant((document.key(variable), number))
            .solo()
    };
    // A guess may be far larger than the real bound, which makes every later run slower.
    match cx.knowledge.values.get(&document.key(value)) {
        Some(seen) => vec![put(seen, RISK_OF_WHAT_WAS_SEEN)],
        None => GUESSES.map(|guess| put(guess, RISK_OF_A_GUESS)).into(),
    }
}
