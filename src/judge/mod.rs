//! Turns what a [`Program`] did into verdicts: learns the failure, sets the time limits, and saves the verdicts.

mod backtraces;
mod comparing;
mod conditions;
pub(crate) mod differences;
mod health;
pub(crate) mod journal;
mod learning;
mod observation;
mod program;
mod reference;
pub(crate) mod signal;
pub(crate) mod signature;
mod slowness;
mod timeouts;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::backtraces::Backtraces;
pub(crate) use self::backtraces::MOST_FRAMES;
pub(crate) use self::conditions::{Conditions, pattern};
use self::differences::{Choice, Difference, Pair};
use self::health::{Baseline, Habits};
pub(crate) use self::observation::{Exit, Met, Names, Observation, Picture, Refusal, View};
pub(crate) use self::program::{
    Debugging, Locate, Mode, Note, Notes, Packaging, Packagings, Profile, Program, Request,
};
pub(crate) use self::reference::Reference;
use self::signature::{Backtrace, Evidence, Signature};
pub use self::slowness::Slowness;
use self::timeouts::Timeouts;
use crate::languages::trace::Trace;
use crate::session::{Insight, Variant};
use crate::{Cancel, Case, Oracle, Outcome, Purpose, Trial, Verdict};

/// A message that varies in some way that we do not foresee must not fill the user's folder.
pub(crate) const MOST_OTHER_CRASHES: usize = 20;
/// With this many rejected cases that failed much as the input does, the signature may be too strict.
const FEWEST_NEAR_MISSES: usize = 3;
/// In bytes. A smaller result that is also under half of the input is good enough to need no advice.
const LARGE_RESULT: usize = 2000;
const PICTURE_LIMIT: Duration = Duration::from_secs(15);

/// The failure that a case must show.
pub(crate) enum Expectation {
    /// The one that the input shows: the same ending, message and place in the program.
    AsInput,
    /// The one that the user has stated.
    Stated(Conditions),
    /// The input's too, but if it runs cleanly, one difference from the reference's result.
    Differs(Comparing),
    Slow(Slowness),
}

/// Which difference between two results is kept.
#[derive(Clone, Copy)]
pub(crate) struct Comparing {
    /// Its place in the list, counted from 1.
    pub number: usize,
    /// A word of the input may be part of it. That word could then not be made anonymous.
    pub ties_to_words: bool,
}

/// The parts of a test.
pub(crate) struct Setup {
    /// The program under test.
    pub subject: Box<dyn Program>,
    pub reference: Option<Reference>,
    pub expectation: Expectation,
    pub packaging: Packagings,
    /// The limit for one run. Without one, it adapts.
    pub timeout: Option<Duration>,
    /// The user has set the memory limit, so passing it may be the failure.
    pub may_keep_memory_use: bool,
}

/// The oracle for any program.
pub(crate) struct Judge {
    subject: Box<dyn Program>,
    reference: Option<Reference>,
    expectation: Expectation,
    packaging: Packagings,
    /// That of the program under test, as far as it holds for this test.
    profile: Profile,
    may_keep_memory_use: bool,
    notes: Notes,
    state: Mutex<State>,
}

/// Whether the verdicts of warm processes can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Warmth {
    Trusted,
    /// A result did not fail in a fresh process. The user is told only if the search goes on, since the miss may
    /// have been that of the result's layout.
    Doubted,
    GivenUp,
}

struct State {
    timeouts: Timeouts,
    learned: Learned,
    warmth: Warmth,
    /// How long the reference took when it last accepted a case.
    reference_time: Option<Duration>,
    input: Option<Case>,
    /// Those between the two results for the input, less the noise that is known.
    differences: Vec<Difference>,
    /// The run that is being judged has shown the kept difference to be noise, and another is kept now.
    has_chosen_anew: bool,
    backtraces: Backtraces,
    last_exit: Option<Exit>,
    /// What a run on the input had printed when it was cancelled.
    unfinished_output: String,
    habits: Habits,
    has_met_memory_limit: bool,
    /// Rejected candidates that failed much as the input does.
    near_misses: usize,
    /// How the latest of them failed.
    near_miss: Option<String>,
}

