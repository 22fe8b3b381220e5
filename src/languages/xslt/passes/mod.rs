//! The passes for stylesheets.

mod calls;
mod constants;
mod forms;
mod functions;
mod operands;
mod sources;
mod templates;
mod variables;

use super::instruction::{Instruction, instructions, stylesheets};
use crate::engine::Pass;

pub(crate) const ALL: &[&dyn Pass] = &[
    &calls::CHAINS,
    &templates::INLINE,
    &templates::START_AT,
    &templates::MOVE_RULE,
    &templates::MATCH_LOOP,
    &variables::INLINE,
    &functions::INLINE,
    &operands::STAND_INS,
    &forms::SHORTER_FORMS,
    &constants::CONSTANTS,
    &sources::REQUIRED_PARTS,
];
