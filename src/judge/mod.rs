//! Turns what a [`Program`] did into verdicts: learns the failure, sets the time limits, and saves the verdicts.

mod backtraces;
mod checker;
mod comparing;
mod conditions;
pub(crate) mod differences;
mod examining;
mod health;
pub(crate) mod journal;
mod learning;
mod memory;
mod observation;
mod pictures;
mod program;
mod reference;
pub(crate) mod signal;
pub(crate) mod signature;
mod slowness;
mod timeouts;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use self::backtraces::MOST_FRAMES;
pub(crate) use self::conditions::{Conditions, pattern};
use self::differences::Difference;
pub(crate) use self::examining::{Examination, Finding};
use self::health::Baseline;
pub(crate) use self::memory::Memory;
pub(crate) use self::observation::{Exit, Met, Names, Observation, Picture, Refusal, View};
pub(crate) use self::program::{
    Debugging, Locate, Mode, Note, Notes, Packaging, Packagings, Profile, Program, Request,
};
pub(crate) use self::reference::Reference;
pub(crate) use self::signature::Failure;
use self::signature::{Backtrace, Evidence, Signature};
pub use self::slowness::Slowness;
use self::timeouts::Timeouts;
use crate::languages::trace::Trace;
use crate::session::{Cost, Insight, Inspection, Shown, Variant};
use crate::{Case, Oracle, Outcome, Purpose, Trial, Verdict};

/// A message that varies in some way that we do not foresee must not fill the user's folder.
pub(crate) const MOST_OTHER_CRASHES: usize = 20;
/// With this many rejected cases that failed much as the input does, the signature may be too strict.
const FEWEST_NEAR_MISSES: usize = 3;
/// In bytes. A smaller result that is also under half of the input is good enough to need no advice.
const LARGE_RESULT: usize = 2000;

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
pub(crate) struct Comparing {
    /// The folder of the case. A command gets the files by their full paths, which the user may not have typed.
    pub folder: String,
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
    /// It must exit 0 on every case that is kept.
    pub checker: Option<Box<dyn Program>>,
    pub expectation: Expectation,
    pub packaging: Packagings,
    /// The limit for one run. Without one, it adapts.
    pub timeout: Option<Duration>,
    /// The user has set the memory limit, so passing it may be the failure.
    pub may_keep_memory_use: bool,
    /// The input was seen to fail before, so an exit code of 0 is no yes of an interestingness script.
    pub is_known_to_fail: bool,
}

/// The oracle for any program.
pub(crate) struct Judge {
    subject: Box<dyn Program>,
    reference: Option<Reference>,
    checker: Option<Box<dyn Program>>,
    expectation: Expectation,
    packaging: Packagings,
    /// That of the program under test, as far as it holds for this test.
    profile: Profile,
    timeouts: Timeouts,
    may_keep_memory_use: bool,
    notes: Notes,
    state: Mutex<State>,
}

/// Only the memory is saved. The rest serves the first checks, or can be had again.
#[derive(Default)]
struct State {
    memory: Memory,
    input: Option<Case>,
    /// Those between the two results for the input, less the noise that is known.
    differences: Vec<Difference>,
    /// The run that is being judged has shown the kept difference to be noise, and another is kept now.
    has_chosen_anew: bool,
    /// What a run on the input had printed when it was cancelled.
    unfinished_output: String,
    /// The time of the slowest run that has examined a file.
    slowest_examination: Option<Duration>,
}

impl Judge {
    pub fn new(setup: Setup, notes: Notes) -> Self {
        let Setup {
            subject,
            reference,
            checker,
            expectation,
            packaging,
            timeout,
            may_keep_memory_use,
            is_known_to_fail,
        } = setup;
        let mut profile = subject.profile();
        let is_slow = matches!(expectation, Expectation::Slow(_));
        profile.may_be_script &= reference.is_none() && !is_slow && !is_known_to_fail;
        if let Some(other) = reference.as_ref().map(|it| it.program.profile()).filter(|_| !profile.may_run_warm) {
            (profile.may_run_warm, profile.warm_process) = (other.may_run_warm, other.warm_process);
        }
        if is_slow || matches!(expectation, Expectation::Stated(_)) {
            profile.debugging = Debugging::Impossible;
        }
        let timeouts = Timeouts::new(timeout, profile.first_limit, profile.limit_multiple);
        let state = Mutex::default();
        Self {
            subject,
            reference,
            checker,
            expectation,
            packaging,
            profile,
            timeouts,
            may_keep_memory_use,
            notes,
            state,
        }
    }

    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// What is being kept, once that is known.
    pub fn kept(&self) -> Option<String> {
        if let Some(conditions) = self.conditions() {
            return Some(conditions.to_string());
        }
        let Memory { shown, required_backtrace, condition, choice, .. } = &self.state().memory;
        if let Some(kept) = &choice.kept {
            return Some(kept.in_words());
        }
        let place = required_backtrace.as_ref().map(Backtrace::to_string).unwrap_or_default();
        condition.clone().or(shown.as_ref().map(|shown| format!("{shown}{place}")))
    }

