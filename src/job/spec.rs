//! A test as a value: the program, the failure to keep, and how runs are made.

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::job::paths::{located, undashed};
use crate::job::reading::catalog;
use crate::job::reading::inputs::read_within_limit;
use crate::job::{Browser, JobError, PageSpec, Processor, Sandbox, Slowness};
use crate::judge::{Conditions, pattern, signal};
use crate::programs::xslt::{Named, Parameter, Transformation};

/// The program under test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Tool {
    /// A command, without a shell. The candidate goes where a word holds `{}` or `@@` or names the document, and is
    /// otherwise appended.
    Command(Vec<OsString>),
    /// An XSLT processor, which applies the document.
    Xslt(Processor),
    /// A browser, which opens the document.
    Browser(Browser),
}

impl Tool {
    /// A command with these words.
    pub fn command(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self::Command(words.into_iter().map(Into::into).collect())
    }
}

/// All that decides a verdict. Saved state is resumed only with the same.
///
/// With no condition, what is kept is the failure that the input shows. Of the conditions on a run's ending, any one
/// will do, and every pattern must hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestSpec {
    /// The program under test.
    pub tool: Tool,
    /// The processor's or the browser's program, Saxon's jar or a JDK's folder, if not the installed one.
    pub path: Option<PathBuf>,
    /// Whether a command gets the document on standard input.
    pub stdin: bool,
    /// The source document of a stylesheet. It is reduced too.
    pub source: Option<PathBuf>,
    /// A reference that must not fail: the name of a processor or a browser, or a command with a shell's quoting.
    pub against: Option<String>,
    /// A checker that must exit 0 on every case that is kept: a command with a shell's quoting.
    pub valid: Option<String>,
    /// Like `path`, for the reference.
    pub against_path: Option<PathBuf>,
    /// Which of the listed differences from the reference is kept, counted from 1. By default it is the first.
    pub difference: Option<NonZeroUsize>,
    /// Keeps a run that exits with one of these codes.
    pub exit_codes: Vec<u8>,
    /// Keeps a run that one of these signals ends, such as `SEGV`.
    pub signals: Vec<String>,
    /// Keeps a run that crashes in any way.
    pub any_crash: bool,
    /// Keeps a run that does not end in time.
    pub hang: bool,
    /// Regular expressions that the output must match.
    pub matches: Vec<String>,
    /// Regular expressions that it must not match.
    pub no_matches: Vec<String>,
    /// Keeps a run that takes much CPU time. It goes with no other condition.
    pub slow: Option<Slowness>,
    /// For an XSLT processor.
    pub xslt: XsltSpec,
    /// For a browser.
    pub page: PageSpec,
}

/// What an XSLT processor is told besides the files of the case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct XsltSpec {
    /// A stylesheet that is not reduced. The document is then its source.
    pub stylesheet: Option<PathBuf>,
    /// Strings for the stylesheet's parameters, each as `NAME=VALUE`.
    pub parameters: Vec<String>,
    /// The named template that Saxon starts with.
    pub initial_template: Option<String>,
    /// The mode that Saxon starts in.
    pub initial_mode: Option<String>,
    /// XML catalogs. Without any, those of `XML_CATALOG_FILES` are used.
    pub catalogs: Vec<PathBuf>,
}

/// How runs are made. These may change when a job is resumed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Running {
    /// How many runs are made at once. By default one, or up to four where runs cannot disturb each other.
    pub jobs: Option<usize>,
    /// The limit for one run. By default it adapts to the runs so far.
    pub timeout: Option<Duration>,
    /// The bytes that one run may fill, or `u64::MAX` for no limit. By default the jobs share half of the memory.
    pub memory_limit: Option<u64>,
    /// The chances that each candidate gets to fail. By default flakiness is measured.
    pub repeat: Option<usize>,
    /// Whether each run starts a fresh Python, JVM or browser.
    pub cold: bool,
    /// A scheduler's command that starts each run of a command, such as `srun`.
    pub launcher: Option<String>,
    /// Where the private working folders go. By default that is the temporary folder.
    pub work_dir: Option<PathBuf>,
    /// How real files are kept from a run. By default the first way that works is taken.
    pub sandbox: Option<Sandbox>,
}

impl Running {
    pub(crate) fn work_dir_or_default(&self) -> PathBuf {
        self.work_dir.clone().unwrap_or_else(env::temp_dir)
    }
}

