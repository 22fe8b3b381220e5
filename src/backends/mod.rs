//! Tests: what decides whether a case still shows the failure. Nothing here knows about trees.
//!
//! Saved state is read by `journal::record::parse`, a pure function on bytes.

pub(crate) mod against;
pub(crate) mod backend;
#[cfg(feature = "browser")]
pub(crate) mod browser;
pub(crate) mod command;
pub(crate) mod debugger;
pub(crate) mod engine;
pub(crate) mod journal;
pub(crate) mod judge;
pub(crate) mod process;
pub(crate) mod shell;
pub(crate) mod signal;
pub(crate) mod signature;
mod warm;
pub(crate) mod workspace;
pub(crate) mod xslt;