/// What runs have taught the judge, and a resumed reduction must know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Learned {
    /// The failure that the input showed. With no condition, it is what a case must show.
    shown: Option<Signature>,
    other_crashes: Vec<Signature>,
    /// Where the input crashes, once a result has crashed elsewhere. From then on each case must have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    required_backtrace: Option<Backtrace>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    baseline: Option<Baseline>,
    /// The program's own words for the failure, if the user has stated it to the program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(default)]
    choice: Box<Choice>,
    /// The patterns of `--no-match` that the reference prints for the input, and so must go on printing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    printed_by_reference: Vec<String>,
}

impl Learned {
    fn keeping_first_difference() -> Self {
        let mut learned = Self::default();
        learned.choice.keeps_first = true;
        learned
    }
}

impl Judge {
    pub fn new(setup: Setup, notes: Notes) -> Self {
        let Setup { subject, reference, expectation, packaging, timeout, may_keep_memory_use } = setup;
        let mut profile = subject.profile();
        let is_slow = matches!(expectation, Expectation::Slow(_));
        profile.may_be_script &= reference.is_none() && !is_slow;
        if let Some(other) = reference.as_ref().map(|it| it.program.profile()).filter(|_| !profile.may_run_warm) {
            (profile.may_run_warm, profile.warm_process) = (other.may_run_warm, other.warm_process);
        }
        if is_slow || matches!(expectation, Expectation::Stated(_)) {
            profile.debugging = Debugging::Impossible;
        }
        let state = Mutex::new(State {
            timeouts: Timeouts::new(timeout, profile.first_limit, profile.limit_multiple),
            learned: Learned::default(),
            warmth: Warmth::Trusted,
            reference_time: None,
            input: None,
            differences: Vec::new(),
            has_chosen_anew: false,
            backtraces: Backtraces::default(),
            last_exit: None,
            unfinished_output: String::new(),
            habits: Habits::default(),
            has_met_memory_limit: false,
            near_misses: 0,
            near_miss: None,
        });
        Self { subject, reference, expectation, packaging, profile, may_keep_memory_use, notes, state }
    }

    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// What is being kept, once that is known.
    pub fn kept(&self) -> Option<String> {
        if let Some(conditions) = self.conditions() {
            return Some(conditions.to_string());
        }
        let Learned { shown, required_backtrace, condition, choice, .. } = &self.state().learned;
        if let Some(kept) = &choice.kept {
            return Some(kept.in_words());
        }
        let place = required_backtrace.as_ref().map(Backtrace::to_string).unwrap_or_default();
        condition.clone().or(shown.as_ref().map(|shown| format!("{shown}{place}")))
    }

    /// What the run on the input had printed when it was cancelled.
    pub fn unfinished_output(&self) -> String {
        self.state().unfinished_output.clone()
    }

    /// How the latest run ended.
    pub fn last_exit(&self) -> Option<Exit> {
        self.state().last_exit
    }

    /// The shell lines that show the failure of `case`.
    pub fn command_lines(&self, case: &Case, variant: &Variant, locate: Locate<'_>) -> io::Result<String> {
        let case = self.packaging.pack(case)?;
        let mut lines = self.subject.command_line(&case, variant, locate);
        if let Some(Reference { program, .. }) = &self.reference {
            lines +=
                &format!("\n{}  # the reference", program.command_line(&case, &Reference::variant(variant), locate));
        }
        Ok(lines)
    }

    pub fn versions(&self) -> Vec<String> {
        let mut versions: Vec<String> = self.programs().flat_map(Program::versions).collect();
        versions.dedup();
        versions
    }