/// Reads each of `texts`, and says which one is wrong.
pub(super) fn parsed<T>(texts: &[String], parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>, JobError> {
    let read = |text: &String| parse(text).map_err(|cause| JobError::usage(format!("cannot use {text:?}: {cause}")));
    texts.iter().map(read).collect()
}

impl TestSpec {
    pub(crate) fn new(tool: Tool) -> Self {
        Self {
            tool,
            path: None,
            stdin: false,
            source: None,
            against: None,
            valid: None,
            against_path: None,
            difference: None,
            exit_codes: Vec::new(),
            signals: Vec::new(),
            any_crash: false,
            hang: false,
            matches: Vec::new(),
            no_matches: Vec::new(),
            slow: None,
            xslt: XsltSpec::default(),
            page: PageSpec::default(),
        }
    }

    /// The words of the command. There are none for a processor or a browser.
    pub(super) fn command(&self) -> &[OsString] {
        if let Tool::Command(words) = &self.tool { words } else { &[] }
    }

    pub(super) fn processor(&self) -> Option<Processor> {
        if let Tool::Xslt(processor) = self.tool { Some(processor) } else { None }
    }

    pub(super) fn browser(&self) -> Option<Browser> {
        if let Tool::Browser(browser) = self.tool { Some(browser) } else { None }
    }

    /// The reference, if that is another version of the fixed stylesheet.
    pub(super) fn other_stylesheet(&self) -> Option<&Path> {
        let is_stylesheet =
            |path: &&Path| path.extension().is_some_and(|it| it == "xsl" || it == "xslt") && path.is_file();
        self.against.as_deref().map(Path::new).filter(is_stylesheet).filter(|_| self.xslt.stylesheet.is_some())
    }

    pub(super) fn checker(&self) -> Result<Option<Tool>, JobError> {
        let words = |line: &str| {
            shlex::split(line).ok_or_else(|| JobError::usage("the command of --valid has an unclosed quote"))
        };
        Ok(self.valid.as_deref().map(words).transpose()?.map(Tool::command))
    }

    pub(super) fn reference(&self) -> Result<Option<Tool>, JobError> {
        let Some(line) = &self.against else { return Ok(None) };
        if self.other_stylesheet().is_some() {
            return Ok(Some(self.tool.clone()));
        }
        let browser = Browser::ALL.into_iter().find(|browser| browser.name() == line).map(Tool::Browser);
        let processor = Processor::ALL.into_iter().find(|processor| processor.name() == line).map(Tool::Xslt);
        let tool = browser.or(processor).or_else(|| shlex::split(line).map(Tool::command));
        tool.map(Some).ok_or_else(|| JobError::usage("the command of --against has an unclosed quote"))
    }

    pub(super) fn messages(&self) -> Result<Vec<regex::bytes::Regex>, JobError> {
        Ok([self.conditions()?.matches, self.page.options()?.console].concat())
    }

    pub(super) fn conditions(&self) -> Result<Conditions, JobError> {
        Ok(Conditions {
            exit_codes: self.exit_codes.iter().copied().map(i32::from).collect(),
            signals: parsed(&self.signals, signal::parse)?,
            hang: self.hang,
            any_crash: self.any_crash,
            matches: parsed(&self.matches, pattern)?,
            no_matches: parsed(&self.no_matches, pattern)?,
        })
    }
}

impl XsltSpec {
    /// The catalogs that are given, or else those of the environment that exist.
    pub(super) fn all_catalogs(&self) -> Vec<PathBuf> {
        if !self.catalogs.is_empty() {
            return self.catalogs.clone();
        }
        let listed = env::var("XML_CATALOG_FILES").unwrap_or_default();
        listed.split_whitespace().filter_map(catalog::path_of).filter(|path| path.is_file()).collect()
    }

    pub(super) fn transformation(&self) -> Result<Transformation, JobError> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for parameter in parsed(&self.parameters, Parameter::parse)? {
            // Of several with one name, the last counts.
            parameters.retain(|earlier| earlier.name != parameter.name);
            parameters.push(parameter);
        }
        Ok(Transformation {
            stylesheet: self.stylesheet.as_deref().map(named).transpose()?,
            parameters,
            initial_template: self.initial_template.as_ref().map(|name| match name.strip_prefix("xsl:") {
                Some(local) => format!("{{http://www.w3.org/1999/XSL/Transform}}{local}"),
                None => name.clone(),
            }),
            initial_mode: self.initial_mode.clone(),
            catalogs: self.all_catalogs().iter().map(|path| named(path)).collect::<Result<_, _>>()?,
            are_catalogs_inherited: self.catalogs.is_empty(),
        })
    }
}

fn named(path: &Path) -> Result<Named, JobError> {
    read_within_limit(path, 0)?;
    let real = located(path).map_err(|cause| JobError::io("read", path, &cause))?;
    Ok(Named { typed: undashed(path.to_owned()), real })
}
