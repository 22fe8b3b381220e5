//! Why the command ends without a result.

use std::io;
use std::path::Path;

use super::inputs::Inputs;
use super::text::{counted, indented};
use crate::backends::judge::{Judge, Undecided};
use crate::{Error, Format};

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

    /// Explains why a search ended without a result. `output` is where its best case is, if it began.
    pub fn of_search(error: Error, inputs: &Inputs, judge: &Judge, output: Option<&Path>) -> Self {
        let name = inputs.shown(&inputs.site.root.join(inputs.case.main().path()));
        let message = error.to_string();
        let stdin_hint = if judge.backend().may_be_script() {
            "\nIf the program reads only standard input, add --stdin."
        } else {
            ""
        };
        match error {
            // The first run was still going when the time was up.
            Error::NotReproduced { .. } if judge.last_exit().is_none() => Self::new(
                Status::NotReproduced,
                format!(
                    "the run on {} did not end within --max-time. If that is the failure, add --hang",
                    name.display()
                ),
            ),
            Error::NotReproduced { output } => {
                let wanted =
                    judge.kept().map_or_else(|| "a failure".to_owned(), |kept| format!("the failure ({kept})"));
                let runs = counted(judge.tally().total(), "run");
                let message = format!("{} did not show {wanted} in {runs}", name.display());
                Self { status: Status::NotReproduced, message, details: last_run(inputs, judge, &output) + stdin_hint }
            }
            Error::AcceptsAnything { output } => {
                let empty = if inputs.case.main().format() == Format::Xslt { "stylesheet" } else { "document" };
                let message = format!(
                    "an empty {empty} gives the same result, so {} may not fail, or the test may ignore it",
                    name.display()
                );
                let advice = "Say what the failure prints with --match REGEX. A script must exit 0 only if it shows.";
                let details = format!("{}\n{advice}{stdin_hint}", last_run(inputs, judge, &output));
                Self { status: Status::AcceptsAnything, message, details }
            }
            Error::Cancelled => Self::new(Status::Interrupted, "interrupted before the input was seen to fail"),
            Error::Invalid(_) => Self::usage(message),
            Error::Oracle(cause) => {
                let best = |path: &Path| format!("The best case so far is in {}; --resume goes on.", path.display());
                Self { details: output.map(best).unwrap_or_default(), ..cause.into() }
            }
        }
    }
}

fn last_run(inputs: &Inputs, judge: &Judge, output: &str) -> String {
    let command = judge.backend().reproduction(&inputs.case, &|file| inputs.shown(&inputs.site.root.join(file)));
    let status = judge.last_exit().map_or_else(|| "unknown".to_owned(), |exit| exit.to_string());
    let output = if output.is_empty() { "  none".to_owned() } else { format!("\n{}", indented(output)) };
    let folder = inputs.site.current.display();
    indented(&format!("Command: {command}\nFolder:  a private copy of {folder}\nStatus:  {status}\nOutput:{output}"))
}

/// Oracles word their errors in full.
impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        let is_undecided = cause.get_ref().is_some_and(|inner| inner.is::<Undecided>());
        Self::new(if is_undecided { Status::NotReproduced } else { Status::Error }, cause.to_string())
    }
}
