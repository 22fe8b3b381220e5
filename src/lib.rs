//! Cuts a failing XML, XSLT or HTML document down to the few lines that matter.

mod anonymize;
#[cfg(feature = "backends")]
pub mod backends;
mod baselines;
mod case;
mod cause;
#[cfg(feature = "cli")]
mod cli;
mod document;
mod edit;
mod engine;
mod error;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod invariants;
mod languages;
mod passes;
mod reduce;
mod syntax;

pub use case::{Case, File};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Algorithm, Optimization, Skip as Pass};
pub use error::{Error, Unfinished};
pub use languages::Format;
pub use reduce::{
    Cancel, Ending, Event, Oracle, Outcome, Purpose, Reducer, Reduction, Tally, Test, Trial, Verdict, reduce,
};

#[cfg(all(doctest, feature = "browser-backends"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;
