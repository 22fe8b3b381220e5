//! The only way to run the test.
//!
//! A [`Session`] stands between everything that has a question about a case and the [`Oracle`] that can answer it.
//! Whoever asks, a run is made only within the limits on runs and time, is repeated if the failure is flaky, is
//! counted once, and is reported to the listener. A verdict that is known already costs no run.
//!
//! The session also owns the best case: the smallest that is known to show the failure. It keeps some earlier ones
//! too, and goes back to one if the latest turns out not to fail.

pub(crate) mod algorithms;
mod candidates;
pub(crate) mod clue;
mod contract;
mod event;
mod flakiness;
pub(crate) mod halving;
mod history;
mod input;
pub(crate) mod key_word;
mod opening;
mod preferences;
mod runner;
mod search;
mod settings;
mod strictness;
mod trace;
mod verdict;
mod workers;

use std::thread::Scope;

use rustc_hash::FxHashMap;

use self::candidates::Interruption;
pub(crate) use self::contract::{Demand, Inspection, LineForm, Place, Setting, Undecided, Variant};
pub use self::contract::{Oracle, Purpose, Trial};
pub use self::event::{Ending, Event, Test};
use self::flakiness::{Rule, Sample, Watch};
use self::history::History;
pub(crate) use self::input::Input;
pub(crate) use self::preferences::Preferences;
use self::runner::Runner;
pub(crate) use self::settings::{Resumed, Settings};
use self::trace::Tracing;
pub use self::verdict::Verdict;
pub(crate) use self::verdict::{Cost, Insight, Shown};
use crate::cause::Twins;
use crate::document::{Document, ParseOptions};
use crate::engine::Needs;
use crate::messages::Message;
use crate::{Cancel, Case, Error, Optimization, Outcome, Tally};

/// So many repeats of one flaky case run side by side at most.
const MOST_REPEATS_AT_ONCE: usize = 4;

pub(crate) type Listener<'a> = Box<dyn FnMut(Event<'_>) + 'a>;

/// A case to run, and why.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub case: &'a Case,
    pub purpose: Purpose,
    /// What the user sees meanwhile, such as "removing attributes".
    pub step: &'static str,
    /// How the case came about, in a few words.
    pub edit: &'a str,
    pub demand: Demand<'a>,
}

impl<'a> Question<'a> {
    /// A question with the demand that its purpose calls for.
    pub fn new(case: &'a Case, purpose: Purpose, step: &'static str, edit: &'a str) -> Self {
        let inspection = match purpose {
            Purpose::Trace => Some(Inspection::Trace),
            Purpose::Snapshot => Some(Inspection::Snapshot),
            _ => None,
        };
        let demand = Demand { is_cold: purpose == Purpose::Confirm, inspection, ..Demand::PLAIN };
        Self { case, purpose, step, edit, demand }
    }

    /// The same question, which a warm run may not answer if `is_cold`.
    pub fn cold_if(self, is_cold: bool) -> Self {
        Self { demand: Demand { is_cold: self.demand.is_cold || is_cold, ..self.demand }, ..self }
    }

    pub fn in_variant(self, variant: &'a Variant) -> Self {
        Self { demand: Demand { variant, ..self.demand }, ..self }
    }
}

/// Why no more runs are made.
pub(crate) enum Halt {
    Ending(Ending),
    Error(Error),
}

impl Halt {
    /// A refusal of the input or of a setting.
    pub fn invalid(cause: &str) -> Self {
        Self::Error(Error::Invalid(cause.to_owned()))
    }

    /// Whether the runs or the time that were allowed are used up.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Ending(Ending::TestLimit | Ending::TimeLimit))
    }
}

pub(crate) struct Session<'a> {
    pub settings: &'a Settings,
    runner: Runner<'a>,
    input: Input,
    best: Document,
    /// The run in which the best case showed the failure.
    best_run: Verdict,
    history: History,
    /// By a case's digest.
    verdicts: FxHashMap<u128, Verdict>,
    /// How many runs make a verdict.
    rule: Rule,
    /// How many runs are made side by side.
    jobs: usize,
    watch: Watch,
    /// Why the search algorithm was told to stop.
    interruption: Option<Interruption>,
    /// The best case of a resumed reduction, until the saved verdicts run out.
    resumed: Option<&'a Resumed>,
    /// Whether the search's last run has confirmed the best case already.
    is_confirmed: bool,
    /// The runs that confirmed the result.
    result_runs: Sample,
    /// How often the best case has turned out not to fail.
    recoveries: usize,
    /// If there are any, a candidate must fail while its good twin passes.
    twins: Option<Twins>,
    /// Present for as long as a trace may help.
    tracing: Option<Tracing>,
    pub preferences: Preferences,
    /// What the latest search that finished knew of the parts of its result.
    needs: Needs,
    /// How many candidates the searches have asked about.
    candidates_tried: usize,
}

