//! The one owner of the best case, the cache, the budget and the workers.

mod algorithms;
mod clue;
mod contract;
mod driver;
mod event;
mod flakiness;
mod history;
mod inquiry;
mod opening;
mod runner;
mod snapshot;
mod tester;
mod trace;
mod workers;

use std::time::Duration;

pub use contract::{Cancel, Oracle, Outcome, Purpose, Trial, Verdict};
pub use event::{Ending, Event, Reduction, Tally, Test};

use crate::engine::Strategy;
use crate::{Algorithm, Case, Error, File, Format, Optimization, Pass, Unfinished};

/// Reduces one document for as long as `fails` says that the failure shows.
///
/// ```
/// let document = br#"<r><a x="1"/><b><needle/></b>text</r>"#;
/// let fails = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("<needle");
/// assert_eq!(xmlmin::reduce(document, xmlmin::Format::Xml, fails)?, b"<needle/>");
/// # Ok::<(), xmlmin::Error>(())
/// ```
///
/// # Errors
/// See [`Reducer::run`].
pub fn reduce(bytes: &[u8], format: Format, fails: impl FnMut(&[u8]) -> bool + Send) -> Result<Vec<u8>, Error> {
    let fails = std::sync::Mutex::new(fails);
    let oracle = |case: &Case| fails.lock().is_ok_and(|mut fails| fails(case.main().bytes()));
    let case = Case::new(File::new("input", bytes).with_format(format));
    Ok(Reducer::new(case).run(&oracle)?.case.main().bytes().to_vec())
}

/// A reduction and its settings.
///
/// ```
/// use xmlmin::{Case, Event, File, Reducer};
///
/// let case = Case::new(File::new("page.html", "<p>One<p>Two <blink>three</blink>"));
/// let fails = |case: &Case| String::from_utf8_lossy(case.main().bytes()).contains("<blink>");
/// let mut sizes = Vec::new();
/// let result = Reducer::new(case)
///     .max_tests(100)
///     .on_event(|event| {
///         if let Event::Improved(best) = event {
///             sizes.push(best.size());
///         }
///     })
///     .run(&fails)?;
/// assert_eq!(result.case.main().bytes(), b"<blink></blink>");
/// assert_eq!(sizes.last(), Some(&15));
/// # Ok::<(), xmlmin::Error>(())
/// ```
#[must_use]
pub struct Reducer<'a> {
    input: Case,
    settings: Settings,
    listener: Listener<'a>,
}

type Listener<'a> = Box<dyn FnMut(Event<'_>) + 'a>;

struct Settings {
    strategy: Strategy,
    keep: Vec<String>,
    markers: bool,
    pretty: bool,
    jobs: usize,
    repeat: Option<usize>,
    max_tests: Option<usize>,
    max_time: Option<Duration>,
    cancel: Cancel,
    /// The best case of the reduction whose verdicts the oracle replays.
    resumed: Option<Case>,
    /// Patterns for the message that matters, among all that the test prints.
    messages: Vec<regex::bytes::Regex>,
    finds_cause: bool,
    /// Tells the candidates that are rejected with no run.
    refuses: Box<dyn Fn(&Case) -> bool + Send + Sync>,
    /// Whether the oracle answers a run for [`Purpose::Snapshot`] with pages.
    has_snapshots: bool,
    /// A version of the input that does not fail.
    good: Option<Case>,
    anonymize: bool,
    /// Whether the names of the files are part of the result, and so are made anonymous too.
    shows_file_names: bool,
    /// Whether the oracle packs each candidate into an archive.
    is_packed: bool,
}

impl<'a> Reducer<'a> {
    /// The default search on `input`, with one job and no limits.
    pub fn new(input: Case) -> Self {
        let settings = Settings {
            strategy: Strategy {
                algorithm: Algorithm::Auto,
                without: Vec::new(),
                skip: Vec::new(),
                left_out: Vec::new(),
                thorough: false,
            },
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
            refuses: Box::new(|_| false),
            has_snapshots: false,
            good: None,
            anonymize: false,
            shows_file_names: false,
            is_packed: false,
        };
        Self { input: crate::languages::with_linked_formats(input), settings, listener: Box::new(|_| ()) }
    }

