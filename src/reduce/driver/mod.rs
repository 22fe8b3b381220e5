//! A reduction from start to end: check the input, search, confirm, and recover from surprises.

mod questions;

use std::thread;

use super::flakiness::{Rule, Sample, Watch};
use super::history::History;
use super::inquiry::{Anonymous, Answers, Good};
use super::runner::{Halt, Runner};
use super::tester::{CachingTester, Interruption};
use super::trace::Tracing;
use super::workers::Job;
use super::{Ending, Event, Reducer, Reduction, clue, opening};
use crate::document::{Document, ParseOptions};
use crate::{Case, Error, File, Optimization, Oracle, Outcome, Pass, Purpose, Unfinished, Verdict};

/// How often the input is tried before it counts as not failing.
const INPUT_TRIES: usize = 20;
/// A test that surprises more often than this is beyond help, and the best case so far stands.
const MOST_RECOVERIES: usize = 8;

/// What the last run on a result showed.
enum Confirmation {
    Holds,
    /// The failure did not show.
    Missed,
    /// The oracle looked closer, and found that the result has another failure than the input.
    OtherFailure,
}

struct Driver<'a> {
    tester: CachingTester<'a>,
    input: Case,
    input_sample: Sample,
    /// What the test printed on the input.
    input_output: String,
    /// The runs that confirmed the result.
    result_sample: Sample,
    recoveries: usize,
    /// Until its difference from the input is isolated.
    good: Option<Good>,
    answers: Answers,
    anonymous: Option<Anonymous>,
}

pub(super) fn run(reducer: Reducer<'_>, oracle: &dyn Oracle) -> Result<Reduction, Unfinished> {
    let Reducer { input, settings, listener } = reducer;
    thread::scope(|scope| run_with(input, Runner::new(oracle, &settings, listener, scope)))
}

fn run_with(input: Case, runner: Runner<'_>) -> Result<Reduction, Unfinished> {
    let settings = runner.settings;
    let flatten = settings.strategy.uses(Optimization::Flatten);
    let best = Document::parse(&input, &ParseOptions { keep: &settings.keep, markers: settings.markers, flatten })
        .map_err(|error| Unfinished { error, best: None })?;
    let good = settings.good.as_ref().map(|good| Good::parse(good, &best, flatten));
    let good = good.transpose().map_err(|error| Unfinished { error, best: None })?;
    let views: Vec<_> = best.sources().map(|(_, source)| source.view()).collect();
    let tester = CachingTester {
        runner,
        history: History::new(&best),
        best,
        output: String::new(),
        rule: Rule::AnyOf(settings.repeat.unwrap_or(1)),
        jobs: settings.jobs,
        watch: Watch::default(),
        interruption: None,
        resumed: settings.resumed.as_ref(),
        verdicts: Default::default(),
        is_confirmed: false,
        twins: None,
        tracing: None,
    };
    let mut driver = Driver {
        tester,
        input,
        input_output: String::new(),
        input_sample: Sample::default(),
        result_sample: Sample::default(),
        recoveries: 0,
        good,
        answers: Answers::default(),
        anonymous: None,
    };
    let reproduced = driver.reproduce();
    let has_begun = reproduced.is_ok();
    let ended = reproduced.and_then(|()| driver.reduce_and_answer());
    // The reduction is over already, so it does not matter how the last runs end.
    _ = driver.tester.runner.settle();
    let ending = match ended {
        Ok(ending) | Err(Halt::Ending(ending)) => ending,
        Err(Halt::Error(error)) => {
            return Err(Unfinished { error, best: has_begun.then(|| driver.tester.best.case()) });
        }
    };
    let Driver { tester, input, input_sample, result_sample, mut answers, anonymous, .. } = driver;
    if let Some(twins) = tester.twins.as_ref().filter(|_| settings.good.is_some()) {
        answers.good = twins.twin_of(&tester.best).map(|twin| twin.case());
    }
    let (mut case, mut output) = (tester.best.case(), tester.output);
    if let Some(anonymous) = anonymous {
        (case, output) = (anonymous.case, anonymous.output);
        (answers.good, answers.stayed) = (anonymous.twin, Some(anonymous.stayed));
    }
    let sample = if result_sample.runs > 0 { result_sample } else { input_sample };
    let files = (0..).zip(input.files()).zip(views);
    Ok(Reduction {
        case,
        ending,
        tally: tester.runner.tally,
        failure_rate: (!sample.is_steady() || !input_sample.is_steady()).then(|| sample.rate()),
        survivors: files
            .map(|((number, file), view)| (file.path().to_owned(), view.in_bytes(tester.best.surviving(number))))
            .collect(),
        output,
        answers,
    })
}