    /// How `case` looks in the program under test, and then in the reference. In the input, the element that differs is marked.
    pub fn pictures(&self, case: &Case, variant: &Variant, cancel: &Cancel) -> io::Result<[Option<Picture>; 2]> {
        let (kept, is_input) = (self.learned().choice.kept, self.state().input.as_ref() == Some(case));
        let marked = kept.as_ref().and_then(|kept| kept.difference.selector.as_deref()).filter(|_| is_input);
        let request = Request { variant, ..Request::outside_search(Mode::Pictured(marked), PICTURE_LIMIT, cancel) };
        let (case, mut pictures) = (self.packaging.pack(case)?, [None, None]);
        for (picture, program) in pictures.iter_mut().zip(self.programs()) {
            if program.profile().browser_name.is_some() {
                *picture = program.run(&case, &request)?.picture;
            }
        }
        let drawn = kept.as_ref().filter(|kept| kept.difference.kind.starts_with(differences::pictures::WRITTEN));
        let Some((kept, reference)) = drawn.zip(self.reference.as_ref()) else { return Ok(pictures) };
        let request =
            Request { wants_files: true, ..Request::outside_search(Mode::Plain, self.limit(Purpose::Input), cancel) };
        let pairs = Pair::all_of(&self.subject.run(&case, &request)?, &reference.run(&case, request)?);
        let pair = pairs.into_iter().find(|pair| pair.name == kept.difference.part).and_then(Pair::into_pictures);
        let Some([ours, theirs]) = pair else { return Ok(pictures) };
        let captioned = |caption: &str, png| Some(Picture { caption: caption.to_owned(), png });
        Ok([captioned("The program under test", ours), captioned(&reference.name, theirs)])
    }

    fn programs(&self) -> impl Iterator<Item = &dyn Program> {
        [&*self.subject].into_iter().chain(self.reference.iter().map(|reference| &*reference.program))
    }

    fn conditions(&self) -> Option<&Conditions> {
        if let Expectation::Stated(conditions) = &self.expectation { Some(conditions) } else { None }
    }

    fn comparing(&self) -> Option<Comparing> {
        if let Expectation::Differs(comparing) = self.expectation { Some(comparing) } else { None }
    }

    fn states_hang(&self) -> bool {
        self.conditions().is_some_and(|conditions| conditions.hang)
    }

    fn learned(&self) -> Learned {
        self.state().learned.clone()
    }

    /// Takes over from an earlier reduction.
    fn recall(&self, learned: Learned) {
        let is_known = learned.shown.is_some();
        self.state().learned = learned;
        if is_known && let Some(kept) = self.kept() {
            self.note(Note::Keeping(kept));
        }
    }

    /// Takes in a run of an earlier reduction, which counts towards the time limits.
    fn recall_run(&self, case: &Case, purpose: Purpose, outcome: Outcome, duration: Duration) {
        let mut state = self.state();
        state.timeouts.record(purpose, outcome, duration);
        if purpose == Purpose::Input {
            state.input = Some(case.clone());
        }
    }

    /// Adds to the verdict on the input whether a trace is worth a run.
    fn with_offer_of_trace(&self, purpose: Purpose, verdict: Verdict) -> Verdict {
        // A command that prints nothing on the input would most likely hide the marks too.
        let is_heard = !self.profile.may_be_script || !verdict.output.is_empty();
        Verdict { offers_trace: purpose == Purpose::Input && is_heard, ..verdict }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, note: Note) {
        // Nobody listens once the reduction is over.
        let _ = self.notes.send(note);
    }

    fn limit(&self, purpose: Purpose) -> Duration {
        let state = self.state();
        let shows_hang = state.learned.shown.as_ref().is_some_and(|shown| shown.exit() == Exit::TimedOut);
        state.timeouts.limit(purpose, self.states_hang() || shows_hang)
    }

    fn request<'a>(&'a self, trial: &Trial<'a>) -> Request<'a> {
        let Trial { purpose, worker, cancel, variant, spare_runs, names_cause, .. } = *trial;
        let is_cold = self.state().warmth != Warmth::Trusted;
        let is_first = purpose == Purpose::Input && self.state().last_exit.is_none();
        Request {
            purpose,
            worker,
            cancel,
            variant,
            limit: self.limit(purpose),
            cpu_limit: None,
            is_cold,
            spare_runs,
            names_cause,
            listener: is_first.then_some(&self.notes),
            wants_files: self.reference.is_some(),
            mode: Mode::Plain,
        }
    }

