//! Why a reduction has no result.

use std::io;

use super::{Case, Tally};

/// Why a reduction has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input does not fail the test.
    #[non_exhaustive]
    #[error("the input does not show the failure")]
    NotReproduced {
        /// What the last run on the input printed.
        output: String,
    },
    /// The smallest document of the format "fails" too, so the test may ignore its input.
    #[non_exhaustive]
    #[error("an empty document shows the failure too: the input may not fail, or the test may ignore it")]
    AcceptsAnything {
        /// What the run on that document printed.
        output: String,
    },
    /// The input or a setting cannot be used; the text says why.
    #[error("{0}")]
    Invalid(String),
    /// The oracle could not run a test.
    #[error("{0}")]
    Oracle(io::Error),
    /// Cancelled before the input was seen to fail.
    #[error("cancelled before the input was seen to fail")]
    Cancelled,
}

/// An error, with what the reduction had reached by then.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Unfinished {
    /// Why the reduction ended.
    pub error: Error,
    /// The smallest case that showed the failure, if the search had begun. It was not run again to confirm it.
    pub best: Option<Case>,
    /// The runs that were made.
    pub(crate) tally: Box<Tally>,
}
