//! Says why a search has no result, and what would help.

use std::path::Path;

use crate::backends::judge::Judge;
use crate::cli::failure::{Failure, Status};
use crate::cli::inputs::Inputs;
use crate::cli::text::{counted, indented};
use crate::{Error, Format};

/// Explains why a search ended without a result. `output` is where its best case is, if it began.
pub(super) fn explain(error: Error, inputs: &Inputs, judge: &Judge, output: Option<&Path>) -> Failure {
    let name = inputs.shown(&inputs.site.root.join(inputs.on_disk().main().path()));
    let message = error.to_string();
    let stdin_hint =
        if judge.backend().may_be_script() { "\nIf the program reads only standard input, add --stdin." } else { "" };
    match error {
        // The first run was still going when the time was up.
        Error::NotReproduced { .. } if judge.last_exit().is_none() => Failure::new(
            Status::NotReproduced,
            format!("the run on {} did not end within --max-time. If that is the failure, add --hang", name.display()),
        ),
        Error::NotReproduced { output } => {
            let wanted = judge.kept().map_or_else(|| "a failure".to_owned(), |kept| format!("the failure ({kept})"));
            let runs = counted(judge.tally().total(), "run");
            let message = format!("{} did not show {wanted} in {runs}", name.display());
            Failure { status: Status::NotReproduced, message, details: last_run(inputs, judge, &output) + stdin_hint }
        }
        Error::AcceptsAnything { output } => {
            let empty = if inputs.case.main().format() == Format::Xslt { "stylesheet" } else { "document" };
            let message = format!(
                "an empty {empty} gives the same result, so {} may not fail, or the test may ignore it",
                name.display()
            );
            let advice = "Say what the failure prints with --match REGEX. A script must exit 0 only if it shows.";
            let details = format!("{}\n{advice}{stdin_hint}", last_run(inputs, judge, &output));
            Failure { status: Status::AcceptsAnything, message, details }
        }
        Error::Cancelled => Failure::new(Status::Interrupted, "interrupted before the input was seen to fail"),
        Error::Invalid(_) => Failure::usage(message),
        Error::Oracle(cause) => {
            let best = |path: &Path| format!("The best case so far is in {}; --resume goes on.", path.display());
            Failure { details: output.map(best).unwrap_or_default(), ..cause.into() }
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
