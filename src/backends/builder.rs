//! Sets up a program as an oracle, for users of the library.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io};

use super::backend::{Backend, Notes};
#[cfg(feature = "browser-backends")]
use super::browser::{Browser, BrowserBackend, PageOptions};
use super::command::{CommandBackend, CommandOptions};
use super::engine::EngineOptions;
use super::judge::{Conditions, Judge, pattern};
use super::workspace::Site;
use super::{Processor, ProgramOracle, process, signal};
use crate::Case;

/// A year: far from where sums of times overflow.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 86_400);

#[derive(Clone, Debug)]
enum Program {
    Command(Vec<OsString>),
    Xslt(Processor),
    #[cfg(feature = "browser-backends")]
    Browser(Browser),
}

/// A program to test cases with, and the failure to keep.
///
/// With no condition, what is kept is the failure that the input shows: the same ending, message and
/// place in the program. Of the conditions on a run's ending, any one will do; all patterns must match.
#[derive(Clone, Debug)]
#[must_use]
pub struct OracleBuilder {
    program: Program,
    conditions: Conditions,
    timeout: Option<Duration>,
    memory_limit: Option<u64>,
    work_dir: Option<PathBuf>,
    stdin: bool,
    path: Option<PathBuf>,
    source: Option<PathBuf>,
    cold: bool,
    #[cfg(feature = "browser-backends")]
    page: PageOptions,
    /// The first value that could not be read. Building reports it.
    mistake: Option<String>,
}

impl OracleBuilder {
    /// Runs a command, without a shell. The main file's path goes where a word holds `{}` or `@@` or
    /// names that file, and is otherwise appended.
    pub fn command(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self::new(Program::Command(words.into_iter().map(Into::into).collect()))
    }

    /// Applies the main file as a stylesheet.
    pub fn xslt(processor: Processor) -> Self {
        Self::new(Program::Xslt(processor))
    }

    /// Opens the main file in a headless browser.
    #[cfg(feature = "browser-backends")]
    pub fn browser(browser: Browser) -> Self {
        Self::new(Program::Browser(browser))
    }

    fn new(program: Program) -> Self {
        Self {
            program,
            conditions: Conditions::default(),
            timeout: None,
            memory_limit: None,
            work_dir: None,
            stdin: false,
            path: None,
            source: None,
            cold: false,
            #[cfg(feature = "browser-backends")]
            page: PageOptions::default(),
            mistake: None,
        }
    }

    /// Keeps a run that exits with this code.
    pub fn exit_code(mut self, code: u8) -> Self {
        self.conditions.exit_codes.push(code.into());
        self
    }

    /// Keeps a run that this signal ends, such as `"SEGV"`.
    pub fn signal(mut self, name: &str) -> Self {
        let number = self.checked(name, signal::parse(name));
        self.conditions.signals.extend(number);
        self
    }

    /// Keeps any crash: a fatal signal, an assertion, a panic or a sanitizer's report.
    pub fn any_crash(mut self, any_crash: bool) -> Self {
        self.conditions.any_crash = any_crash;
        self
    }

    /// Keeps a run that does not end within the [`timeout`](Self::timeout), by default 5 seconds.
    pub fn hang(mut self, hang: bool) -> Self {
        self.conditions.hang = hang;
        self
    }

    /// Keeps only a run whose output matches this regular expression.
    pub fn matching(mut self, regex: &str) -> Self {
        let regex = self.checked(regex, pattern(regex));
        self.conditions.matches.extend(regex);
        self
    }

