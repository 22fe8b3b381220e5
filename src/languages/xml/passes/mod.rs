//! The passes for XML, DTDs and schemas.

mod definitions;
mod new_root;

use crate::engine::Pass;

pub(crate) const ALL: &[&dyn Pass] = &[&new_root::NewRoot, &definitions::ENTITIES, &definitions::GROUPS];
