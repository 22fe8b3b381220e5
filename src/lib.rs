//! Cuts a failing XML, XSLT or HTML document down to the few lines that matter.
//!
//! [`reduce`] and [`Reducer`] work on a case in memory, with any test. With the feature `backends`, the module `job`
//! does all that the command does.

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "each layer serves those above it"))]

// First, since the modules after it use its macro.
#[macro_use]
mod messages;

mod anonymize;
#[cfg(feature = "backends")]
pub mod backends;
mod base;
mod baselines;
mod cause;
#[cfg(feature = "cli")]
mod cli;
mod document;
mod edit;
mod engine;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod invariants;
#[cfg(feature = "backends")]
pub mod job;
#[cfg(feature = "backends")]
mod judge;
mod languages;
mod passes;
#[cfg(feature = "backends")]
mod programs;
mod reducer;
mod session;
mod steps;
mod syntax;

pub use base::{Cancel, Case, Error, File, Outcome, Tally, Unfinished};
pub use cause::{Cause, Origin};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Algorithm, Optimization, Skip as Pass};
pub use languages::Format;
pub use reducer::{Reducer, Reduction, reduce};
pub use session::{Ending, Event, Oracle, Purpose, Test, Trial, Verdict};

#[cfg(all(doctest, feature = "backends"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;
