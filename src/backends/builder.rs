//! Sets up a program as an oracle, for users of the library.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io};

use super::oracle::ProgramOracle;
use crate::Case;
use crate::job::running::assembly::Assembly;
use crate::job::{Browser, Processor, Running, TestSpec, Tool};
use crate::judge::Packagings;
use crate::programs::workspace::Site;

/// A year: far from where sums of times overflow.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 86_400);

/// A program to test cases with, and the failure to keep.
///
/// With no condition, what is kept is the failure that the input shows: the same ending, message and
/// place in the program. Of the conditions on a run's ending, any one will do; all patterns must match.
#[derive(Clone, Debug)]
#[must_use]
pub struct OracleBuilder {
    test: TestSpec,
    running: Running,
}

impl OracleBuilder {
    /// Runs a command, without a shell. The main file's path goes where a word holds `{}` or `@@` or
    /// names that file, and is otherwise appended.
    pub fn command(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self::new(Tool::command(words))
    }

    /// Applies the main file as a stylesheet.
    pub fn xslt(processor: Processor) -> Self {
        Self::new(Tool::Xslt(processor))
    }

    /// Opens the main file in a headless browser.
    pub fn browser(browser: Browser) -> Self {
        Self::new(Tool::Browser(browser))
    }

    fn new(tool: Tool) -> Self {
        Self { test: TestSpec::new(tool), running: Running::default() }
    }

    /// Keeps a run that exits with this code.
    pub fn exit_code(mut self, code: u8) -> Self {
        self.test.exit_codes.push(code);
        self
    }

    /// Keeps a run that this signal ends, such as `"SEGV"`.
    pub fn signal(mut self, name: &str) -> Self {
        self.test.signals.push(name.to_owned());
        self
    }

    /// Keeps any crash: a fatal signal, an assertion, a panic or a sanitizer's report.
    pub fn any_crash(mut self, any_crash: bool) -> Self {
        self.test.any_crash = any_crash;
        self
    }

    /// Keeps a run that does not end within the [`timeout`](Self::timeout), by default 5 seconds.
    pub fn hang(mut self, hang: bool) -> Self {
        self.test.hang = hang;
        self
    }

    /// Keeps only a run whose output matches this regular expression.
    pub fn matching(mut self, regex: &str) -> Self {
        self.test.matches.push(regex.to_owned());
        self
    }

    /// Limits the time of one run. By default the limit adapts to the runs so far.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.running.timeout = Some(limit.min(LONGEST_WAIT));
        self
    }

    /// Limits the memory that one run fills. The default is half of the machine's.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.running.memory_limit = Some(bytes);
        self
    }

    /// Puts the private working folders here, and not in the temporary folder.
    pub fn work_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.running.work_dir = Some(folder.into());
        self
    }

    /// For a command: gives it the main file on standard input.
    pub fn stdin(mut self, stdin: bool) -> Self {
        self.test.stdin = stdin;
        self
    }

    /// For a processor or a browser: uses this program, Saxon's jar or JDK in place of the installed one.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.test.path = Some(path.into());
        self
    }

    /// For a processor or a browser: applies the stylesheet to this file of the case, which must be
    /// marked as [`required`](crate::File::required).
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.test.source = Some(path.into());
        self
    }

    /// Starts a fresh Python, JVM or browser for each run.
    pub fn cold(mut self, cold: bool) -> Self {
        self.running.cold = cold;
        self
    }

    /// For a browser: adds an argument to its command line.
    pub fn browser_argument(mut self, argument: impl Into<String>) -> Self {
        self.test.page.arguments.push(argument.into());
        self
    }

    /// For a browser: keeps a console message or an uncaught exception that matches.
    pub fn console(mut self, regex: &str) -> Self {
        self.test.page.console.push(regex.to_owned());
        self
    }

    /// For a browser: keeps a page in which this JavaScript expression is true once it has loaded.
    pub fn when(mut self, expression: impl Into<String>) -> Self {
        self.test.page.when = Some(expression.into());
        self
    }

    /// For a browser: keeps each page open for this long after it has loaded.
    pub fn wait(mut self, time: Duration) -> Self {
        self.test.page.wait = Some(time.min(LONGEST_WAIT));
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
        let ((notes, inbox), site) = (mpsc::channel(), self.site(input)?);
        let assembly = Assembly {
            test: &self.test,
            running: &self.running,
            jobs: 1,
            is_anonymous: false,
            is_known_to_fail: false,
            site: &site,
            notes,
        };
        let judge = assembly.judge(Packagings::default()).map_err(|error| invalid(error.message))?;
        Ok(ProgramOracle::new(judge, inbox))
    }

    fn site(&self, input: &Case) -> io::Result<Site> {
        let files: Vec<PathBuf> = input.files().iter().map(|file| file.path().to_owned()).collect();
        let is_plain = |path: &Path| {
            path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(path) = files.iter().find(|path| !is_plain(path)) {
            return Err(invalid(format!("{path:?} in the case must be a relative path with no `.` or `..` in it")));
        }
        if let Some(source) = self.test.source.as_ref().filter(|source| !files.contains(source)) {
            return Err(invalid(format!("the source document {source:?} is not a file of the case")));
        }
        let current = env::current_dir()?;
        let work_dir = self.running.work_dir_or_default();
        Ok(Site { root: current.clone(), files, current, work_dir, ..Site::default() })
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