impl Driver<'_> {
    fn notice(&mut self, text: &str) {
        self.tester.runner.emit(Event::Notice(text));
    }

    fn run_input(&mut self) -> Result<Verdict, Halt> {
        let job = Job { case: &self.input, purpose: Purpose::Input, step: "checking the input", edit: "none" };
        let verdict = self.tester.runner.run(job)?;
        if verdict.supersedes {
            self.input_sample.hits = 0;
        }
        self.input_sample.add(verdict.outcome == Outcome::Fails);
        if verdict.outcome == Outcome::Fails || self.input_sample.hits == 0 {
            self.tester.output.clone_from(&verdict.output);
            let is_skipped = self.tester.runner.settings.strategy.skip.contains(&Pass::Trace);
            self.tester.tracing = (verdict.offers_trace && !is_skipped).then(Tracing::new);
        }
        Ok(verdict)
    }

    /// Makes sure, as far as the limits allow, that the input fails and that an empty document does not.
    fn reproduce(&mut self) -> Result<(), Halt> {
        let mut checked = self.check_test();
        if checked.is_ok() && self.input_sample.hits > 0 && self.tester.runner.settings.is_packed {
            checked = self.check_packing();
        }
        if let (Ok(()), Some(good), 1..) = (&checked, &mut self.good, self.input_sample.hits) {
            checked = good.check(&mut self.tester);
        }
        self.input_output.clone_from(&self.tester.output);
        match checked {
            Err(Halt::Error(error)) => return Err(Halt::Error(error)),
            Err(Halt::Ending(Ending::Cancelled)) => return Err(Halt::Error(Error::Cancelled)),
            _ if self.input_sample.hits == 0 => {
                return Err(Halt::Error(Error::NotReproduced { output: self.input_output.clone() }));
            }
            _ => {}
        }
        self.tester.runner.emit(Event::Reproduced);
        self.tester.best.faults().iter().for_each(|fault| self.notice(fault));
        self.remember_best();
        checked
    }

    fn check_test(&mut self) -> Result<(), Halt> {
        let settings = self.tester.runner.settings;
        let tries = INPUT_TRIES.max(settings.repeat.unwrap_or(0));
        let mut is_guessed = false;
        while self.input_sample.hits == 0 {
            if self.input_sample.runs >= tries {
                return Ok(());
            } else if self.input_sample.runs == 1 {
                self.notice(&format!(
                    "The input did not show the failure. It gets up to {tries} runs, in case that comes and goes."
                ));
            }
            is_guessed = self.run_input()?.guessed;
        }
        // With few runs allowed, the check of the empty document comes before a second run on the input.
        while self.input_sample.runs < 2
            && settings.repeat.is_none()
            && self.tester.runner.allowance(Purpose::Candidate).is_ok()
        {
            self.run_input()?;
        }
        let smallest = |file: &File| file.with_bytes(file.format().smallest().into());
        let empty =
            self.input.files()[1..].iter().map(smallest).fold(Case::new(smallest(self.input.main())), Case::with);
        loop {
            self.measure_input()?;
            self.follow_clue();
            if empty == self.input {
                return Ok(());
            }
            let step = "checking an empty document";
            let job = Job { case: &empty, purpose: Purpose::Empty, step, edit: "remove everything" };
            opening::start(&mut self.tester)?;
            let verdict = self.tester.judge(job, &mut Sample::default())?;
            if verdict.outcome != Outcome::Fails {
                return Ok(());
            }
            self.tester.runner.settle()?;
            if !is_guessed || !self.finds_other_failure()? {
                return Err(Halt::Error(Error::AcceptsAnything { output: verdict.output }));
            }
        }
    }

    /// Every candidate is packed anew, so a failure that lies in the user's own packing would show in none.
    fn check_packing(&mut self) -> Result<(), Halt> {
        self.tester.runner.settle()?;
        let job =
            Job { case: &self.input, purpose: Purpose::Candidate, step: "checking the input", edit: "pack it anew" };
        if self.tester.judge(job, &mut Sample::default())?.outcome == Outcome::Fails {
            return Ok(());
        }
        let cause = "the archive fails, but not once its parts are packed anew. So the failure lies in the archive's \
                     own structure, such as two entries of one name, which xmlmin cannot reduce";
        Err(Halt::Error(Error::Invalid(cause.to_owned())))
    }

    /// The runs so far may all have missed a flaky failure, and been taken for a script's yes.
    fn finds_other_failure(&mut self) -> Result<bool, Halt> {
        self.notice(&format!(
            "An empty document gives the same result. The input gets up to {INPUT_TRIES} runs, in case its failure comes and goes."
        ));
        while self.input_sample.runs < INPUT_TRIES {
            match self.run_input() {
                Ok(verdict) if verdict.supersedes => return Ok(true),
                Ok(_) => {}
                Err(Halt::Ending(Ending::TestLimit | Ending::TimeLimit)) => break,
                Err(halt) => return Err(halt),
            }
        }
        Ok(false)
    }

    fn follow_clue(&mut self) {
        let (best, settings) = (&mut self.tester.best, self.tester.runner.settings);
        if !settings.strategy.skip.contains(&Pass::Clue)
            && let Some(id) = clue::find(best, &self.tester.output, &settings.messages)
        {
            best.pin(id);
        }
    }

    fn measure_input(&mut self) -> Result<(), Halt> {
        if self.input_sample.is_steady() || self.tester.runner.settings.repeat.is_some() {
            return Ok(());
        }
        while !self.input_sample.is_enough() && self.tester.runner.allowance(Purpose::Candidate).is_ok() {
            self.run_input()?;
        }
        self.repeat_runs();
        Ok(())
    }

    fn repeat_runs(&mut self) {
        let Sample { runs, hits } = self.input_sample;
        if self.tester.trusts_one_run() && hits < runs {
            self.notice(&format!(
                "The failure is flaky: the input showed it in {hits} of {runs} runs. Runs are repeated from now on."
            ));
        }
        self.tester.rule = Rule::for_input(self.input_sample);
    }

    /// Forgets every verdict but that on the best case.
    fn remember_best(&mut self) {
        self.tester.verdicts.clear();
        if self.tester.runner.settings.strategy.uses(Optimization::Cache) {
            self.tester.verdicts.insert(self.tester.best.case().digest(), Verdict::new(Outcome::Fails));
        }
    }

    fn reduce(&mut self) -> Result<Ending, Halt> {
        let settings = self.tester.runner.settings;
        while self.recoveries <= MOST_RECOVERIES {
            let before = self.tester.best.size();
            let searched = super::algorithms::search(self.tester.best.clone(), &settings.strategy, &mut self.tester);
            let interruption = searched.err().and(self.tester.interruption.take());
            if let Some(Interruption::Halt(Halt::Error(error))) = interruption {
                return Err(Halt::Error(error));
            }
            self.tester.runner.settle()?;
            let ending = match interruption {
                // Some candidates were turned down by chance, so the search starts afresh.
                None if !self.tester.trusts_one_run() && self.tester.best.size() < before => None,
                None => Some(Ending::Finished),
                Some(Interruption::Halt(Halt::Ending(Ending::TestLimit))) => Some(Ending::TestLimit),
                Some(Interruption::Halt(halt)) => return Err(halt),
                Some(Interruption::CaughtUp) => {
                    self.notice("The search has changed since the state was saved. Going on from the best case then.");
                    None
                }
                Some(Interruption::NewGuess) => None,
                Some(Interruption::Miss) => self.recover(Purpose::Candidate).map(|()| None)?,
                Some(Interruption::Load) => {
                    self.notice("The failure vanishes when tests run side by side. Going on with one job.");
                    (self.tester.jobs, self.tester.watch) = (1, Watch::default());
                    None
                }
            };
            match ending.map(|ending| self.confirm(ending)).transpose()?.zip(ending) {
                Some((Confirmation::Holds, ending)) => return Ok(ending),
                Some((Confirmation::OtherFailure, _)) => {
                    self.go_back(Purpose::Confirm, self.tester.history.len() - 1)?
                }
                Some((Confirmation::Missed, _)) => {
                    self.recover(Purpose::Confirm)?;
                    // One miss of a steady test more likely comes from a short cut, which the oracle now avoids.
                    if self.recoveries == 1 && self.input_sample.is_steady() && settings.repeat.is_none() {
                        self.tester.rule = Rule::AnyOf(1);
                    }
                }
                None => {}
            }
            self.remember_best();
        }
        Ok(Ending::Unreliable)
    }

    /// Runs the result once more, with no short cuts. The layout is tried in that same run.
    fn confirm(&mut self, ending: Ending) -> Result<Confirmation, Halt> {
        if std::mem::take(&mut self.tester.is_confirmed) && self.recoveries == 0 && self.input_sample.is_steady() {
            self.result_sample.add(true);
            return Ok(Confirmation::Holds);
        }
        if self.recoveries > 0 && self.tester.trusts_one_run() && self.tester.runner.settings.repeat.is_none() {
            self.repeat_runs();
        }
        let best = self.tester.best.clone();
        let pretty = if ending == Ending::Finished { self.tester.layout_of(&best)? } else { None };
        for (result, edit) in pretty.map(|it| (it, "lay it out")).into_iter().chain([(best, "none")]) {
            let mut sample = Sample::default();
            let verdict = self.tester.confirm(&result, edit, &mut sample)?;
            if verdict.outcome == Outcome::Fails {
                let is_flaky = !self.input_sample.is_steady() || !sample.is_steady();
                let is_enough = |sample: Sample| !is_flaky || sample.is_enough();
                self.tester.sample(Job::confirming(&result.case(), edit), &mut sample, is_enough)?;
                self.result_sample = sample;
                return Ok(Confirmation::Holds);
            } else if verdict.supersedes {
                return Ok(Confirmation::OtherFailure);
            }
        }
        Ok(Confirmation::Missed)
    }

    /// The best case did not fail. Measures the input again, and goes back to the latest case that
    /// fails about as often.
    fn recover(&mut self, purpose: Purpose) -> Result<(), Halt> {
        self.recoveries += 1;
        if self.tester.runner.settings.repeat.is_none() {
            let mut sample = Sample::default();
            let job = Job { case: &self.input, purpose, step: "checking the test", edit: "run the input again" };
            if let Err(halt) = self.tester.sample(job, &mut sample, Sample::is_enough) {
                // A short cut that misled once may have misled before, but one miss says nothing of earlier cases.
                let earlier = if purpose == Purpose::Confirm { 0 } else { self.tester.history.len().saturating_sub(2) };
                self.return_to(earlier, None);
                return Err(halt);
            }
            if sample.hits == 0 {
                self.notice("The input itself no longer shows the failure: the test or the machine has changed.");
                (self.recoveries, self.result_sample) = (usize::MAX, sample);
                return Ok(());
            }
            self.input_sample = sample;
            self.repeat_runs();
        }
        self.go_back(purpose, self.tester.history.len())
    }

    /// Finds by halving the latest of the first `count` best cases that fails, and returns to it.
    /// If that is stopped, it returns to the latest that is known to fail.
    fn go_back(&mut self, purpose: Purpose, count: usize) -> Result<(), Halt> {
        let (mut holds, mut lost) = (0, count);
        let (mut next, mut output) = (lost.saturating_sub(1), None);
        while holds + 1 < lost {
            let case = self.tester.history.get(next).case();
            let job = Job { case: &case, purpose, step: "checking the test", edit: "run an earlier case" };
            match self.tester.judge(job, &mut Sample::default()) {
                Ok(verdict) if verdict.outcome == Outcome::Fails => (holds, output) = (next, Some(verdict.output)),
                Ok(_) => lost = next,
                Err(halt) => {
                    self.return_to(holds, output);
                    return Err(halt);
                }
            }
            next = holds.midpoint(lost);
        }
        self.return_to(holds, output);
        Ok(())
    }

    fn return_to(&mut self, index: usize, output: Option<String>) {
        if index + 1 < self.tester.history.len() {
            self.notice("The best case no longer shows the input's failure. Going back to a larger one that does.");
            self.tester.history.truncate(index + 1);
            let output = output.unwrap_or_else(|| self.input_output.clone());
            self.tester.adopt(self.tester.history.get(index), output);
        }
    }
}