    /// Limits the time of one run. By default the limit adapts to the runs so far.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit.min(LONGEST_WAIT));
        self
    }

    /// Limits the memory that one run fills. The default is half of the machine's.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self.conditions.may_keep_memory_use = true;
        self
    }

    /// Puts the private working folders here, and not in the temporary folder.
    pub fn work_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.work_dir = Some(folder.into());
        self
    }

    /// For a command: gives it the main file on standard input.
    pub fn stdin(mut self, stdin: bool) -> Self {
        self.stdin = stdin;
        self
    }

    /// For a processor or a browser: uses this program, Saxon's jar or JDK in place of the installed one.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// For a processor or a browser: applies the stylesheet to this file of the case, which must be
    /// marked as [`required`](crate::File::required).
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.source = Some(path.into());
        self
    }

    /// For a processor or a browser: starts a fresh JVM or browser for each run.
    pub fn cold(mut self, cold: bool) -> Self {
        self.cold = cold;
        self
    }

    /// For a browser: adds an argument to its command line.
    #[cfg(feature = "browser-backends")]
    pub fn browser_argument(mut self, argument: impl Into<String>) -> Self {
        self.page.arguments.push(argument.into());
        self
    }

    /// For a browser: keeps a console message or an uncaught exception that matches.
    #[cfg(feature = "browser-backends")]
    pub fn console(mut self, regex: &str) -> Self {
        let regex = self.checked(regex, pattern(regex));
        self.page.console.extend(regex);
        self
    }

    /// For a browser: keeps a page in which this JavaScript expression is true once it has loaded.
    #[cfg(feature = "browser-backends")]
    pub fn when(mut self, expression: impl Into<String>) -> Self {
        self.page.when = Some(expression.into());
        self
    }

    /// For a browser: keeps each page open for this long after it has loaded.
    #[cfg(feature = "browser-backends")]
    pub fn wait(mut self, time: Duration) -> Self {
        self.page.wait = time.min(LONGEST_WAIT);
        self
    }

    /// Makes the oracle for one reduction of `input`.
    ///
    /// The files of the case need not be on disk. Each run has a private stand-in for the current
    /// folder, in which they lie at their paths.
    ///
    /// # Errors
    /// If a setting cannot be read, a path of the case leads out of its folder, the program is not
    /// installed, or no working folder can be made.
    pub fn build(&self, input: &Case) -> io::Result<ProgramOracle> {
        if let Some(mistake) = &self.mistake {
            return Err(invalid(mistake.clone()));
        }
        let (notes, inbox) = mpsc::channel();
        let backend = self.backend(&self.site(input)?, notes.clone())?;
        Ok(ProgramOracle::new(Judge::new(backend, self.conditions.clone(), self.timeout, notes), inbox))
    }

    fn checked<T>(&mut self, text: &str, value: Result<T, String>) -> Option<T> {
        value.inspect_err(|cause| _ = self.mistake.get_or_insert(format!("cannot use {text:?}: {cause}"))).ok()
    }

    fn site(&self, input: &Case) -> io::Result<Site> {
        let files: Vec<PathBuf> = input.files().iter().map(|file| file.path().to_owned()).collect();
        let is_plain = |path: &Path| {
            path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(path) = files.iter().find(|path| !is_plain(path)) {
            return Err(invalid(format!("{path:?} in the case must be a relative path with no `.` or `..` in it")));
        }
        if let Some(source) = self.source.as_ref().filter(|source| !files.contains(source)) {
            return Err(invalid(format!("the source document {source:?} is not a file of the case")));
        }
        let current = env::current_dir()?;
        let work_dir = self.work_dir.clone().unwrap_or_else(env::temp_dir);
        Ok(Site { root: current.clone(), files, current, work_dir, ..Site::default() })
    }

    fn backend(&self, site: &Site, notes: Notes) -> io::Result<Box<dyn Backend>> {
        let memory_limit = self.memory_limit.or_else(|| Some(process::total_memory()? / 2));
        let engine = EngineOptions {
            path: self.path.clone(),
            source: self.source.clone(),
            cold: self.cold,
            memory_limit,
            notes,
        };
        match &self.program {
            Program::Command(words) => {
                let options = CommandOptions { stdin: self.stdin, memory_limit, launcher: None };
                Ok(Box::new(CommandBackend::new(words, site, options)?))
            }
            Program::Xslt(processor) => processor.backend(site, engine, Default::default()),
            #[cfg(feature = "browser-backends")]
            Program::Browser(browser) => {
                let page = PageOptions { has_other_conditions: !self.conditions.is_empty(), ..self.page.clone() };
                Ok(Box::new(BrowserBackend::new(*browser, site, engine, page)?))
            }
        }
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