    /// The failure that is kept, in the form in which other files and later builds are held against it.
    pub fn failure(&self) -> Option<Failure> {
        let State { memory, input, .. } = &*self.state();
        let backtrace = input.as_ref().and_then(|input| memory.backtraces.of(input));
        Some(backtrace.into_iter().fold(*memory.failure.clone()?, Failure::placed_by))
    }

    /// What the run on the input had printed when it was cancelled.
    pub fn unfinished_output(&self) -> String {
        self.state().unfinished_output.clone()
    }

    /// How the latest run ended.
    pub fn last_exit(&self) -> Option<Exit> {
        self.state().memory.last_exit
    }

    /// Returns true if the input printed or wrote so much that a part of it was not looked at.
    pub fn has_lost_output(&self) -> bool {
        self.state().memory.has_lost_output
    }

    /// The files that a run on the result wrote, relative to the current folder.
    pub fn written(&self) -> Vec<String> {
        self.state().memory.written.clone()
    }

    /// The origins that the result asked for and did not reach, since a page is kept offline.
    pub fn refused_origins(&self) -> Vec<String> {
        self.state().memory.refused_origins.clone()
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

    fn programs(&self) -> impl Iterator<Item = &dyn Program> {
        [&*self.subject].into_iter().chain(self.reference.iter().map(|reference| &*reference.program))
    }

    fn conditions(&self) -> Option<&Conditions> {
        if let Expectation::Stated(conditions) = &self.expectation { Some(conditions) } else { None }
    }

    fn comparing(&self) -> Option<&Comparing> {
        if let Expectation::Differs(comparing) = &self.expectation { Some(comparing) } else { None }
    }

    fn states_hang(&self) -> bool {
        self.conditions().is_some_and(|conditions| conditions.hang)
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
        let shows_hang = state.memory.shown.as_ref().is_some_and(|shown| shown.exit() == Exit::TimedOut);
        self.timeouts.limit(&state.memory.pace, purpose, self.states_hang() || shows_hang)
    }

    fn request<'a>(&'a self, trial: &Trial<'a>) -> Request<'a> {
        let Trial { purpose, worker, cancel, demand, spare_runs } = *trial;
        let is_input = purpose == Purpose::Input;
        let is_first = is_input && self.state().memory.last_exit.is_none();
        Request {
            demand,
            is_input,
            worker,
            cancel,
            limit: self.limit(purpose),
            cpu_limit: None,
            spare_runs,
            listener: is_first.then_some(&self.notes),
            wants_files: self.reference.is_some() || purpose == Purpose::Confirm,
            mode: Mode::Plain,
        }
    }

    fn observe(&self, parts: &Case, trial: &Trial<'_>) -> io::Result<Observation> {
        // A candidate with all the input's parts shows whether packing them anew keeps the failure.
        let is_candidate = trial.purpose == Purpose::Candidate;
        let case = if is_candidate { self.packaging.pack_anew(parts)? } else { self.packaging.pack(parts)? };
        if let Some(rejected) = self.rejection_by_checker(&case, trial)? {
            return Ok(rejected);
        }
        match (&self.expectation, &self.reference) {
            (Expectation::Slow(slowness), _) => self.run_timed(*slowness, &case, self.request(trial), trial.purpose),
            (_, Some(reference)) => self.run_against(reference, &case, self.request(trial), trial.purpose),
            (_, None) => self.subject.run(&case, &self.request(trial)),
        }
    }

    /// The verdict that one run gives, before a debugger is asked.
    fn judge(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let unfinished = |cost: Cost| Verdict { cost, ..Verdict::new(Outcome::TimedOut) };
        if trial.cancel.is_cancelled() {
            return Ok(unfinished(Cost { is_unstarted: true, ..Cost::default() }));
        }
        let seen = self.observe(case, trial)?;
        let cost = Cost { lost_runs: seen.lost_runs, ..Cost::default() };
        if seen.exit == Exit::Cancelled {
            if trial.purpose == Purpose::Input {
                self.state().unfinished_output = seen.printed();
            }
            return Ok(unfinished(Cost { is_unstarted: seen.duration.is_zero(), ..cost }));
        }
        let evidence = Evidence::new(&seen, case);

        let state = &mut *self.state();
        let has_chosen_anew = trial.purpose == Purpose::Empty && std::mem::take(&mut state.has_chosen_anew);
        let supersedes = self.learn(state, case, &evidence, trial.purpose)? || has_chosen_anew;
        let memory = &mut state.memory;
        let outcome = self.outcome(memory, &evidence);
        memory.pace.record(trial.purpose, outcome, seen.duration);
        memory.last_exit = Some(seen.exit);
        let new_errors = self.new_errors(memory, &evidence);
        let is_unhealthy =
            outcome != Outcome::Fails && (!new_errors.is_empty() || self.is_unhealthy(memory, &evidence));
        let is_blemished = !new_errors.is_empty() && self.minds_new_errors(memory);
        if trial.purpose == Purpose::Confirm && !seen.written.is_empty() {
            memory.written = seen.written.iter().map(|(name, _)| name.clone()).collect();
        }
        if (trial.purpose, outcome) == (Purpose::Confirm, Outcome::Fails) {
            memory.refused_origins.clone_from(&seen.refused_origins);
        }
        if matches!(trial.purpose, Purpose::Input | Purpose::Confirm) && outcome == Outcome::Fails {
            memory.failure = Some(Box::new(self.failure_of(&evidence)));
        }
        match (trial.purpose, outcome) {
            _ if outcome == Outcome::Fails || seen.is_of_checker => {}
            (Purpose::Empty, _) => memory.habits.add(&evidence),
            (Purpose::Candidate, _) => self.note_rejected(memory, case, &evidence),
            _ => {}
        }
        let insight = trial.demand.inspection.map(|inspection| match inspection {
            Inspection::Values => Insight::Disagreements(seen.disagreements.clone()),
            Inspection::Snapshot => Insight::Snapshots(seen.snapshots.clone()),
            Inspection::Trace => Insight::Trace(Trace::read([&seen.stderr[..], &seen.stdout[..]]).to_string()),
        });
        let output = if insight.is_some() { String::new() } else { seen.printed() };
        let shown = Shown {
            is_warm: seen.is_warm,
            is_unhealthy,
            is_unmended: seen.is_unmended || self.may_not_fail(memory),
            new_errors,
            is_blemished,
            is_vetoed: seen.veto.is_some(),
            offers_values: self.comparing().is_some() && self.profile.browser_name.is_none(),
            is_a_difference: seen.failure.as_deref() == Some(comparing::FAILURE),
            guessed: self.conditions().is_none(),
            supersedes,
            // A command that prints nothing would most likely hide the marks too.
            offers_trace: !self.profile.may_be_script || !output.is_empty(),
            insight,
        };
        Ok(Verdict { outcome, output, shown, cost })
    }

    fn new_errors(&self, memory: &Memory, evidence: &Evidence<'_>) -> Vec<String> {
        // A run that shows a difference has a diff in the place of its messages.
        if evidence.seen.failure.as_deref() == Some(comparing::FAILURE) {
            return Vec::new();
        }
        let steady = memory.baseline.as_ref().filter(|baseline| !baseline.has_unsteady_errors);
        steady.map(|it| it.new_errors(evidence, &self.profile, memory.shown.as_ref())).unwrap_or_default()
    }

    /// Returns false if a condition or a script of the user's decides what fails, and so may let other errors in.
    fn minds_new_errors(&self, memory: &Memory) -> bool {
        let is_script = self.reference.is_none() && memory.shown.as_ref().is_some_and(is_yes_of_a_script);
        matches!(self.expectation, Expectation::AsInput | Expectation::Differs(_))
            && self.profile.browser_name.is_none()
            && memory.condition.is_none()
            && !is_script
    }

    fn is_unhealthy(&self, memory: &Memory, evidence: &Evidence<'_>) -> bool {
        let seen = evidence.seen;
        // What a script prints says nothing of how far its program got.
        let is_short = |baseline: &Baseline| seen.is_clean() && baseline.is_far_longer_than(seen);

        let is_silent = self.profile.browser_name.is_none() && memory.habits.is_oddly_silent(seen);
        memory.baseline.as_ref().is_some_and(is_short) || is_silent || seen.is_unmended || self.may_not_fail(memory)
    }

    /// Whether a program that simply works on the input may have been taken for an interestingness script.
    fn may_not_fail(&self, memory: &Memory) -> bool {
        self.conditions().is_none()
            && memory.shown.as_ref().is_some_and(is_yes_of_a_script)
            && memory.baseline.as_ref().is_some_and(|baseline| !baseline.has_errors())
            && memory.habits.are_all_broken()
    }

    fn outcome(&self, memory: &Memory, evidence: &Evidence<'_>) -> Outcome {
        let seen = evidence.seen;
        let (is_wanted, is_script) = match (self.conditions(), &memory.shown) {
            (Some(conditions), _) => (conditions.hold_for(evidence), conditions.exit_codes == [0]),
            (None, Some(shown)) => (shown.covers(evidence), is_yes_of_a_script(shown)),
            (None, None) => (false, false),
        };
        let is_explained = || match (&memory.baseline, &memory.shown) {
            (Some(baseline), Some(shown)) => baseline.explains_exit(evidence, &self.profile, shown),
            _ => false,
        };
        match seen.exit {
            _ if is_wanted && seen.veto.is_none() => Outcome::Fails,
            Exit::TimedOut => Outcome::TimedOut,
            // This is how a script says "not interesting".
            Exit::Code(_) if is_script && seen.veto.is_none() && signal::of_exit(seen.exit).is_none() => {
                Outcome::Passes
            }
            _ if seen.is_clean() || is_explained() => Outcome::Passes,
            _ => Outcome::FailsOtherwise,
        }
    }

    /// Tells the user of what else a rejected candidate did.
    fn note_rejected(&self, memory: &mut Memory, case: &Case, evidence: &Evidence<'_>) {
        let seen = evidence.seen;
        memory.habits.add(evidence);
        if seen.exit == Exit::OutOfMemory {
            let text =
                "A run was ended for passing the memory limit (--memory-limit, or the job's own with --launcher).";
            self.warn(memory, text.to_owned());
        }
        let is_near_miss = memory.shown.as_ref().is_some_and(|shown| shown.resembles(evidence));
        if self.conditions().is_none() && seen.veto.is_none() && is_near_miss {
            memory.near_misses += 1;
            memory.near_miss = Some(Signature::of(evidence).to_string());
        }
        let is_known = || memory.shown.iter().chain(&memory.other_crashes).any(|known| known.covers(evidence));
        if evidence.is_crash() && memory.other_crashes.len() < MOST_OTHER_CRASHES && !is_known() {
            let signature = Signature::of(evidence);
            self.note(Note::OtherCrash { signature: signature.to_string(), case: case.clone() });
            memory.other_crashes.push(signature);
        }
    }

    /// Takes in a verdict, be it new or from saved state. What it warns of is true of this result only, so it is not remembered.
    fn review(&self, case: &Case, purpose: Purpose, verdict: &Verdict) {
        let state = &mut *self.state();
        if purpose == Purpose::Input {
            state.input = Some(case.clone());
        }
        if (purpose, verdict.outcome) != (Purpose::Confirm, Outcome::Fails) {
            return;
        }
        let memory = &state.memory;
        if self.may_not_fail(memory) {
            self.note(Note::Warning(
        "The input may not fail at all. The command exits 0 on it, and every case that was rejected made it crash \
         or print an error. So the result may be only the smallest document that it accepts. If the bug is wrong \
         output, state it with --match or --against."
            .to_owned(),
    ));
        }
        let is_large = case.size() > LARGE_RESULT || state.input.as_ref().is_some_and(|it| 2 * case.size() > it.size());
        if is_large
            && memory.near_misses >= FEWEST_NEAR_MISSES
            && let Some(near_miss) = &memory.near_miss
        {
            self.note(Note::Warning(format!(
                "Smaller cases were rejected for a failure much like the input's, such as {near_miss}. If that is \
         the same bug, name the part of the message that matters with --match, or use --any-crash."
            )));
        }
    }
}

fn is_yes_of_a_script(signature: &Signature) -> bool {
    signature.exit() == Exit::Code(0) && !signature.has_message()
}

impl Oracle for Judge {
    fn test(&self, case: &Case, trial: &Trial<'_>) -> io::Result<Verdict> {
        let verdict = self.compare_backtraces(case, trial, self.judge(case, trial)?)?;
        self.review(case, trial.purpose, &verdict);
        Ok(verdict)
    }
}
