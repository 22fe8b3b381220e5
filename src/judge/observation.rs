//! What a run of a program did, before anyone has decided whether that is the failure.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::differences::Difference;
use super::signal;
use crate::languages::values::Disagreement;

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub caption: String,
    pub png: Vec<u8>,
}

/// What a browser showed of a page.
pub(crate) trait View: Any + fmt::Debug + Send + Sync {
    /// The differences from the reference's view, and what to tell the user if there are none.
    fn compare(&self, reference: &dyn View, names: Names<'_>) -> (Vec<Difference>, String);
}

/// What the two browsers are called.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub subject: &'a str,
    pub reference: &'a str,
}

/// How a run came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// Ended by us, for passing the memory limit.
    OutOfMemory,
    Cancelled,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(number) => f.write_str(&signal::name(number)),
            Self::TimedOut => f.write_str("a hang"),
            Self::OutOfMemory => f.write_str("memory use past the limit"),
            Self::Cancelled => f.write_str("a cancelled run"),
        }
    }
}

/// What one run did.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The name and content of each file that it wrote, if the request wants them.
    pub written: Vec<(String, Vec<u8>)>,
    /// The time that counts against the limit. Zero for a run that was cancelled before it began.
    pub duration: Duration,
    /// Only if the request has a limit on it, and the system tells it.
    pub cpu_time: Option<Duration>,
    /// The program's own reading of what went wrong. It takes the place of the first error on
    /// standard error, is generalised in the same way, and makes the run a failure even at exit 0.
    pub failure: Option<String>,
    /// Present if the failure is a condition that the user has stated to the program.
    pub met: Option<Met>,
    /// What the case itself said as it ended the run, as a terminating `xsl:message` does.
    pub last_words: Option<String>,
    pub refusal: Option<Refusal>,
    /// Why the run cannot count whatever else it shows, as when a reference rejects the case.
    pub veto: Option<String>,
    /// This is the run of a checker that has rejected the case, so the program under test has not run.
    pub is_of_checker: bool,
    /// The kind of the kept difference, if the run shows it.
    pub difference: Option<String>,
    /// The kept difference is gone, but an edit has only hidden it.
    pub is_unmended: bool,
    /// The origins that a page asked for and did not reach, since it is kept offline.
    pub refused_origins: Vec<String>,
    /// The page as it was shown, in a few forms.
    pub snapshots: Vec<String>,
    /// Where the reference has computed other values, if the request asks for those.
    pub disagreements: Vec<Disagreement>,
    /// What a browser showed, to be held against another.
    pub view: Option<Arc<dyn View>>,
    pub picture: Option<Picture>,
    /// How often the program was started besides this run, with no verdict: lost by a scheduler, or to check warm runs.
    pub lost_runs: usize,
    /// It was made in a process that had served before.
    pub is_warm: bool,
}

/// A condition on a message, and the message that meets it.
#[derive(Clone, Debug)]
pub(crate) struct Met {
    /// Words that follow "Keeping".
    pub condition: String,
    pub message: String,
}

/// Something that the program asked for and xmlmin did not allow.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// Words that follow "xmlmin refused".
    pub what: String,
    /// What the user can do about it.
    pub advice: &'static str,
    /// The run's failure is no more than a result of this.
    pub is_the_failure: bool,
}

impl Refusal {
    /// For what a built-in processor or browser was kept from doing.
    pub fn of_builtin(what: String, is_the_failure: bool) -> Self {
        Self {
            what,
            advice: "Save a copy and link to that, or paste the program's own command after --",
            is_the_failure,
        }
    }

    /// For a program that was kept from fetching `address`, and whose run ended with `failure`.
    pub fn of_network(address: &str, failure: Option<&str>) -> Self {
        let address = address.trim_end_matches(['.', ',', ')', '"', '\'']);
        // An entity is undefined for want of the DTD that declares it.
        let signs = [address, "offline", "network", "' not defined"];
        let is_the_failure = failure.is_some_and(|failure| signs.iter().any(|sign| failure.contains(sign)));
        Self::of_builtin(format!("to fetch {address}, since it keeps the program offline"), is_the_failure)
    }
}

impl Observation {
    /// In bytes, for each stream. It is room for any real output that is to be matched, and no threat to the machine.
    pub const MOST_PRINTED: usize = 16 << 20;
    /// In bytes, for all the files that a run writes.
    pub const MOST_WRITTEN: usize = 64 << 20;
    pub const MOST_FILES: usize = 1000;
    /// The most that [`Self::printed`] keeps of each stream: people read it.
    const READABLE_BYTES: usize = 8 * 1024;

    /// A run that printed nothing.
    pub fn new(exit: Exit, duration: Duration) -> Self {
        Self {
            exit,
            stdout: Vec::new(),
            stderr: Vec::new(),
            written: Vec::new(),
            duration,
            cpu_time: None,
            failure: None,
            met: None,
            last_words: None,
            refusal: None,
            veto: None,
            is_of_checker: false,
            difference: None,
            is_unmended: false,
            refused_origins: Vec::new(),
            snapshots: Vec::new(),
            disagreements: Vec::new(),
            view: None,
            picture: None,
            lost_runs: 0,
            is_warm: false,
        }
    }

    /// Returns true if it printed or wrote more than is kept of a run.
    pub fn has_lost_output(&self) -> bool {
        self.stderr.len() >= Self::MOST_PRINTED || self.has_lost_result()
    }

    /// The same for standard output and the written files alone.
    pub fn has_lost_result(&self) -> bool {
        let written: usize = self.written.iter().map(|(_, content)| content.len()).sum();
        self.stdout.len() >= Self::MOST_PRINTED
            || written >= Self::MOST_WRITTEN
            || self.written.len() >= Self::MOST_FILES
    }

    /// Exit 0, with nothing that the program holds against the run.
    pub fn is_clean(&self) -> bool {
        self.exit == Exit::Code(0) && self.failure.is_none() && self.veto.is_none()
    }

    /// What the run printed, errors first, cut to a length that people can read.
    pub fn printed(&self) -> String {
        let mut parts = vec![clipped(&self.stderr), clipped(&self.stdout)];
        let failure = self.failure.as_ref().filter(|_| self.met.is_none());
        for remark in failure.into_iter().chain(&self.veto) {
            if !parts.iter().any(|part| part.contains(remark)) {
                parts.insert(0, remark.into());
            }
        }
        let parts: Vec<&str> = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
        parts.join("\n")
    }
}

fn clipped(stream: &[u8]) -> Cow<'_, str> {
    if stream.len() <= Observation::READABLE_BYTES {
        return String::from_utf8_lossy(stream);
    }
    let half = Observation::READABLE_BYTES / 2;
    let [head, tail] = [&stream[..half], &stream[stream.len() - half..]].map(String::from_utf8_lossy);
    format!("{head}\n[…]\n{tail}").into()
}
