//! All that the `xmlmin` command does, as a value: from files on the disk to a written result and its reports.
//!
//! The fields of a [`Job`] are the command's flags, and messages name them as the command does.
//!
//! ```
//! use xmlmin::job::{Job, Tool};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("doc.xml");
//! std::fs::write(&file, "<r><a/><b><needle/></b></r>")?;
//! let report = Job::new(file, Tool::command(["grep", "-q", "<needle"])).run(|_| ())?;
//! assert_eq!(std::fs::read(report.output.unwrap())?, b"<needle/>");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The three rooms, in the order of the work.
mod reading;
pub(crate) mod running;
pub(crate) mod writing;

// The other ways to run a job.
pub(crate) mod batch;
mod recheck;

// What they share.
mod error;
pub(crate) mod older;
pub(crate) mod page;
mod paths;
pub(crate) mod quantities;
pub(crate) mod report;
mod run;
mod spec;
pub(crate) mod text;

use std::path::PathBuf;
use std::time::Duration;

pub use self::batch::{Batch, BatchReport, Bug, Headway};
pub use self::error::{JobError, Status};
pub use self::page::PageSpec;
pub use self::recheck::Recheck;
pub use self::report::Report;
pub use self::running::course::Course;
pub use self::running::progress::Update;
pub use self::spec::{Running, TestSpec, Tool, XsltSpec};
pub use crate::judge::Slowness;
pub use crate::programs::browser::Browser;
pub use crate::programs::workspace::Sandbox;
pub use crate::programs::xslt::Processor;
use crate::{Algorithm, Cancel, File, Format, Optimization, Pass};

/// A reduction of files on the disk. Make one with [`Job::new`], set its fields, and [`run`](Job::run) it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The document. With a browser, it may also be an address, a HAR or MHTML file, or a test case of Grizzly.
    pub file: PathBuf,
    /// More files and folders to reduce.
    pub also: Vec<PathBuf>,
    /// Whether the local files that the inputs link to are reduced too.
    pub follow: bool,
    /// How to read the document, if not by its extension and content.
    pub format: Option<Format>,
    /// Where the result goes, by default `NAME.min.EXT`. With `-` it is only in the report.
    pub output: Option<PathBuf>,
    /// The program, and the failure to keep.
    pub test: TestSpec,
    /// How the program's runs are made.
    pub running: Running,
    /// The search strategy.
    pub algorithm: Algorithm,
    /// The parts of the default search that are left out.
    pub skip: Vec<Pass>,
    /// The optimisations that are turned off.
    pub without: Vec<Optimization>,
    /// The CSS selectors of the elements to protect.
    pub keep: Vec<String>,
    /// Whether to spend more runs for the last bytes.
    pub thorough: bool,
    /// Whether the result is laid out for reading, if the test agrees.
    pub pretty: bool,
    /// The most runs to make.
    pub max_tests: Option<usize>,
    /// The longest time to take.
    pub max_time: Option<Duration>,
    /// Stops the job with its best case so far.
    pub cancel: Cancel,
    /// Whether to go on where the same job was stopped.
    pub resume: bool,
    /// A version that does not fail, which is reduced together with the input.
    pub good: Option<PathBuf>,
    /// Whether the result's words are replaced by neutral ones.
    pub anonymize: bool,
    /// The reports to write. Each name ends in `.md` or `.html`.
    pub reports: Vec<PathBuf>,
    /// Where to write the result as a test for web-platform-tests.
    pub wpt: Option<PathBuf>,
    origin: Origin,
    /// Present if the job is one of a batch.
    membership: Option<batch::Membership>,
}

/// What is known of a page that came as an address, a recording or a fuzzer's folder.
#[derive(Clone, Debug, Default)]
struct Origin {
    /// What the user gave for it.
    given: Option<PathBuf>,
    /// The folder that its links from the root start at.
    root: Option<PathBuf>,
    /// Files below that folder that are not reduced, and go into the output as they are.
    companions: Vec<File>,
    default_output: Option<PathBuf>,
}

impl Job {
    /// The default search on `file`, which keeps the failure that `tool` shows on it.
    pub fn new(file: impl Into<PathBuf>, tool: Tool) -> Self {
        Self {
            file: file.into(),
            also: Vec::new(),
            follow: false,
            format: None,
            output: None,
            test: TestSpec::new(tool),
            running: Running::default(),
            algorithm: Algorithm::Auto,
            skip: Vec::new(),
            without: Vec::new(),
            keep: Vec::new(),
            thorough: false,
            pretty: true,
            max_tests: None,
            max_time: None,
            cancel: Cancel::new(),
            resume: false,
            good: None,
            anonymize: false,
            reports: Vec::new(),
            wpt: None,
            origin: Origin::default(),
            membership: None,
        }
    }

    /// Whether the case has several files, so that its result is a folder.
    fn has_several_files(&self) -> bool {
        self.follow || !self.also.is_empty() || self.test.source.is_some()
    }
}
