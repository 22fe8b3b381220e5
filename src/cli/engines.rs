//! The flags for tests that need no script, and for references.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum, ValueHint};

use super::args::Args;
use super::failure::Failure;
use super::inputs::located;
use super::{choose, identity};
use crate::backends::against::{Against, Reference};
use crate::backends::backend::{Backend, Notes};
#[cfg(feature = "browser")]
use crate::backends::browser::{Browser, BrowserBackend, PageOptions};
use crate::backends::command::CommandBackend;
use crate::backends::engine::EngineOptions;
use crate::backends::workspace::Site;
use crate::backends::xslt::Processor;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Tests with no script", group = ArgGroup::new("engine").multiple(true))]
pub(super) struct EngineArgs {
    /// Apply FILE with xsltproc, xalan, saxon or jdk
    #[arg(long, value_name = "PROCESSOR", group = "engine", conflicts_with_all = ["command", "stdin"], hide_possible_values = true)]
    pub xslt: Option<Processor>,

    /// The processor's program, Saxon's jar or a JDK's folder, if not the installed one
    #[arg(long, value_name = "PATH", requires = "xslt", conflicts_with = "command", hide_short_help = true)]
    pub xslt_path: Option<PathBuf>,

    #[cfg(feature = "browser")]
    #[command(flatten)]
    pub browser: super::browser::BrowserArgs,

    /// The source document, which is reduced too
    ///
    /// Without one, the stylesheet is applied to an empty element named doc.
    #[arg(long, value_name = "FILE", requires = "engine", value_hint = ValueHint::FilePath)]
    pub source: Option<PathBuf>,

    /// A processor, browser or command that must not fail
    ///
    /// It must exit 0 and print no error. If the test succeeds on the input as well, what is kept
    /// is the first difference between their outputs. Put quotes around a command.
    #[arg(long, value_name = "REFERENCE", group = "engine")]
    pub against: Option<String>,

    /// Like --xslt-path and --browser-path, for the reference
    #[arg(long, value_name = "PATH", requires = "against", hide_short_help = true)]
    pub against_path: Option<PathBuf>,

    /// Start a fresh JVM or browser for each run
    #[arg(long, requires = "engine", hide_short_help = true)]
    pub cold: bool,
}

impl EngineArgs {
    /// What these flags add to the identity of a test in saved state.
    ///
    /// Saved state holds a digest of this text, so its spelling must never change. A new flag adds
    /// to its end, and only where the flag is given.
    pub fn identity(&self) -> String {
        let source = self.source.as_deref().and_then(|path| located(path).ok());
        let fields = [
            identity::optional(self.xslt.map(identity::variant)),
            identity::path(self.xslt_path.as_deref()),
            identity::path(source.as_deref()),
            identity::optional(self.against.as_deref().map(identity::text)),
            identity::path(self.against_path.as_deref()),
        ];
        let identity = fields.join(" ");
        #[cfg(feature = "browser")]
        let identity = self.browser.identity().map_or(identity.clone(), |browser| format!("{identity} {browser}"));
        identity
    }
}

/// The built-in test that the flags name, if any.
pub(super) fn subject(args: &Args, site: &Site, notes: &Notes) -> Result<Option<Box<dyn Backend>>, Failure> {
    let flags = &args.engines;
    #[cfg(feature = "browser")]
    if let Some(browser) = flags.browser.browser {
        let page = flags.browser.to_options(!args.conditions.to_conditions().is_empty());
        let options = options(args, &flags.browser.browser_path, site, notes);
        return Ok(Some(Box::new(BrowserBackend::new(browser, site, options, page)?)));
    }
    let Some(processor) = flags.xslt else { return Ok(None) };
    Ok(Some(processor.backend(site, options(args, &flags.xslt_path, site, notes))?))
}

/// Holds `subject` against the reference, if there is one.
pub(super) fn with_reference(
    subject: Box<dyn Backend>,
    args: &Args,
    site: &Site,
    notes: &Notes,
) -> Result<Box<dyn Backend>, Failure> {
    let Some(name) = args.engines.against.clone() else { return Ok(subject) };
    let backend = reference(&name, args, site, notes)?;
    Ok(Box::new(Against::new(subject, Reference { backend, name }, args.conditions.to_conditions())))
}

fn reference(name: &str, args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    let flags = &args.engines;
    let options = options(args, &flags.against_path, site, notes);
    #[cfg(feature = "browser")]
    if let Ok(browser) = Browser::from_str(name, false) {
        // The arguments are for the browser under test: they may be what makes it fail.
        let page = PageOptions { arguments: Vec::new(), ..flags.browser.to_options(false) };
        return Ok(Box::new(BrowserBackend::new(browser, site, options, page)?));
    }
    match Processor::from_str(name, false) {
        Ok(processor) => Ok(processor.backend(site, options)?),
        Err(_) => command(name, args, site, notes),
    }
}

fn command(line: &str, args: &Args, site: &Site, notes: &Notes) -> Result<Box<dyn Backend>, Failure> {
    if args.engines.against_path.is_some() {
        return Err(Failure::usage("--against-path is for a processor or a browser: write the path in the command"));
    }
    let words = shlex::split(line).ok_or_else(|| Failure::usage("the command of --against has an unclosed quote"))?;
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let backend = CommandBackend::new(&words, site, choose::command_options(args, notes)?);
    Ok(Box::new(backend.map_err(|cause| Failure::usage(format!("--against: {cause}")))?))
}

fn options(args: &Args, path: &Option<PathBuf>, site: &Site, notes: &Notes) -> EngineOptions {
    let source = args.engines.source.as_deref().and_then(|path| located(path).ok());
    EngineOptions {
        path: path.clone(),
        source: source.and_then(|real| Some(real.strip_prefix(&site.root).ok()?.to_owned())),
        cold: args.engines.cold,
        memory_limit: choose::memory_limit(args),
        notes: notes.clone(),
    }
}
