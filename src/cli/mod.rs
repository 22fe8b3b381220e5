//! The command line: turns flags into a [`Job`], and shows how that goes.

mod args;
mod batch;
mod builtin;
mod display;
mod parse;
mod recheck;
mod signals;
mod summary;
mod to_job;
mod values;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use self::args::Args;
use self::display::{Console, Display, Style};
use crate::job::text::visible;
use crate::job::writing::output::Shape;
use crate::job::{Job, JobError, Report, Status};
use crate::languages;
use crate::programs::process;

/// Runs the `xmlmin` command on this process's arguments.
pub fn run_command_line() -> ExitCode {
    process::adopt_orphans();
    let words: Vec<OsString> = std::env::args_os().collect();
    let (parsed, has_json) = (parse::parse(&words), parse::asks_for_json(&words));
    if parse::asks_for_recheck(&words) {
        return recheck::run(parsed);
    }
    let ended = match parsed {
        Ok(args) if args.documents.is_empty() => {
            return print_for_installing(&args).map_or_else(|error| complain(&error), |()| ExitCode::SUCCESS);
        }
        Ok(args) if batch::is_meant(&args) => match batch::run(args, has_json) {
            Ok(status) => return exit_code(status),
            Err(error) => Err(error),
        },
        parsed => parsed.and_then(|args| reduce(args, has_json)),
    };
    let (code, report) = match ended {
        Ok(report) => (exit_code(report.status), report),
        Err(error) => (complain(&error), Report { status: error.status, error: Some(error.message), ..*error.report }),
    };
    if has_json && let Err(error) = write_to_stdout(report.to_json().as_bytes()) {
        return complain(&error);
    }
    code
}

/// The job for the first document, with this process made ready for it.
fn prepared_job(args: Args) -> Result<Job, JobError> {
    let mut job = to_job::job(args)?;
    job.cancel = signals::cancel_on_signals()?;
    signals::forgo_core_files();
    signals::allow_files_for(job.jobs());
    Ok(job)
}

fn reduce(args: Args, has_json: bool) -> Result<Report, JobError> {
    let (mut display, is_quiet) = (Display::new(&args.display), args.display.quiet);
    let job = prepared_job(args)?;
    if job.running.jobs.is_none() && job.jobs() == 1 {
        display.advise_more_jobs();
    }
    let report = job.run(move |update| display.show(update))?;
    if let Err(error) = print_result(&report) {
        return Err(JobError { report: Box::new(report), ..error });
    }
    if !is_quiet {
        summary::print(&report);
    }
    // Whoever publishes the result must know what is left in it, so this is said even with --quiet.
    if report.anonymous.is_some() {
        summary::print_what_stayed(&report, has_json);
    }
    Ok(report)
}

fn exit_code(status: Status) -> ExitCode {
    ExitCode::from(match status {
        Status::Reduced | Status::Unchanged => 0,
        Status::NotReproduced | Status::AcceptsAnything => 1,
        Status::Error => 2,
        Status::Interrupted => 130,
    })
}

fn complain(error: &JobError) -> ExitCode {
    let mut console = Console::new();
    console.say_labelled(Style::Error, "xmlmin: ", &error.message);
    if !error.details.is_empty() {
        console.say(Style::Plain, &error.details);
    }
    exit_code(error.status)
}

/// Prints the result, if it goes to standard output.
fn print_result(report: &Report) -> Result<(), JobError> {
    let Some((reduction, destination)) = report.delivered.as_ref().filter(|(_, it)| it.shape == Shape::Stdout) else {
        return Ok(());
    };
    let packed = destination.packed(&reduction.case)?;
    if io::stdout().is_terminal() {
        let text = visible(&languages::decoded(packed.main()));
        return write_to_stdout(format!("{}\n", text.trim_end_matches('\n')).as_bytes());
    }
    write_to_stdout(packed.main().bytes())
}

/// The completion script or the man page.
fn print_for_installing(args: &Args) -> Result<(), JobError> {
    let mut text = Vec::new();
    match args.completions {
        Some(shell) => clap_complete::generate(shell, &mut Args::command(), "xmlmin", &mut text),
        None => clap_mangen::Man::new(args::for_man_page()).render(&mut text)?,
    }
    write_to_stdout(&text)
}

/// A reader that has seen enough and closed the pipe is no error.
fn write_to_stdout(bytes: &[u8]) -> Result<(), JobError> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(JobError::io("write", Path::new("standard output"), &cause))
        }
        _ => Ok(()),
    }
}
