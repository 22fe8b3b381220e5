//! Flags, display, files and exit codes.

#![allow(dead_code, reason = "the display and the reports are not wired up yet")]

mod args;
mod choose;
mod failure;
mod inputs;
mod output;
mod signals;
mod values;

use std::process::ExitCode;
use std::sync::mpsc;

use clap::Parser;

use self::args::Args;
use self::failure::{Failure, Status};
use self::inputs::Inputs;
use self::output::{Destination, Writer, atomic};
use crate::oracle::judge::Judge;
use crate::{Algorithm, Error, Event, Reducer};

/// Runs the `xmlmin` command on this process's arguments.
pub fn run_command_line() -> ExitCode {
    let status = reduce(&Args::parse()).unwrap_or_else(|failure| {
        eprintln!("xmlmin: {}\n{}", failure.message, failure.details);
        failure.status
    });
    ExitCode::from(status.exit_code())
}

fn reduce(args: &Args) -> Result<Status, Failure> {
    let main = args.file.as_deref().ok_or_else(|| Failure::usage("no FILE is given"))?;
    let destination = Destination::choose(args, main)?;
    let inputs = Inputs::read(args, main, &|path| destination.is_ours(path))?;
    destination.check(&inputs)?;
    let cancel = signals::cancel_on_signals()?;
    signals::forgo_core_files();
    let (notes, inbox) = mpsc::channel();
    let backend = choose::backend(args, &inputs.site, &notes)?;
    let judge = Judge::new(backend, args.conditions.to_conditions(), args.running.timeout, notes);

    let mut writer = None;
    let result = configure(Reducer::new(inputs.case.clone()), args)
        .cancel_on(cancel.clone())
        .on_event(|event| match event {
            Event::Reproduced => {
                let start = |_| Writer::start(&destination, &inputs.case, Some(inputs.case.clone()), cancel.clone());
                writer = Some(atomic::back_up(&destination.path).and_then(start).inspect_err(|_| cancel.cancel()));
            }
            Event::Improved(case) => writer.iter().flatten().for_each(|writer| writer.write(case)),
            Event::Notice(text) => eprintln!("{text}"),
            Event::Tested(test) => {
                inbox.try_iter().for_each(|note| eprintln!("{note:?}"));
                if args.display.verbose {
                    let (run, outcome, size) = (test.tally.total(), test.verdict.outcome, test.case.size());
                    eprintln!("{run:>5} {outcome:?} {size} {}: {}", test.step, test.edit);
                }
            }
        })
        .run(&judge);
    writer.transpose()?.map(Writer::finish).transpose()?;
    let reduction = result.map_err(|error| {
        let message = error.to_string();
        match error {
            Error::NotReproduced { output } => Failure { status: Status::NotReproduced, message, details: output },
            Error::AcceptsAnything { output } => Failure { status: Status::AcceptsAnything, message, details: output },
            Error::Cancelled => Failure::new(Status::Interrupted, message),
            Error::Oracle(cause) => cause.into(),
            Error::Invalid(_) => Failure::usage(message),
        }
    })?;
    let (before, after, runs) = (inputs.case.size(), reduction.case.size(), reduction.tally.total());
    eprintln!("{before} -> {after} bytes in {runs} runs: {}", destination.path.display());
    Ok(if cancel.is_cancelled() { Status::Interrupted } else { Status::Reduced })
}

fn configure<'a>(reducer: Reducer<'a>, args: &Args) -> Reducer<'a> {
    let search = &args.search;
    let mut reducer = reducer
        .algorithm(search.algorithm)
        .jobs(choose::jobs(args))
        .thorough(search.thorough)
        .pretty(search.algorithm == Algorithm::Auto && !search.no_pretty);
    reducer = search.without.iter().copied().fold(reducer, Reducer::without);
    reducer = search.skip.iter().copied().fold(reducer, Reducer::skip);
    reducer = search.keep.iter().fold(reducer, Reducer::keep);
    reducer = args.running.repeat.into_iter().map(usize::from).fold(reducer, Reducer::repeat);
    reducer = search.max_tests.into_iter().map(usize::from).fold(reducer, Reducer::max_tests);
    search.max_time.into_iter().fold(reducer, Reducer::max_time)
}
