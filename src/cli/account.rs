//! What a run of the command did, gathered as it goes, so that a failure can be accounted for too.

use std::path::PathBuf;
use std::time::Duration;

use crate::cause::Cause;
use crate::{Case, Ending, Tally};

#[derive(Default)]
pub(super) struct Account {
    pub input: Option<Case>,
    /// What the output holds.
    pub result: Option<Case>,
    pub ending: Option<Ending>,
    pub tally: Tally,
    pub replayed: usize,
    pub elapsed: Duration,
    /// The failure that is kept, in words.
    pub signature: Option<String>,
    pub failure_rate: Option<f64>,
    pub reproduction: Option<String>,
    pub output: Option<PathBuf>,
    /// The saved state, if it stays for `--resume`.
    pub state: Option<PathBuf>,
    pub backups: Vec<PathBuf>,
    pub reports: Vec<PathBuf>,
    /// Each with its signature.
    pub other_crashes: Vec<(PathBuf, String)>,
    /// Files that the result links to and that were not reduced.
    pub dependencies: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub cause: Option<Cause>,
    /// Where the result's good twin is.
    pub good: Option<PathBuf>,
    /// Present with `--anonymize`.
    pub anonymous: Option<Anonymous>,
}

/// The forms of an account's texts that may be published. The others go only to the terminal.
#[derive(Default)]
pub(super) struct Anonymous {
    /// Whether the result's words were replaced. That is the last step of a reduction.
    pub is_done: bool,
    pub signature: Option<String>,
    pub reproduction: Option<String>,
}

/// Why a result may not be minimal.
pub(super) fn early_stop(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::Finished => None,
        Ending::TestLimit => Some("Stopped by --max-tests"),
        Ending::TimeLimit => Some("Stopped by --max-time"),
        Ending::Cancelled => Some("Interrupted"),
        Ending::Unreliable => Some("Gave up on a test that keeps changing its answer"),
    }
}

pub(super) fn flakiness(rate: f64) -> String {
    format!("The failure is flaky: the result shows it in about {:.0}% of runs.", rate * 100.0)
}
