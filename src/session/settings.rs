//! All that can be chosen about a reduction.

use std::time::Duration;

use super::{Cancel, LineForm, Setting, Verdict};
use crate::engine::Strategy;
use crate::{Algorithm, Case, Pass};

/// Tells something of a case with no run.
pub(crate) type Predicate = Box<dyn Fn(&Case) -> bool + Send + Sync>;

pub(crate) struct Settings {
    pub strategy: Strategy,
    /// The selectors of the elements to protect.
    pub keep: Vec<String>,
    /// Whether `DDBEGIN` and `DDEND` protect what is outside them.
    pub markers: bool,
    /// Whether the result is laid out for reading.
    pub pretty: bool,
    pub jobs: usize,
    /// The chances that each candidate gets. Without a number, flakiness is measured.
    pub repeat: Option<usize>,
    pub max_tests: Option<usize>,
    pub max_time: Option<Duration>,
    pub cancel: Cancel,
    pub resumed: Option<Resumed>,
    /// Patterns for the message that matters, among all that the test prints.
    pub messages: Vec<regex::bytes::Regex>,
    pub finds_cause: bool,
    /// Whether the original without its trigger is kept, so that its other failures can be reduced too.
    pub wants_next_input: bool,
    /// A version of the input that does not fail.
    pub good: Option<Case>,
    pub anonymize: bool,
    /// Whether the names of the files are part of the result.
    pub shows_file_names: bool,
    /// Tells the candidates that are rejected with no run.
    pub refuses: Predicate,
    /// Whether the oracle can take a snapshot of a page.
    pub has_snapshots: bool,
    /// Whether the failure is a message of a page, so that the code which throws it can be tried alone.
    pub lifts_exceptions: bool,
    /// Whether the oracle holds each case against another program, which must not fail.
    pub has_reference: bool,
    /// Gives a simpler form of a recorded page, if it has one.
    pub plain_form: fn(&Case) -> Option<Case>,
    /// Whether candidates run in a process that is kept, so that a result must be confirmed in a fresh one.
    pub has_warm_runs: bool,
    /// What messages call that process. Without a name, warm runs are given up silently.
    pub warm_process: Option<&'static str>,
    /// Whether the oracle packs each candidate into an archive.
    pub is_packed: bool,
    /// Whether the oracle gives the test all the copies of a repeated record.
    pub expands_repeats: bool,
    /// The settings of the test that the result may do without.
    pub optional: Vec<Setting>,
    /// The forms of the printed command that need a run to be trusted, in order.
    pub line_forms: &'static [LineForm],
    /// Tells the results that should be tested once more in the output folder.
    pub is_tested_in_output: Predicate,
}

/// The best case of the reduction whose verdicts the oracle replays.
pub(crate) struct Resumed {
    pub case: Case,
    /// The run in which it showed the failure.
    pub run: Verdict,
}

impl Default for Settings {
    fn default() -> Self {
        let strategy = Strategy {
            algorithm: Algorithm::Auto,
            without: Vec::new(),
            skip: Vec::new(),
            left_out: Vec::new(),
            thorough: false,
        };
        Self {
            strategy,
            keep: Vec::new(),
            markers: true,
            pretty: false,
            jobs: 1,
            repeat: None,
            max_tests: None,
            max_time: None,
            cancel: Cancel::new(),
            resumed: None,
            messages: Vec::new(),
            finds_cause: false,
            wants_next_input: false,
            good: None,
            anonymize: false,
            shows_file_names: false,
            refuses: Box::new(|_| false),
            has_snapshots: false,
            lifts_exceptions: false,
            has_reference: false,
            plain_form: |_| None,
            has_warm_runs: false,
            warm_process: None,
            is_packed: false,
            expands_repeats: false,
            optional: Vec::new(),
            line_forms: &[],
            is_tested_in_output: Box::new(|_| false),
        }
    }
}

impl Settings {
    pub fn skips(&self, pass: Pass) -> bool {
        self.strategy.skip.contains(&pass)
    }

    /// Whether `pass` is used. The published algorithms are there to be measured, so they use none.
    pub fn uses(&self, pass: Pass) -> bool {
        self.strategy.algorithm == Algorithm::Auto && !self.skips(pass)
    }
}
