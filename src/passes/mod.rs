//! The passes that need no language. Those of a language are in its own folder.

mod attributes;
mod base64;
pub(crate) mod chains;
mod copies;
mod customary;
mod distance;
mod embedded;
#[cfg(test)]
mod example;
mod files;
pub(crate) mod hoist;
pub(crate) mod inline;
mod layout;
mod lift_blamed;
mod numbers;
mod proof;
mod prune;
mod rename;
pub(crate) mod rewrite;
mod sweeps;
mod text;
mod thorough;
mod tidy;
mod unused;

pub(crate) use self::layout::laid_out;
use crate::engine::Pass;

/// The table of passes. Within a stage, earlier ones have their moves tried first.
pub(crate) const ALL: &[&dyn Pass] = &[
    &sweeps::Comments,
    &unused::Unused,
    &sweeps::Categories,
    &lift_blamed::LiftBlamed,
    &files::GatherFiles,
    &prune::Structure,
    &chains::BY_NAME,
    &copies::ShadowCopies,
    &files::INLINE,
    &hoist::Markup,
    &attributes::Attributes,
    &prune::Code,
    &hoist::Code,
    &customary::Customary,
    &prune::Leftovers,
    &unused::Uses,
    &proof::Proof,
    &numbers::ROUND,
    &tidy::TIDY,
    &text::Text,
    &thorough::Pairs,
    &rename::RENAME,
    &thorough::EachNode,
];
