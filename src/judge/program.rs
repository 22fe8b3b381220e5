//! What the judge needs of a program, and of whatever stands between the search's case and the program's.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Observation;
use crate::session::{Demand, LineForm, Variant};
use crate::{Cancel, Case};

/// A command, an XSLT processor or a browser. It says what a run did, and decides nothing.
pub(crate) trait Program: Sync {
    /// Runs `case` once.
    fn run(&self, case: &Case, request: &Request<'_>) -> io::Result<Observation>;

    fn profile(&self) -> Profile;

    /// A shell line that runs `case`, whose files are where `locate` says.
    fn command_line(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> String;

    /// The programs that a run uses and their versions, one a line.
    fn versions(&self) -> Vec<String>;
}

/// Gives the path at which a printed command finds a file of the case.
pub(crate) type Locate<'a> = &'a dyn Fn(&Path) -> PathBuf;

/// How one run is to be made.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub demand: Demand<'a>,
    /// The case is the user's own input, so what goes wrong with it is worth a word.
    pub is_input: bool,
    /// Never the same for two runs under way at once.
    pub worker: usize,
    pub cancel: &'a Cancel,

    /// The time for the case's own work. Starting a warm process does not count.
    pub limit: Duration,
    /// If there is one, CPU time is measured, and the run is ended once it has taken this much.
    pub cpu_limit: Option<Duration>,

    /// How many further runs the program may make now, to check warm ones or to make room in its sandbox.
    pub spare_runs: usize,

    /// Where a run that is slow sends its output as it comes.
    pub listener: Option<&'a Notes>,
    /// The files that the run writes are wanted, to be compared.
    pub wants_files: bool,
    pub mode: Mode<'a>,
}

impl<'a> Request<'a> {
    /// For a run whose outcome nobody judges.
    pub fn outside_search(mode: Mode<'a>, limit: Duration, cancel: &'a Cancel) -> Self {
        Self {
            demand: Demand::PLAIN,
            is_input: false,
            worker: 0,
            cancel,
            limit,
            cpu_limit: None,
            spare_runs: 0,
            listener: None,
            wants_files: false,
            mode,
        }
    }

    pub fn in_variant(self, variant: &'a Variant) -> Self {
        Self { demand: Demand { variant, ..self.demand }, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode<'a> {
    Plain,
    /// Under a debugger, whose output is the standard output.
    Debugged,
    /// For a picture of the page, in which the element that this selects is marked.
    Pictured(Option<&'a str>),
}

/// What a program is like.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    /// Whether, with no condition, exit 0 on the input means "interesting" and a timeout is a mistake.
    /// Otherwise a clean exit means that nothing failed, and a hang is a failure to keep.
    pub may_be_script: bool,
    /// Whether a run gives a result that can be compared with another program's.
    pub has_result: bool,
    pub takes_snapshots: bool,
    /// What messages call it, if it is a browser.
    pub browser_name: Option<&'static str>,
    /// Whether some of its verdicts may come from a process that is not fresh.
    pub may_run_warm: bool,
    /// What messages call its warm processes. Without a name, they are given up silently.
    pub warm_process: Option<&'static str>,
    pub debugging: Debugging,
    /// The path of the case is added to the user's command, which did not name it.
    pub appends_path: bool,
    /// The limit for runs on the input, when nothing is known of their time.
    pub first_limit: Duration,
    /// A candidate may take this many times as long as the slowest recent run that failed.
    pub limit_multiple: u32,
    /// The forms of its printed line that need a run to be trusted, in order.
    pub line_forms: &'static [LineForm],
}

impl Profile {
    /// That of an XSLT processor with no debugger and no warm process.
    pub const PLAIN: Self = Self {
        may_be_script: false,
        has_result: true,
        takes_snapshots: false,
        browser_name: None,
        may_run_warm: false,
        warm_process: None,
        debugging: Debugging::Impossible,
        appends_path: false,
        first_limit: Duration::from_secs(60),
        limit_multiple: 5,
        line_forms: &[],
    };
}

/// Whether a program can be run under a debugger.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Debugging {
    Impossible,
    NotInstalled,
    /// With the debugger of this name.
    With(&'static str),
}

/// Turns the case that the search sees into the files that the test and the user get, as packing an archive does.
pub(crate) trait Packaging: Send + Sync {
    fn pack(&self, parts: &Case) -> io::Result<Case>;

    /// The parts of a case that [`Self::pack`] made, if they can be told.
    fn unpack(&self, packed: &Case) -> Option<Case>;

    /// Like [`Self::pack`], but even the input's own parts are packed as any candidate's are.
    fn pack_anew(&self, parts: &Case) -> io::Result<Case> {
        self.pack(parts)
    }
}

/// Packagings that are applied in turn. None at all leave a case as it is.
#[derive(Clone, Default)]
pub(crate) struct Packagings(pub Vec<Arc<dyn Packaging>>);

impl Packaging for Packagings {
    fn pack(&self, parts: &Case) -> io::Result<Case> {
        self.0.iter().try_fold(parts.clone(), |case, packaging| packaging.pack(&case))
    }

    fn unpack(&self, packed: &Case) -> Option<Case> {
        self.0.iter().rev().try_fold(packed.clone(), |case, packaging| packaging.unpack(&case))
    }

    fn pack_anew(&self, parts: &Case) -> io::Result<Case> {
        self.0.iter().try_fold(parts.clone(), |case, packaging| packaging.pack_anew(&case))
    }
}

/// Something that an oracle wants the user to know. The command line shows or saves it.
#[derive(Debug)]
pub(crate) enum Note {
    /// What is being kept, in words that follow "Keeping".
    Keeping(String),
    /// Which build of a program runs, in words that follow "Using".
    Using(String),
    /// A line that is shown as it is.
    Remark(String),
    /// One sentence.
    Warning(String),
    /// A crash that is not the wanted failure, sent once for each signature.
    OtherCrash { signature: String, case: Case },
}

/// Where oracles send their notes.
pub(crate) type Notes = std::sync::mpsc::Sender<Note>;
