//! Says why a search has no result, and what would help.

use std::path::Path;

use crate::job::Report;
use crate::job::error::{JobError, Status};
use crate::job::reading::inputs::Inputs;
use crate::job::text::{counted, indented};
use crate::judge::{Judge, Observation};
use crate::session::Variant;
use crate::{Error, Format};

/// Explains why a search ended without a result.
pub(crate) fn explain(error: Error, inputs: &Inputs, judge: &Judge, report: &Report) -> JobError {
    let name = inputs.shown(&inputs.site.root.join(inputs.on_disk().main().path()));
    let message = error.to_string();
    let stdin_hint =
        if judge.profile().may_be_script { "\nIf the program reads only standard input, add --stdin." } else { "" };
    match error {
        // The first run was still going when the time was up.
        Error::NotReproduced { .. } if judge.last_exit().is_none() => {
            let message = format!(
                "the run on {} did not end within --max-time. If that is the failure, add --hang",
                name.display()
            );
            let output = judge.unfinished_output();
            let details = if output.is_empty() { output } else { format!("It had printed:\n{}", indented(&output)) };
            JobError { details, ..JobError::new(Status::NotReproduced, message) }
        }
        Error::NotReproduced { output } => {
            let wanted = judge.kept().map_or_else(|| "a failure".to_owned(), |kept| format!("the failure ({kept})"));
            let runs = counted(report.tally.total(), "run");
            let unseen = match judge.has_lost_output() {
                true => format!(
                    ". But xmlmin reads only the first {} MiB of each output, and the last lines",
                    Observation::MOST_PRINTED >> 20
                ),
                false => String::new(),
            };
            let message = format!("{} did not show {wanted} in {runs}{unseen}", name.display());
            JobError {
                details: last_run(inputs, judge, &output) + stdin_hint,
                ..JobError::new(Status::NotReproduced, message)
            }
        }
        Error::AcceptsAnything { output } => {
            let empty = if inputs.case.main().format() == Format::Xslt { "stylesheet" } else { "document" };
            let message = format!(
                "an empty {empty} gives the same result, so {} may not fail, or the test may ignore it",
                name.display()
            );
            let advice = "Say what the failure prints with --match REGEX. A script must exit 0 only if it shows.";
            let path_hint = match judge.profile().appends_path {
                true => {
                    "\nxmlmin has added the file's path to the command. To prevent that, write it as sh -c '...' {}."
                }
                false => "",
            };
            let details = format!("{}\n{advice}{stdin_hint}{path_hint}", last_run(inputs, judge, &output));
            JobError { details, ..JobError::new(Status::AcceptsAnything, message) }
        }
        Error::Cancelled => JobError::new(Status::Interrupted, "interrupted before the input was seen to fail"),
        Error::Invalid(_) => JobError::usage(message),
        Error::Oracle(cause) => {
            let best = |path: &Path| format!("The best case so far is in {}; --resume goes on.", path.display());
            JobError { details: report.output.as_deref().map(best).unwrap_or_default(), ..cause.into() }
        }
    }
}

fn last_run(inputs: &Inputs, judge: &Judge, output: &str) -> String {
    let command = judge
        .command_lines(&inputs.case, Variant::PLAIN, &|file| inputs.shown(&inputs.site.root.join(file)))
        .unwrap_or_default();
    let status = judge.last_exit().map_or_else(|| "unknown".to_owned(), |exit| exit.to_string());
    let output = if output.is_empty() { "  none".to_owned() } else { format!("\n{}", indented(output)) };
    let folder = inputs.site.current.display();
    indented(&format!("Command: {command}\nFolder:  a private copy of {folder}\nStatus:  {status}\nOutput:{output}"))
}
