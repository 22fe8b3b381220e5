//! Chooses the test from the flags.

#[cfg(feature = "browser")]
pub(super) mod browsers;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use clap::ValueEnum;

use super::args::Args;
use super::failure::Failure;
use super::paths::located;
use crate::Algorithm;
use crate::backends::against::{Against, Reference};
use crate::backends::archive::Packing;
use crate::backends::backend::{Backend, Notes};
#[cfg(feature = "browser")]
use crate::backends::browser::{Browser, BrowserBackend};
use crate::backends::command::{CommandBackend, CommandOptions, Launcher};
use crate::backends::engine::EngineOptions;
use crate::backends::judge::Conditions;
use crate::backends::process;
use crate::backends::slow::repeats::Expanding;
use crate::backends::slow::{Slow, Slowness};
use crate::backends::workspace::Site;
use crate::backends::xslt::Processor;

/// Further jobs mostly run candidates that are never needed.
const MOST_DEFAULT_JOBS: u64 = 4;
/// However many jobs share the machine, each may start a browser or a JVM.
const LEAST_DEFAULT_MEMORY: u64 = 2 << 30;

/// The back end that the flags ask for.
pub(super) fn backend(args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    #[cfg(feature = "browser")]
    if let Some(browser) = args.engines.browser.browser {
        return browsers::test(browser, &args.engines.browser.actions, args, site, notes);
    }
    let subject = match subject(args, site, notes)? {
        Some(engine) => engine,
        None if args.command.is_empty() => {
            return Err(Failure::usage(
                "no test is given: put the command that fails after --, or use --xslt or --browser",
            ));
        }
        None => Box::new(CommandBackend::new(&args.command, site, command_options(args, notes)?)?),
    };
    with_reference(subject, args, site, notes)
}

/// What tells this test from another, besides the command and the conditions. Saved state holds it.
pub(super) fn identity(args: &Args) -> String {
    format!("stdin={}{}", args.running.stdin, args.engines.identity() + &args.slow.identity())
}

/// The failure as the user states it.
pub(super) fn conditions(args: &Args) -> Conditions {
    Conditions { may_keep_memory_use: args.running.memory_limit.is_some(), ..args.conditions.to_conditions() }
}

/// As many as are asked for, or else as many as are safe and fit in half of the memory.
pub(super) fn jobs(args: &Args) -> usize {
    match args.running.jobs {
        Some(jobs) => jobs.get(),
        None if gains_from_jobs(args) => {
            let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
            let memory_of_one = args.running.memory_limit.and_then(|given| given.0).unwrap_or(LEAST_DEFAULT_MEMORY);
            let fitting = process::total_memory().map_or(1, |total| total / 2 / memory_of_one);
            cores.min(fitting.clamp(1, MOST_DEFAULT_JOBS) as usize)
        }
        None => 1,
    }
}

/// Whether runs cannot disturb each other, and the user cares more for time than for their number.
fn gains_from_jobs(args: &Args) -> bool {
    // A command may use a fixed port or profile.
    let is_built_in = |name: &String| Processor::from_str(name, false).is_ok() || is_browser(name);
    let is_isolated = args.command.is_empty() && args.engines.against.iter().all(is_built_in);
    #[cfg(feature = "browser")]
    let is_isolated = is_isolated && args.engines.browser.is_isolated();
    // On a busy machine, a slow run would pass for a hang.
    let depends_on_time = args.conditions.hang || args.slow.slow.is_some() || args.running.timeout.is_some();
    let counts_runs = args.search.max_tests.is_some() || args.search.algorithm != Algorithm::Auto;
    is_isolated && !depends_on_time && !counts_runs
}

#[cfg(feature = "browser")]
fn is_browser(name: &str) -> bool {
    Browser::from_str(name, false).is_ok()
}

#[cfg(not(feature = "browser"))]
fn is_browser(_: &str) -> bool {
    false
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

/// The XSLT processor that the flags name, if any.
fn subject(args: &Args, site: &Site, notes: &Notes) -> Result<Option<Box<dyn Backend>>, Failure> {
    let flags = &args.engines;
    let Some(processor) = flags.xslt else { return Ok(None) };
    Ok(Some(processor.backend(
        site,
        options(args, &flags.xslt_path, site, notes),
        flags.transformation.to_transformation()?,
    )?))
}

/// Holds `subject` against the reference, if there is one, and hands both an archive if the input is one.
pub(super) fn with_reference(
    subject: Box<dyn Backend>,
    args: &Args,
    site: &Site,
    notes: &Notes,
) -> Result<Box<dyn Backend>, Failure> {
    let mut backend = compared(subject, args, site, notes)?;
    if let Some(archive) = site.archive.clone() {
        backend = Box::new(Packing { inner: backend, archive });
    }
    Ok(if args.slow.slow.is_some() { Box::new(Expanding(backend)) } else { backend })
}

fn compared(subject: Box<dyn Backend>, args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    let named = |name: String| reference(&name, args, site, notes).map(|backend| Reference { backend, name });
    match (args.slow.slow, args.engines.against.clone().map(named).transpose()?) {
        (Some(Slowness::Ratio(_)), None) => Err(Failure::usage("--slow with a ratio needs --against")),
        (Some(slowness), reference) => Ok(Box::new(Slow { subject, reference, slowness })),
        (None, Some(reference)) => Ok(Box::new(Against::new(subject, reference, args.conditions.to_conditions()))),
        (None, None) => Ok(subject),
    }
}

fn reference(name: &str, args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    let flags = &args.engines;
    let options = options(args, &flags.against_path, site, notes);
    #[cfg(feature = "browser")]
    if let Ok(browser) = Browser::from_str(name, false) {
        if !flags.transformation.identity().is_empty() {
            return Err(Failure::usage("a browser takes no --stylesheet, --param or other option of a processor"));
        }
        // The arguments are for the browser under test: they may be what makes it fail.
        let page = flags.browser.to_options(false);
        return Ok(Box::new(BrowserBackend::new(browser, site, options, page)?));
    }
    match Processor::from_str(name, false) {
        Ok(processor) => Ok(processor.backend(site, options, flags.transformation.to_transformation()?)?),
        Err(_) => command(name, args, site, notes),
    }
}

fn command(line: &str, args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    if args.engines.against_path.is_some() {
        return Err(Failure::usage("--against-path is for a processor or a browser: write the path in the command"));
    }
    let words = shlex::split(line).ok_or_else(|| Failure::usage("the command of --against has an unclosed quote"))?;
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let backend = CommandBackend::new(&words, site, command_options(args, notes)?);
    Ok(Box::new(backend.map_err(|cause| Failure::usage(format!("--against: {cause}")))?))
}

fn options(args: &Args, path: &Option<PathBuf>, site: &Site, notes: &Notes) -> EngineOptions {
    let source = args.engines.source.as_deref().and_then(|path| located(path).ok());
    EngineOptions {
        path: path.clone(),
        source: source.and_then(|real| Some(real.strip_prefix(&site.root).ok()?.to_owned())),
        cold: args.engines.cold,
        memory_limit: memory_limit(args),
        notes: notes.clone(),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn only_isolated_tests_get_several_jobs_unasked() {
        let gains = |flags: &str| gains_from_jobs(&Args::parse_from(format!("xmlmin a.xsl {flags}").split(' ')));
        assert!(gains("--xslt saxon") && gains("--xslt xalan --against xsltproc"));
        for flags in ["-- ./test", "--xslt jdk --against ./old", "--xslt jdk --hang", "--xslt jdk --max-tests 9"] {
            assert!(!gains(flags), "{flags}");
        }
    }
}
