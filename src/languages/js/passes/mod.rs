//! The passes for scripts.

mod bodies;
mod braces;
mod constants;
mod functions;
mod loop_bounds;
mod numbered_names;
mod observed;
mod parameters;
mod stores;
#[cfg(test)]
mod tests;
mod unread;
mod variables;

use crate::engine::{Effect, Pass, Skip, Spec, Stage};

pub(crate) const ALL: &[&dyn Pass] = &[
    &observed::Observed,
    &unread::Unread,
    &bodies::Bodies,
    &loop_bounds::LoopBounds,
    &functions::INLINE,
    &functions::INLINE_METHODS,
    &stores::FORWARD,
    &variables::INLINE,
    &parameters::UNUSED,
    &functions::Specialize,
    &constants::FOLD,
    &braces::DROP,
    &numbered_names::RENUMBER,
];

/// The chance that a rewrite is rejected, if it changes neither what runs nor in which order.
const RISK_IF_SAFE: f32 = 0.08;
/// The same if it moves code that may have an effect.
const RISK_IF_MOVED: f32 = 0.14;

const fn inlining(name: &'static str, stage: Stage) -> Spec {
    Spec { name, step: "inlining", skip: Some(Skip::Inline), stage, effect: Effect::KeepsMeaning }
}
