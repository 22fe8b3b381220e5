//! The passes for scripts.

mod bodies;
mod inline;
mod loop_bounds;

use crate::engine::Pass;

pub(crate) const ALL: &[&dyn Pass] = &[&bodies::Bodies, &loop_bounds::LOOP_BOUNDS, &inline::INLINE];
