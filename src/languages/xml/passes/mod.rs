//! The passes for XML, DTDs and schemas.

mod definitions;
mod dtd_rules;
mod new_root;
mod page_sequences;
mod rectangles;
mod schemas;

use crate::engine::Pass;

pub(crate) const ALL: &[&dyn Pass] = &[
    &dtd_rules::DtdRules,
    &new_root::NewRoot,
    &definitions::ENTITIES,
    &definitions::GROUPS,
    &page_sequences::PAGE_SEQUENCES,
    &rectangles::RECTANGLES,
    &schemas::IMPORTS,
    &schemas::EXTENSIONS,
    &schemas::TYPES,
];
