//! How a job ends.

use std::io;
use std::path::Path;

use crate::job::Report;
use crate::session::Undecided;

/// The way that a job ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The result differs from the input.
    Reduced,
    /// Nothing could be cut.
    Unchanged,
    /// The input does not show the failure.
    NotReproduced,
    /// An empty document shows it too.
    AcceptsAnything,
    /// A setting is wrong, or a file cannot be read or written.
    #[default]
    Error,
    /// The job was cancelled.
    Interrupted,
}

/// Why a job has no result.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct JobError {
    /// The kind of error.
    pub status: Status,
    /// One line.
    pub message: String,
    /// What else helps to put it right.
    pub details: String,
    /// What the job had done by then.
    pub report: Box<Report>,
}

impl JobError {
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), details: String::new(), report: Box::default() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(Status::Error, message)
    }

    /// For example `JobError::io("read", path, &cause)`.
    pub(crate) fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Self::usage(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

/// Oracles word their errors in full.
impl From<io::Error> for JobError {
    fn from(cause: io::Error) -> Self {
        let is_undecided = Undecided::is_cause_of(&cause);
        Self::new(if is_undecided { Status::NotReproduced } else { Status::Error }, cause.to_string())
    }
}
