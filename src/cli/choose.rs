//! Chooses the test from the flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::args::Args;
use super::engines;
use super::failure::Failure;
use crate::backends::backend::{Backend, Notes};
use crate::backends::command::{CommandBackend, CommandOptions, Launcher};
use crate::backends::judge::Conditions;
use crate::backends::process;
use crate::backends::workspace::Site;

/// However many jobs share the machine, each may start a browser or a JVM.
const LEAST_DEFAULT_MEMORY: u64 = 2 << 30;

/// Files that the test needs besides the main one. They are reduced too, but never dropped.
pub(super) fn required_files(args: &Args) -> Vec<PathBuf> {
    args.engines.source.iter().cloned().collect()
}

/// The back end that the flags ask for.
pub(super) fn backend(args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    let subject = match engines::subject(args, site, notes)? {
        Some(engine) => engine,
        None if args.command.is_empty() => {
            return Err(Failure::usage(
                "no test is given: put the command that fails after --, or use --xslt or --browser",
            ));
        }
        None => Box::new(CommandBackend::new(&args.command, site, command_options(args, notes)?)?),
    };
    engines::with_reference(subject, args, site, notes)
}

/// What tells this test from another, besides the command and the conditions. Saved state holds it.
pub(super) fn identity(args: &Args) -> String {
    format!("stdin={}{}", args.running.stdin, args.engines.identity())
}

/// The failure as the user states it.
pub(super) fn conditions(args: &Args) -> Conditions {
    Conditions { may_keep_memory_use: args.running.memory_limit.is_some(), ..args.conditions.to_conditions() }
}

/// One, unless asked: a command may use a fixed port or profile.
pub(super) fn jobs(args: &Args) -> usize {
    args.running.jobs.map_or(1, NonZeroUsize::get)
}

pub(super) fn command_options(args: &Args, notes: &Notes) -> Result<CommandOptions, Failure> {
    let launcher = args.running.launcher.as_ref().map(|line| Launcher::new(line, notes.clone())).transpose()?;
    Ok(CommandOptions { stdin: args.running.stdin, memory_limit: memory_limit(args), launcher })
}

/// The bytes that one run may fill.
pub(super) fn memory_limit(args: &Args) -> Option<u64> {
    let share_of_half = |half: u64| (half / jobs(args) as u64).max(LEAST_DEFAULT_MEMORY.min(half));
    args.running
        .memory_limit
        .map_or_else(|| process::total_memory().map(|total| share_of_half(total / 2)), |given| given.0)
}
