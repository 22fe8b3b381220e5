//! Flags, display, files and exit codes.

mod account;
mod answers;
mod args;
#[cfg(feature = "browser")]
mod browser;
mod catalog;
mod choose;
mod display;
mod engines;
mod failure;
mod flag_names;
#[cfg(feature = "browser")]
mod grizzly;
mod history;
mod identity;
mod inputs;
mod json;
mod keeper;
mod originals;
mod output;
mod parse;
mod paths;
mod privacy;
mod progress;
mod questions;
#[cfg(feature = "browser")]
mod recording;
mod reduction;
mod report;
mod signals;
mod slow;
mod state;
mod summary;
mod text;
mod transformation;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::CommandFactory;

use self::account::Account;
use self::args::Args;
use self::display::{Console, Style};
use self::failure::Failure;
use self::output::write_to_stdout;
use crate::backends::process;
use crate::backends::setting::Setting;

/// Runs the `xmlmin` command on this process's arguments.
pub fn run_command_line() -> ExitCode {
    Setting::name_with(flag_names::of);
    process::adopt_orphans();
    let words: Vec<OsString> = std::env::args_os().collect();
    let mut account = Account::default();
    let args = parse::parse(&words);
    account.anonymous = args.as_ref().is_ok_and(|args| args.questions.anonymize).then(Default::default);
    #[cfg(feature = "browser")]
    let args = args.and_then(grizzly::prepare).and_then(recording::prepare);
    let outcome = match args {
        Ok(args) => match &args.file {
            Some(main) => reduction::run(&args, main, &mut account),
            None => {
                return print_for_installing(&args).map_or_else(|failure| complain(&failure), |()| ExitCode::SUCCESS);
            }
        },
        Err(failure) => Err(failure),
    };
    let status = outcome.as_ref().map_or_else(|failure| failure.status, |status| *status);
    let exit_code = outcome.as_ref().map_or_else(complain, |status| status.exit_code().into());
    if parse::asks_for_json(&words) {
        let error = outcome.as_ref().err().map(|failure| failure.message.as_str());
        if let Err(failure) = write_to_stdout(json::line(&account, status, error).as_bytes()) {
            return complain(&failure);
        }
    }
    exit_code
}

fn complain(failure: &Failure) -> ExitCode {
    let mut console = Console::new();
    console.say_labelled(Style::Error, "xmlmin: ", &failure.message);
    if !failure.details.is_empty() {
        console.say(Style::Plain, &failure.details);
    }
    failure.status.exit_code().into()
}

/// The completion script or the man page.
fn print_for_installing(args: &Args) -> Result<(), Failure> {
    let mut text = Vec::new();
    match args.completions {
        Some(shell) => clap_complete::generate(shell, &mut Args::command(), "xmlmin", &mut text),
        None => clap_mangen::Man::new(args::for_man_page()).render(&mut text)?,
    }
    write_to_stdout(&text)
}