    /// Chooses the search strategy.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.settings.strategy.algorithm = algorithm;
        self
    }

    /// Turns an optimisation off, to measure what it saves.
    pub fn without(mut self, optimization: Optimization) -> Self {
        self.settings.strategy.without.push(optimization);
        self
    }

    /// Leaves a pass of the default search out.
    pub fn skip(mut self, pass: Pass) -> Self {
        self.settings.strategy.skip.push(pass);
        self
    }

    /// The names of the single passes, for the benchmark that measures what each is worth.
    #[doc(hidden)]
    pub fn pass_names() -> Vec<&'static str> {
        algorithms::all_passes().map(|pass| pass.spec().name).collect()
    }

    /// Leaves one of those out.
    #[doc(hidden)]
    pub fn leave_out(mut self, name: &str) -> Self {
        self.settings.strategy.left_out.push(name.to_owned());
        self
    }

    /// Protects the elements that a CSS selector matches, such as `xsl:key` or `div#main > p[lang]`.
    pub fn keep(mut self, selector: impl Into<String>) -> Self {
        self.settings.keep.push(selector.into());
        self
    }

    /// Whether lines with `DDBEGIN` and `DDEND` protect all that is outside them. On unless turned
    /// off, which suits input that may hold those words by chance, such as a fuzzer's.
    pub fn markers(mut self, markers: bool) -> Self {
        self.settings.markers = markers;
        self
    }

    /// Spends more runs for the last bytes, and shortens names too.
    pub fn thorough(mut self, thorough: bool) -> Self {
        self.settings.strategy.thorough = thorough;
        self
    }

    /// Lays the result out for reading, if the test agrees. Off unless asked for.
    pub fn pretty(mut self, pretty: bool) -> Self {
        self.settings.pretty = pretty;
        self
    }

    /// Runs up to `jobs` tests at once. The result is the same as with one: idle workers run the
    /// candidates that may be needed next, and such a run is cancelled if it turns out not to be.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.settings.jobs = jobs.max(1);
        self
    }

    /// Gives each candidate up to `runs` chances to fail, in place of measuring flakiness.
    pub fn repeat(mut self, runs: usize) -> Self {
        self.settings.repeat = Some(runs.max(1));
        self
    }

    /// Stops with the best case so far after this many runs.
    pub fn max_tests(mut self, runs: usize) -> Self {
        self.settings.max_tests = Some(runs);
        self
    }

    /// Stops with the best case so far after this time, and cancels the runs that are under way.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.settings.max_time = Some(time);
        self
    }

    /// Stops with the best case so far once `cancel` is set.
    pub fn cancel_on(mut self, cancel: Cancel) -> Self {
        self.settings.cancel = cancel;
        self
    }

    /// Calls `listener` with each progress event.
    pub fn on_event(mut self, listener: impl FnMut(Event<'_>) + 'a) -> Self {
        self.listener = Box::new(listener);
        self
    }

    /// Goes on from `best` if the replayed verdicts run out before the search has got as far.
    #[cfg(feature = "cli")]
    pub(crate) fn resuming(mut self, best: Option<Case>) -> Self {
        self.settings.resumed = best;
        self
    }

    /// Says whether the oracle can take a snapshot of a page.
    #[cfg(feature = "cli")]
    pub(crate) fn with_snapshots(mut self, has_snapshots: bool) -> Self {
        self.settings.has_snapshots = has_snapshots;
        self
    }

    /// Rejects these candidates with no run, since the oracle would.
    #[cfg(feature = "browser")]
    pub(crate) fn refusing(mut self, refuses: impl Fn(&Case) -> bool + Send + Sync + 'static) -> Self {
        self.settings.refuses = Box::new(refuses);
        self
    }

    /// Says which of the messages that the test prints is the failure's.
    #[cfg(feature = "cli")]
    pub(crate) fn message(mut self, pattern: regex::bytes::Regex) -> Self {
        self.settings.messages.push(pattern);
        self
    }

    /// Names the part at fault, with a few runs after the search.
    #[cfg(any(feature = "cli", test))]
    pub(crate) fn finds_cause(mut self, finds_cause: bool) -> Self {
        self.settings.finds_cause = finds_cause;
        self
    }

    /// Isolates the difference from a version that does not fail, and reduces the two together.
    #[cfg(feature = "cli")]
    pub(crate) fn good(mut self, good: Option<Case>) -> Self {
        self.settings.good = good;
        self
    }

    /// Replaces the user's words in the result, as far as the test agrees.
    #[cfg(feature = "cli")]
    pub(crate) fn anonymize(mut self, anonymize: bool) -> Self {
        self.settings.anonymize = anonymize;
        self
    }

    /// Says whether the files of the case are the parts of an archive, or those of a folder.
    #[cfg(feature = "cli")]
    pub(crate) fn written_as(mut self, is_archive: bool, is_folder: bool) -> Self {
        self.settings.is_packed = is_archive;
        self.settings.shows_file_names = is_archive || is_folder;
        self
    }

    /// Runs the search.
    ///
    /// # Errors
    /// If the input does not fail, an empty document fails too, the input is past the limits on
    /// size or nesting, a selector is invalid, or the oracle gives an error.
    pub fn run(self, oracle: &dyn Oracle) -> Result<Reduction, Error> {
        self.run_keeping_best(oracle).map_err(|unfinished| unfinished.error)
    }

    /// Like [`run`](Self::run), but an error comes with the best case so far.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_keeping_best(self, oracle: &dyn Oracle) -> Result<Reduction, Unfinished> {
        driver::run(self, oracle)
    }
}
