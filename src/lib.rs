//! Cuts a failing XML, XSLT or HTML document down to the few lines that matter.

#[cfg(feature = "cli")]
mod backends;
mod baselines;
mod case;
#[cfg(feature = "cli")]
mod cli;
mod document;
mod edit;
mod error;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod invariants;
mod languages;
mod reduce;
mod rewrite;
mod search;
mod syntax;

pub use case::{Case, File};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use error::Error;
pub use languages::Format;
pub use reduce::{
    Cancel, Ending, Event, Oracle, Outcome, Purpose, Reducer, Reduction, Tally, Test, Trial, Verdict, reduce,
};
pub use search::{Algorithm, Optimization, Pass};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