    fn observe(&self, parts: &Case, trial: &Trial<'_>) -> io::Result<Observation> {
        // A candidate with all the input's parts shows whether packing them anew keeps the failure.
        let is_candidate = trial.purpose == Purpose::Candidate;
        let case = if is_candidate { self.packaging.pack_anew(parts)? } else { self.packaging.pack(parts)? };
        match (&self.expectation, &self.reference) {
            (Expectation::Slow(slowness), _) => self.run_timed(*slowness, &case, self.request(trial)),
            (_, Some(reference)) => self.run_against(reference, &case, self.request(trial)),
            (_, None) => self.subject.run(&case, &self.request(trial)),
        }
    }

    /// The verdict that one run gives, before a debugger is asked.
    fn judge(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let unfinished = Verdict::new(Outcome::TimedOut);
        if trial.cancel.is_cancelled() {
            return Ok(Verdict { is_unstarted: true, ..unfinished });
        }
        let seen = self.observe(case, trial)?;
        let lost_runs = seen.lost_runs;
        if seen.exit == Exit::Cancelled {
            if trial.purpose == Purpose::Input {
                self.state().unfinished_output = seen.printed();
            }
            return Ok(Verdict { is_unstarted: seen.duration.is_zero(), lost_runs, ..unfinished });
        }
        let evidence = Evidence::new(&seen, case);

        let state = &mut *self.state();
        let has_chosen_anew = trial.purpose == Purpose::Empty && std::mem::take(&mut state.has_chosen_anew);
        let supersedes = self.learn(state, case, &seen, &evidence, trial.purpose)? || has_chosen_anew;
        let outcome = self.outcome(state, &seen, &evidence);
        state.timeouts.record(trial.purpose, outcome, seen.duration);
        state.last_exit = Some(seen.exit);
        self.weigh_warmth(state, trial, outcome);
        match (trial.purpose, outcome) {
            (Purpose::Confirm, Outcome::Fails) => self.warn_of_result(state, case),
            (_, Outcome::Fails) => {}
            (Purpose::Empty, _) => state.habits.add(&evidence),
            (Purpose::Candidate, _) => self.note_rejected(state, case, &seen, &evidence),
            _ => {}
        }
        let guessed = trial.purpose == Purpose::Input && self.conditions().is_none();
        let (output, insight) = match trial.purpose {
            Purpose::Snapshot => (String::new(), Some(Insight::Snapshots(seen.snapshots.clone()))),
            Purpose::Trace => (String::new(), Some(Insight::Trace(Trace::read([&seen.stderr[..], &seen.stdout[..]])))),
            _ => (seen.printed(), None),
        };
        let is_unhealthy = trial.purpose == Purpose::Cure && self.is_unhealthy(state, &seen);
        Ok(Verdict {
            guessed,
            supersedes,
            insight,
            lost_runs,
            is_unhealthy,
            is_warm: seen.is_warm,
            ..Verdict::new(outcome).with_output(output)
        })
    }

    fn is_unhealthy(&self, state: &State, seen: &Observation) -> bool {
        // What a script prints says nothing of how far its program got.
        let is_short = |baseline: &Baseline| seen.is_clean() && baseline.is_far_longer_than(seen);
        let is_worse = |baseline: &Baseline| baseline.lacks_error_of(seen, &self.profile) || is_short(baseline);
        let is_silent = self.profile.browser_name.is_none() && state.habits.is_oddly_silent(seen);
        state.learned.baseline.as_ref().is_some_and(is_worse)
            || is_silent
            || seen.is_unmended
            || self.may_not_fail(state)
    }

    /// Whether a program that simply works on the input may have been taken for an interestingness script.
    fn may_not_fail(&self, state: &State) -> bool {
        let Learned { shown, baseline, .. } = &state.learned;
        self.conditions().is_none()
            && shown.as_ref().is_some_and(|shown| shown.exit() == Exit::Code(0) && !shown.has_message())
            && baseline.as_ref().is_some_and(|baseline| !baseline.has_errors())
            && state.habits.are_all_broken()
    }