impl<'a> Session<'a> {
    /// # Errors
    /// If the input is past a limit, or a selector is invalid.
    pub fn new(
        input: Case,
        settings: &'a Settings,
        oracle: &'a dyn Oracle,
        listener: Listener<'a>,
        scope: &'a Scope<'a, '_>,
    ) -> Result<Self, Error> {
        let best = parse(&input, settings)?;
        Ok(Self {
            settings,
            runner: Runner::new(oracle, settings, listener, scope),
            input: Input::new(input),
            history: History::new(&best),
            best,
            best_run: Verdict::new(Outcome::Fails),
            verdicts: FxHashMap::default(),
            rule: Rule::AnyOf(settings.repeat.unwrap_or(1)),
            jobs: settings.jobs,
            watch: Watch::default(),
            interruption: None,
            resumed: settings.resumed.as_ref(),
            is_confirmed: false,
            result_runs: Sample::default(),
            recoveries: 0,
            twins: None,
            tracing: None,
            preferences: Preferences::default(),
            needs: Needs::default(),
            candidates_tried: 0,
        })
    }

    /// The verdict on a case. A candidate's or a cure's comes from the cache if it is there.
    ///
    /// A trace or a snapshot is one run, and is in the verdict's `insight`.
    pub fn ask(&mut self, question: Question<'_>) -> Result<Verdict, Halt> {
        let is_cached = matches!(question.purpose, Purpose::Candidate | Purpose::Cure);
        let digest = is_cached.then(|| question.case.digest());
        let known = digest.and_then(|digest| self.verdicts.get(&digest));
        if let Some(known) = known.filter(|known| known.answers(question.demand)) {
            return Ok(known.clone());
        }
        self.runner.settle()?;
        let verdict = match question.demand.inspection {
            Some(_) => self.runner.run(question)?,
            None => self.decide(question, &mut Sample::default())?,
        };
        if let Some(digest) = digest {
            self.remember(digest, &verdict);
        }
        Ok(verdict)
    }

    /// Asks about `document`, and makes it the best case if it shows the failure, whatever its size.
    pub fn offer(
        &mut self,
        document: Document,
        purpose: Purpose,
        step: &'static str,
        edit: &str,
    ) -> Result<bool, Halt> {
        let verdict = self.ask(Question::new(&document.case(), purpose, step, edit))?;
        Ok(self.adopt_if_it_fails(document, verdict))
    }

    /// The same, but its outputs may differ in any way. If they do, that is the failure from now on.
    pub fn offer_with_any_difference(
        &mut self,
        document: Document,
        step: &'static str,
        edit: &str,
    ) -> Result<bool, Halt> {
        let (case, demand) = (document.case(), Demand { takes_any_difference: true, ..Demand::PLAIN });
        let verdict = self.ask(Question { demand, ..Question::new(&case, Purpose::Candidate, step, edit) })?;
        let is_adopted = self.adopt_if_it_fails(document, verdict);
        if is_adopted {
            self.forget_verdicts();
        }
        Ok(is_adopted)
    }

    fn adopt_if_it_fails(&mut self, document: Document, verdict: Verdict) -> bool {
        let fails = verdict.outcome == Outcome::Fails;
        if fails {
            self.history.push(&document, &verdict);
            self.adopt(document, verdict);
            self.is_confirmed = false;
        }
        fails
    }

    /// The outcome of `document`, if it takes no run to know it.
    pub fn cached(&self, document: &Document) -> Option<Outcome> {
        self.verdicts.get(&document.case().digest()).map(|verdict| verdict.outcome)
    }

    /// Forgets every verdict but that on the best case, as when the oracle has become stricter.
    pub fn forget_verdicts(&mut self) {
        self.verdicts.clear();
        if self.settings.strategy.uses(Optimization::Cache) {
            self.verdicts.insert(self.best.case().digest(), self.best_run.clone());
        }
    }

    pub fn best(&self) -> &Document {
        &self.best
    }

    /// What the test printed on the best case.
    pub fn output(&self) -> &str {
        &self.best_run.output
    }

    /// The first few errors of that run which the input did not print.
    pub fn new_errors(&self) -> &[String] {
        &self.best_run.shown.new_errors
    }

    /// The messages of that run.
    pub fn messages(&self) -> Vec<Message> {
        self.best_run.messages()
    }

    /// Returns true if the best case has shown the failure only in a process that had served before.
    pub fn has_failed_only_warm(&self) -> bool {
        self.best_run.shown.is_warm
    }

