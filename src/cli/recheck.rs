//! `--recheck`: one line, and an exit code that `git bisect run` can read.

use std::process::ExitCode;

use super::args::Args;
use super::display::{Console, Display, Style};
use super::{complain, prepared_job};
use crate::job::text::{counted, visible_line};
use crate::job::{JobError, Recheck, Status};

/// Tells `git bisect run` to pass over a commit. It would take the usual 2 for "bad".
const CANNOT_TELL: u8 = 125;

pub(super) fn run(parsed: Result<Args, JobError>) -> ExitCode {
    parsed.and_then(recheck).unwrap_or_else(|error| {
        let usual = complain(&error);
        if error.status == Status::Interrupted { usual } else { CANNOT_TELL.into() }
    })
}

fn recheck(args: Args) -> Result<ExitCode, JobError> {
    let [file] = &args.documents[..] else { return Err(JobError::usage("--recheck takes one FILE")) };
    let (name, summary) = (file.display().to_string(), args.questions.recheck.clone().unwrap_or_default());
    let (mut display, is_quiet) = (Display::new(&args.display), args.display.quiet);
    let (code, words) = match prepared_job(args)?.recheck(&summary, move |update| display.show(update))? {
        Recheck::Passes(1) => (0, "passes".to_owned()),
        Recheck::Passes(runs) => (0, format!("passes in each of {}", counted(runs, "run"))),
        Recheck::ShowsTheBug(failure) => (1, format!("still shows the bug: {failure}")),
        Recheck::FailsOtherwise(words) => (CANNOT_TELL, words),
    };
    if !is_quiet {
        Console::new().say(Style::Plain, &visible_line(&format!("{name} {words}.")));
    }
    Ok(code.into())
}
