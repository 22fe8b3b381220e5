//! Why the command ends without a result.

use std::io;
use std::path::Path;

use crate::backends::judge::Undecided;

/// The way that the command ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Reduced,
    Unchanged,
    NotReproduced,
    AcceptsAnything,
    /// Usage or I/O.
    Error,
    Interrupted,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Reduced | Self::Unchanged => 0,
            Self::NotReproduced | Self::AcceptsAnything => 1,
            Self::Error => 2,
            Self::Interrupted => 130,
        }
    }
}

#[derive(Debug)]
pub(super) struct Failure {
    pub status: Status,
    /// One line.
    pub message: String,
    /// What else helps to put it right.
    pub details: String,
}

impl Failure {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), details: String::new() }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Status::Error, message)
    }

    /// For example `Failure::io("read", path, &cause)`.
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Self::usage(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

/// Oracles word their errors in full.
impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        let is_undecided = cause.get_ref().is_some_and(|inner| inner.is::<Undecided>());
        Self::new(if is_undecided { Status::NotReproduced } else { Status::Error }, cause.to_string())
    }
}
