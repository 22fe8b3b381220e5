//! A reduction of a case that is in memory, with any oracle.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::anonymize::Word;
use crate::cause::{self, Cause, Origin};
use crate::session::{Halt, Listener, Session, Settings, Variant, algorithms};
use crate::steps::{self, Findings};
use crate::{
    Algorithm, Cancel, Case, Ending, Error, Event, File, Format, Optimization, Oracle, Pass, Tally, Unfinished,
};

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
    pub(crate) settings: Settings,
    listener: Listener<'a>,
}

impl<'a> Reducer<'a> {
    /// The default search on `input`, with one job and no limits.
    pub fn new(input: Case) -> Self {
        let settings = Settings::default();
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
        let Self { input, settings, listener } = self;
        thread::scope(|scope| {
            let session = Session::new(input, &settings, oracle, listener, scope);
            run_steps(session.map_err(|error| Unfinished { error, best: None, tally: Box::default() })?)
        })
    }
}

fn run_steps(mut session: Session<'_>) -> Result<Reduction, Unfinished> {
    let views: Vec<_> = session.best().sources().map(|(_, it)| (it.file.path().to_owned(), it.view())).collect();
    let mut findings = Findings::new();
    let ended = steps::ALL.iter().try_for_each(|step| step.run(&mut session, &mut findings));
    let tally = session.end_runs();
    let ending = match ended {
        Ok(()) => Ending::Finished,
        Err(Halt::Ending(ending)) => ending,
        Err(Halt::Error(error)) => {
            return Err(Unfinished {
                error,
                best: findings.is_reproduced.then(|| session.best().case()),
                tally: tally.into(),
            });
        }
    };
    let best = session.best();
    let mut reduction = Reduction {
        case: best.case(),
        output: session.output().to_owned(),
        ending,
        tally,
        failure_rate: session.failure_rate(),
        trigger: findings.trigger,
        sequel: findings.sequel,
        cause: findings.cause,
        next_input: findings.next_input,
        written_by_scripts: findings.written_by_scripts,
        small_sources: findings.small_sources,
        listing: Vec::new(),
        twin_passes: session.twins().is_some_and(cause::Twins::are_sure_to_pass),
        twin: session.settings.good.as_ref().and(session.twins()).and_then(|it| Some(it.twin_of(best)?.case())),
        input_output: session.input().run.output.clone(),
        stayed: None,
        printed: findings.printed,
        is_line_in_doubt: findings.is_line_in_doubt,
        needs_neighbour: findings.needs_neighbour,
        origins: Vec::new(),
        survivors: Vec::new(),
    };
    let is_stopped = !matches!(ending, Ending::Finished | Ending::Unreliable);
    let mut is_unconfirmed = session.has_failed_only_warm();
    if let Some(anonymous) = findings.anonymous {
        reduction.case = anonymous.case;
        reduction.output = anonymous.output;
        reduction.twin = anonymous.twin;
        reduction.stayed = Some(anonymous.stayed);
    } else if is_stopped && let Some(earlier) = session.unbeaten() {
        reduction.case = earlier.case.clone();
        reduction.output.clone_from(&earlier.run.output);
        is_unconfirmed = earlier.run.shown.is_warm;
        reduction.twin = None;
        session.emit(Event::Improved(&earlier.case));
    } else if !findings.is_folded {
        let best = findings.before_plain_form.as_ref().unwrap_or(best);
        reduction.origins = cause::origins(session.history().input(), best);
        let marked = reduction.trigger.as_ref().or(reduction.cause.as_ref());
        reduction.listing = cause::listing(best, &reduction.origins, marked);
        let numbered = (0..).zip(views);
        reduction.survivors =
            numbered.map(|(file, (path, view))| (path, view.in_bytes(best.surviving(file)))).collect();
    }
    crate::steps::warn_of_new_errors(&mut session);
    if is_unconfirmed {
        session.notice("The result has failed only in warm runs, and may not fail in a fresh process.");
    }
    Ok(reduction)
}

/// The result of a reduction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduction {
    /// The smallest case that showed the failure.
    pub case: Case,
    /// What the test printed on that case.
    pub output: String,
    /// Why the search stopped.
    pub ending: Ending,
    /// The runs that were made.
    pub tally: Tally,
    /// For a flaky test, the share of runs in which the result showed the failure.
    pub failure_rate: Option<f64>,
    /// Where the parts of the result stood in the input, as far as that is known.
    pub origins: Vec<Origin>,
    /// These six are as in [`Findings`].
    pub(crate) next_input: Option<Case>,
    pub(crate) written_by_scripts: Vec<String>,
    pub(crate) small_sources: Vec<File>,
    pub(crate) trigger: Option<Cause>,
    pub(crate) sequel: Option<cause::Sequel>,
    pub(crate) cause: Option<Cause>,
    /// The lines of the result with their origins. It is empty where those are not known.
    pub(crate) listing: Vec<cause::Listing>,
    /// It is false if the twin may have the good version's own failure.
    pub(crate) twin_passes: bool,
    /// What the test printed on the input.
    pub(crate) input_output: String,
    /// The twin of the result that does not fail.
    pub(crate) twin: Option<Case>,
    /// The input's words that the test needs. `None` unless the result was made anonymous.
    pub(crate) stayed: Option<Vec<Word>>,
    /// These three are as in [`Findings`].
    pub(crate) printed: Variant,
    pub(crate) is_line_in_doubt: bool,
    pub(crate) needs_neighbour: bool,
    survivors: Vec<(PathBuf, Vec<Range<usize>>)>,
}

impl Reduction {
    /// The byte ranges of the input file at `path` that survive in the result, in order.
    pub fn surviving(&self, path: impl AsRef<Path>) -> &[Range<usize>] {
        let found = self.survivors.iter().find(|(file, _)| file == path.as_ref());
        found.map_or(&[], |(_, ranges)| ranges)
    }
}
