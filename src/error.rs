//! Why a reduction has no result.

use std::{fmt, io};

/// Why a reduction has no result.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The input does not fail the test.
    #[non_exhaustive]
    NotReproduced {
        /// What the last run on the input printed.
        output: String,
    },
    /// The smallest document of the format "fails" too, so the test may ignore its input.
    #[non_exhaustive]
    AcceptsAnything {
        /// What the run on that document printed.
        output: String,
    },
    /// The input or a setting cannot be used; the text says why.
    Invalid(String),
    /// The oracle could not run a test.
    Oracle(io::Error),
    /// Cancelled before the input was seen to fail.
    Cancelled,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotReproduced { .. } => f.write_str("the input does not show the failure"),
            Self::AcceptsAnything { .. } => f.write_str(
                "an empty document shows the failure too: the input may not fail, or the test may ignore it",
            ),
            Self::Invalid(cause) => f.write_str(cause),
            Self::Oracle(cause) => cause.fmt(f),
            Self::Cancelled => f.write_str("cancelled before the input was seen to fail"),
        }
    }
}

impl std::error::Error for Error {}