    /// Gives up on warm processes once a result that they accepted does not hold in a fresh one.
    fn weigh_warmth(&self, state: &mut State, trial: &Trial<'_>, outcome: Outcome) {
        if !self.profile.may_run_warm {
            return;
        }
        match (state.warmth, trial.purpose) {
            (Warmth::Trusted, Purpose::Confirm) if outcome != Outcome::Fails && trial.variant == Variant::PLAIN => {
                state.warmth = Warmth::Doubted;
            }
            (Warmth::Doubted, Purpose::Candidate) => {
                state.warmth = Warmth::GivenUp;
                if let Some(process) = self.profile.warm_process {
                    self.note(Note::Warning(format!(
                        "The failure did not show in a fresh {process}, so each run now starts one, as with --cold."
                    )));
                }
            }
            _ => {}
        }
    }

    fn outcome(&self, state: &State, seen: &Observation, evidence: &Evidence<'_>) -> Outcome {
        let (is_wanted, is_script) = match (self.conditions(), &state.learned.shown) {
            (Some(conditions), _) => (conditions.hold_for(evidence), conditions.exit_codes == [0]),
            (None, Some(shown)) => (shown.covers(evidence), shown.exit() == Exit::Code(0) && !shown.has_message()),
            (None, None) => (false, false),
        };
        match seen.exit {
            _ if is_wanted && seen.veto.is_none() => Outcome::Fails,
            Exit::TimedOut => Outcome::TimedOut,
            // This is how a script says "not interesting".
            Exit::Code(_) if is_script && seen.veto.is_none() && signal::of_exit(seen.exit).is_none() => {
                Outcome::Passes
            }
            _ if seen.is_clean() => Outcome::Passes,
            _ => Outcome::FailsOtherwise,
        }
    }

    /// Tells the user of what else a rejected candidate did.
    fn note_rejected(&self, state: &mut State, case: &Case, seen: &Observation, evidence: &Evidence<'_>) {
        state.habits.add(evidence);
        if seen.exit == Exit::OutOfMemory && !std::mem::replace(&mut state.has_met_memory_limit, true) {
            self.note(Note::Warning(
                "A run was ended for passing the memory limit (--memory-limit, or the job's own with --launcher)."
                    .to_owned(),
            ));
        }
        let Learned { shown, other_crashes, .. } = &mut state.learned;
        if self.conditions().is_none() && seen.veto.is_none() && shown.as_ref().is_some_and(|it| it.resembles(evidence))
        {
            state.near_misses += 1;
            state.near_miss = Some(Signature::of(evidence).to_string());
        }
        let is_known = || shown.iter().chain(&*other_crashes).any(|known| known.covers(evidence));
        if evidence.is_crash() && other_crashes.len() < MOST_OTHER_CRASHES && !is_known() {
            let signature = Signature::of(evidence);
            self.note(Note::OtherCrash { signature: signature.to_string(), case: case.clone() });
            other_crashes.push(signature);
        }
    }

    fn warn_of_result(&self, state: &mut State, result: &Case) {
        if self.may_not_fail(state) {
            self.note(Note::Warning(
                "The input may not fail at all. The command exits 0 on it, and every case that was rejected made it crash \
                 or print an error. So the result may be only the smallest document that it accepts. If the bug is wrong \
                 output, state it with --match or --against."
                    .to_owned(),
            ));
        }
        let is_large =
            result.size() > LARGE_RESULT || state.input.as_ref().is_some_and(|it| 2 * result.size() > it.size());
        if let Some(near_miss) = state.near_miss.take_if(|_| is_large && state.near_misses >= FEWEST_NEAR_MISSES) {
            self.note(Note::Warning(format!(
                "{} smaller cases were rejected for a failure much like the input's, such as {near_miss}. If that is \
                 the same bug, name the part of the message that matters with --match, or use --any-crash.",
                state.near_misses
            )));
        }
    }
}

impl Oracle for Judge {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let verdict = self.compare_backtraces(case, trial, self.judge(case, trial)?)?;
        Ok(self.with_offer_of_trace(trial.purpose, verdict))
    }
}
