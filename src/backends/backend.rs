//! What a way of running a case must offer to the [`Judge`](super::judge::Judge).

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::debugger::Debugger;
use super::signal;
use super::signature::Signature;
use crate::{Case, Purpose, Trial, Verdict};

/// Runs cases and says what happened, without deciding whether that was the wanted failure.
pub(crate) trait Backend: Sync {
    /// Runs `case` once. `limit` is for the case's own work, not for starting a warm process.
    fn observe(&self, case: &Case, trial: &Trial<'_>, limit: Duration) -> io::Result<Observation>;

    /// The back end that this one wraps, which answers wherever this one does not.
    fn inner(&self) -> Option<&dyn Backend> {
        None
    }

    /// Whether [`debug`](Self::debug) can run a case.
    fn can_debug(&self) -> bool {
        self.inner().is_some_and(Backend::can_debug)
    }

    /// Runs `case` once under a debugger, whose output is the standard output.
    fn debug(&self, _: &Debugger, _: &Case, _: &Trial<'_>, _limit: Duration) -> io::Result<Observation> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Whether a run for [`Purpose::Snapshot`] fills in [`Observation::snapshots`].
    fn takes_snapshots(&self) -> bool {
        self.inner().is_some_and(Backend::takes_snapshots)
    }

    /// Hears whether a run showed the failure, which tells if a warm process can be trusted.
    fn judged(&self, purpose: Purpose, shows: bool) {
        self.inner().inspect(|inner| inner.judged(purpose, shows));
    }

    /// Hears which failure the input showed, in this reduction or in the one that it resumes.
    fn shown(&self, failure: &Signature) {
        self.inner().inspect(|inner| inner.shown(failure));
    }

    /// Gives a stylesheet these parameters from now on, in runs and in the printed command.
    fn set_parameters(&self, parameters: &[Parameter]) {
        self.inner().inspect(|inner| inner.set_parameters(parameters));
    }

    /// A shell line that shows the failure of `case`, whose files are where `locate` says.
    fn reproduction(&self, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String;

    /// Whether, with no condition, exit 0 on the input means "interesting" and a timeout is a
    /// mistake. Otherwise a clean exit means that nothing failed, and a hang is a failure to keep.
    fn may_be_script(&self) -> bool {
        self.inner().is_some_and(Backend::may_be_script)
    }

    /// Whether standard output is the result of the case, which can be compared with another's.
    fn prints_result(&self) -> bool {
        self.inner().is_none_or(Backend::prints_result)
    }

    /// What messages call it, if it is a browser.
    #[cfg(feature = "browser-backends")]
    fn browser_name(&self) -> Option<&'static str> {
        None
    }

    /// How `case` looks, for a report.
    fn pictures(&self, _case: &Case) -> io::Result<Vec<Picture>> {
        Ok(Vec::new())
    }

    /// The limit for runs on the input, when nothing is known of their time.
    fn first_limit(&self) -> Duration {
        self.inner().map_or(Duration::from_secs(60), Backend::first_limit)
    }

    /// A candidate may take this many times as long as the slowest recent run that failed.
    fn limit_multiple(&self) -> u32 {
        self.inner().map_or(5, Backend::limit_multiple)
    }

    /// The programs behind this back end and their versions, one a line, for reports.
    fn versions(&self) -> Vec<String> {
        self.inner().map(Backend::versions).unwrap_or_default()
    }

    /// How often the test started but was lost and started again, within one `observe`.
    fn lost_runs(&self) -> usize {
        self.inner().map_or(0, Backend::lost_runs)
    }
}

impl dyn Backend + '_ {
    /// Adds to the verdict on the input whether a trace is worth a run.
    pub fn with_offer_of_trace(&self, purpose: Purpose, verdict: Verdict) -> Verdict {
        // A command that prints nothing on the input would most likely hide the marks too.
        let is_heard = !self.may_be_script() || !verdict.output.is_empty();
        Verdict { offers_trace: purpose == Purpose::Input && is_heard, ..verdict }
    }
}

/// A string that is passed to a stylesheet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub name: String,
    pub value: String,
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

pub(crate) struct Picture {
    pub caption: String,
    pub png: Vec<u8>,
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
    /// The time that counts against the limit. Zero for a run that was cancelled before it began.
    pub duration: Duration,
    /// Only if the trial has a limit on it, and the system tells it.
    pub cpu_time: Option<Duration>,
    /// The back end's own reading of what went wrong. It takes the place of the first error on
    /// standard error, is generalised in the same way, and makes the run a failure even at exit 0.
    pub failure: Option<String>,
    /// What the case itself said as it ended the run, as a terminating `xsl:message` does.
    pub last_words: Option<String>,
    pub refusal: Option<Refusal>,
    /// Why the run cannot count whatever else it shows, as when a reference rejects the case.
    pub veto: Option<String>,
    /// The page as it was shown, in a few forms with NUL between them.
    pub snapshots: String,
    /// What a browser showed, to be held against another.
    #[cfg(feature = "browser-backends")]
    pub view: Option<super::browser::compare::View>,
}

/// Something that the program asked for and xmlmin did not allow.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// Words that follow "xmlmin refused".
    pub what: String,
    /// The run's failure is no more than a result of this.
    pub is_the_failure: bool,
}

impl Refusal {
    /// For a program that was kept from fetching `address`, and whose run ended with `failure`.
    pub fn of_network(address: &str, failure: Option<&str>) -> Self {
        let address = address.trim_end_matches(['.', ',', ')', '"', '\'']);
        // An entity is undefined for want of the DTD that declares it.
        let signs = [address, "offline", "network", "' not defined"];
        let is_the_failure = failure.is_some_and(|failure| signs.iter().any(|sign| failure.contains(sign)));
        Self { what: format!("to fetch {address}, since it keeps the program offline"), is_the_failure }
    }
}

impl Observation {
    /// The most that [`Self::printed`] keeps of each stream: people read it.
    const READABLE_BYTES: usize = 8 * 1024;

    /// A run that printed nothing.
    pub fn new(exit: Exit, duration: Duration) -> Self {
        Self {
            exit,
            stdout: Vec::new(),
            stderr: Vec::new(),
            duration,
            cpu_time: None,
            failure: None,
            last_words: None,
            refusal: None,
            veto: None,
            snapshots: String::new(),
            #[cfg(feature = "browser-backends")]
            view: None,
        }
    }

    /// Exit 0, with nothing that the back end holds against the run.
    pub fn is_clean(&self) -> bool {
        self.exit == Exit::Code(0) && self.failure.is_none() && self.veto.is_none()
    }

    /// What the run printed, errors first, cut to a length that people can read.
    pub fn printed(&self) -> String {
        let mut parts = vec![clipped(&self.stderr), clipped(&self.stdout)];
        for remark in [&self.failure, &self.veto].into_iter().flatten() {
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

/// Something that an oracle wants the user to know. The command line shows or saves it.
#[derive(Debug)]
pub(crate) enum Note {
    /// What is being kept, in words that follow "Keeping".
    Keeping(String),
    /// Which build of a program runs, in words that follow "Using".
    Using(String),
    /// One sentence.
    Warning(String),
    /// A crash that is not the wanted failure, sent once for each signature.
    OtherCrash { signature: String, case: Case },
}

/// Where oracles send their notes.
pub(crate) type Notes = std::sync::mpsc::Sender<Note>;