    /// Some of the best cases so far. The first is the input, and the last is the best case before its layout.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Makes the case at `index` in the history the best again. `run` is a later one on it than the history has.
    pub fn go_back_to(&mut self, index: usize, run: Option<Verdict>) {
        self.history.truncate(index + 1);
        let first_run = if index == 0 { &self.input.run } else { self.history.last_run() };
        let run = run.unwrap_or_else(|| first_run.clone());
        self.adopt(self.history.get(index), run);
    }

    /// Puts the same case in the place of the best one, with more known of where its bytes came from.
    pub fn set_origins(&mut self, best: Document) {
        self.best = best;
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    pub fn candidates_tried(&self) -> usize {
        self.candidates_tried
    }

    pub fn twins(&self) -> Option<&Twins> {
        self.twins.as_ref()
    }

    /// From now on a candidate counts only if its twin passes.
    pub fn require_twins(&mut self, twins: Twins) {
        // Nobody knows where the bytes of a resumed best case came from, so it could have no twin.
        self.resumed = None;
        self.twins = Some(twins);
    }

    /// Whether a run may still be made, besides the one that is kept for confirming the result.
    pub fn has_spare_run(&self) -> bool {
        self.runner.allowance(Purpose::Candidate).is_ok()
    }

    /// For a flaky test, the share of runs in which the result showed the failure.
    pub fn failure_rate(&self) -> Option<f64> {
        let sample = if self.result_runs.runs > 0 { self.result_runs } else { self.input.runs };
        (!sample.is_steady() || !self.input.runs.is_steady()).then(|| sample.rate())
    }

    pub fn emit(&mut self, event: Event<'_>) {
        self.runner.emit(event);
    }

    /// Tells the user something, in a sentence or two.
    pub fn notice(&mut self, text: &str) {
        self.emit(Event::Notice(text));
    }

    /// Ends the runs that are under way, and gives the count of all.
    pub fn end_runs(&mut self) -> Tally {
        // The reduction is over already, so it does not matter how the last runs end.
        _ = self.runner.settle();
        self.runner.tally
    }

    /// The best case of the resumed reduction, if this one was stopped before it got as far.
    pub fn unbeaten(&self) -> Option<&'a Resumed> {
        let resumed = self.settings.resumed.as_ref()?;
        let is_beaten = self.best.case().is_as_small_as(&resumed.case);
        (!is_beaten && !self.runner.doubts_resumed).then_some(resumed)
    }

    fn adopt(&mut self, document: Document, run: Verdict) {
        self.emit(Event::Improved(&document.case()));
        self.best = document;
        self.best_run = run;
    }

    fn remember(&mut self, digest: u128, verdict: &Verdict) {
        self.verdicts.insert(digest, verdict.for_keeping());
    }

    fn trusts_one_run(&self) -> bool {
        matches!(self.rule, Rule::AnyOf(1))
    }

    /// Runs one case as often as the current rule asks. A failure that is too rare counts as a pass.
    fn decide(&mut self, question: Question<'_>, sample: &mut Sample) -> Result<Verdict, Halt> {
        let rule = self.rule;
        let verdict = self.repeat_until(question, sample, |sample| rule.decide(sample).is_some())?;
        let is_too_rare = |verdict: &Verdict| verdict.outcome == Outcome::Fails && rule.decide(*sample) != Some(true);
        Ok(verdict.filter(|verdict| !is_too_rare(verdict)).unwrap_or(Verdict::new(Outcome::Passes)))
    }

    /// Runs one case until `is_enough`. Gives a verdict that shows the failure if there was one, and else the last.
    fn repeat_until(
        &mut self,
        question: Question<'_>,
        sample: &mut Sample,
        is_enough: impl Fn(Sample) -> bool,
    ) -> Result<Option<Verdict>, Halt> {
        let mut telling: Option<Verdict> = None;
        while !is_enough(*sample) {
            let runs_alone = sample.runs == 0 || question.purpose != Purpose::Candidate;
            let width = if runs_alone { 1 } else { self.jobs.min(MOST_REPEATS_AT_ONCE) };
            for verdict in self.runner.run_together(&vec![question; width])? {
                sample.add(verdict.outcome == Outcome::Fails);
                telling = telling.filter(|it| it.outcome == Outcome::Fails).or(Some(verdict));
            }
        }
        Ok(telling)
    }
}

fn parse(case: &Case, settings: &Settings) -> Result<Document, Error> {
    let flatten = settings.strategy.uses(Optimization::Flatten);
    Document::parse(case, &ParseOptions { keep: &settings.keep, markers: settings.markers, flatten })
}
