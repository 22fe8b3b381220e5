//! Reads the command line, and says what is wrong with it in xmlmin's own terms.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches};

use super::args::{Args, SHORT_LAYOUT};
use crate::job::JobError;

/// The words before `--`, less the program's name.
fn options(words: &[OsString]) -> impl Iterator<Item = &OsString> {
    words.iter().skip(1).take_while(|word| *word != "--")
}

/// Known even if the command line cannot be read.
pub(super) fn asks_for_json(words: &[OsString]) -> bool {
    options(words).any(|word| word == "--json")
}

/// Known even if the command line cannot be read.
pub(super) fn asks_for_recheck(words: &[OsString]) -> bool {
    options(words).any(|word| word == "--recheck" || word.as_encoded_bytes().starts_with(b"--recheck="))
}

/// Prints help or the version and exits, if one is asked for.
pub(super) fn parse(words: &[OsString]) -> Result<Args, JobError> {
    read(words).or_else(|error| with_dashed_file(words).ok_or_else(|| explain(error, words)))
}

fn read(words: &[OsString]) -> Result<Args, clap::Error> {
    let is_long = options(words).any(|word| word == "--help");
    let command = if is_long { Args::command() } else { Args::command().help_template(SHORT_LAYOUT) };
    Args::from_arg_matches(&command.try_get_matches_from(words)?)
}

/// `--` starts the command, so it cannot also mark `-odd.xml` as a file.
fn with_dashed_file(words: &[OsString]) -> Option<Args> {
    let is_dashed_file = |word: &OsString| word.as_encoded_bytes().starts_with(b"-") && Path::new(word).is_file();
    let at = 1 + options(words).position(is_dashed_file)?;
    let mut words = words.to_vec();
    words[at] = Path::new(".").join(&words[at]).into();
    read(&words).ok()
}

fn explain(mut error: clap::Error, words: &[OsString]) -> JobError {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    // A command with no `--` before it is read as more files, until it comes to an option of its own.
    let is_no_file = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-") && !Path::new(word).exists();
    let command = words[1..].windows(2).find(|pair| Path::new(&pair[0]).is_file() && is_no_file(&pair[1]));
    let is_unknown = error.kind() == ErrorKind::UnknownArgument && words.iter().all(|word| word != "--");
    if let Some(pair) = command.filter(|_| is_unknown) {
        return JobError::usage(format!("there is no file {}; put -- before the command", pair[1].display()));
    }
    // The library's tips on `--` are for programs where it only ends the options.
    error.remove(ContextKind::Suggested);
    error.remove(ContextKind::Usage);
    let text = error.to_string();
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("For more information"));
    let message = lines.collect::<Vec<_>>().join(" ").trim_start_matches("error: ").replace(" tip: ", "; ");
    JobError::usage(message)
}
