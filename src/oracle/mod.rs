//! Tests: what decides whether a case still shows the failure. Nothing here knows about trees.
//!
//! Saved state is read by `journal::record::parse`, a pure function on bytes.

#[cfg(feature = "cli")]
pub(crate) mod against;
#[cfg(feature = "cli")]
pub(crate) mod backend;
#[cfg(feature = "browser")]
pub(crate) mod browser;
#[cfg(feature = "cli")]
pub(crate) mod command;
mod contract;
#[cfg(feature = "cli")]
pub(crate) mod debugger;
#[cfg(feature = "cli")]
pub(crate) mod engine;
#[cfg(feature = "cli")]
pub(crate) mod journal;
#[cfg(feature = "cli")]
pub(crate) mod judge;
#[cfg(feature = "cli")]
pub(crate) mod process;
#[cfg(feature = "cli")]
pub(crate) mod shell;
#[cfg(feature = "cli")]
pub(crate) mod signal;
#[cfg(feature = "cli")]
pub(crate) mod signature;
#[cfg(feature = "cli")]
mod warm;
#[cfg(feature = "cli")]
pub(crate) mod workspace;
#[cfg(feature = "cli")]
pub(crate) mod xslt;

pub use contract::{Cancel, Oracle, Outcome, Purpose, Trial, Verdict};
