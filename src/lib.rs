//! Cuts a failing XML, XSLT or HTML document down to the few lines that matter.

mod case;
#[cfg(feature = "cli")]
mod cli;
mod document;
mod edit;
mod error;
mod format;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod invariants;
mod oracle;
mod reduce;
mod rewrite;
mod search;
mod tree;

pub use case::{Case, File};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use error::Error;
pub use format::Format;
pub use oracle::{Cancel, Oracle, Outcome, Purpose, Trial, Verdict};
pub use reduce::{Ending, Event, Reducer, Reduction, Tally, Test, reduce};
pub use search::{Algorithm, Optimization, Pass};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
