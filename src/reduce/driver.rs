//! A reduction from start to end: check the input, search, confirm, and recover from surprises.

use super::bench::{Bench, Interruption};
use super::flakiness::{Rule, Sample, Watch};
use super::history::History;
use super::opening::Opening;
use super::runner::{Halt, Job, Runner};
use super::{Ending, Event, Reducer, Reduction, clue};
use crate::document::Document;
use crate::{Case, Error, File, Optimization, Oracle, Outcome, Pass, Purpose, Verdict, rewrite};

/// How often the input is tried before it counts as not failing.
const INPUT_TRIES: usize = 20;
/// A test that surprises more often than this is beyond help, and the best case so far stands.
const MOST_RECOVERIES: usize = 8;

struct Driver<'a> {
    bench: Bench<'a>,
    input: Case,
    input_sample: Sample,
    /// The runs that confirmed the result.
    result_sample: Sample,
    recoveries: usize,
}

pub(super) fn run(reducer: Reducer<'_>, oracle: &dyn Oracle) -> Result<Reduction, Error> {
    let Reducer { input, settings, listener } = reducer;
    let best = Document::parse(&input, &settings.keep, settings.strategy.uses(Optimization::Flatten))?;
    let views: Vec<_> = best.sources().map(|(_, source)| source.view()).collect();
    let bench = Bench {
        runner: Runner::new(oracle, &settings, listener),
        history: History::new(&best),
        best,
        output: String::new(),
        rule: Rule::AnyOf(settings.repeat.unwrap_or(1)),
        jobs: settings.jobs,
        watch: Watch::default(),
        interruption: None,
        resumed: settings.resumed.as_ref(),
        verdicts: Default::default(),
    };
    let mut driver =
        Driver { bench, input, input_sample: Sample::default(), result_sample: Sample::default(), recoveries: 0 };
    driver.reproduce().map_err(|halt| if let Halt::Error(error) = halt { error } else { Error::Cancelled })?;
    let ending = match driver.reduce() {
        Ok(ending) | Err(Halt::Ending(ending)) => ending,
        Err(Halt::Error(error)) => return Err(error),
    };
    let Driver { bench, input, input_sample, result_sample, .. } = driver;
    let sample = if result_sample.runs > 0 { result_sample } else { input_sample };
    let files = (0..).zip(input.files()).zip(views);
    Ok(Reduction {
        case: bench.best.case(),
        ending,
        tally: bench.runner.tally,
        failure_rate: (!sample.is_steady() || !input_sample.is_steady()).then(|| sample.rate()),
        survivors: files
            .map(|((number, file), view)| (file.path().to_owned(), view.in_bytes(bench.best.surviving(number))))
            .collect(),
        output: bench.output,
    })
}

impl Driver<'_> {
    fn notice(&mut self, text: &str) {
        self.bench.runner.emit(Event::Notice(text));
    }

    fn run_input(&mut self) -> Result<Verdict, Halt> {
        let job = Job { case: &self.input, purpose: Purpose::Input, step: "checking the input", edit: "none" };
        let verdict = self.bench.runner.run(job)?;
        if verdict.supersedes {
            self.input_sample.hits = 0;
        }
        self.input_sample.add(verdict.outcome == Outcome::Fails);
        if verdict.outcome == Outcome::Fails || self.input_sample.hits == 0 {
            self.bench.output.clone_from(&verdict.output);
        }
        Ok(verdict)
    }

    /// Makes sure that the input fails and that an empty document does not.
    fn reproduce(&mut self) -> Result<(), Halt> {
        let settings = self.bench.runner.settings;
        let mut is_guessed = false;
        while self.input_sample.hits == 0 {
            if self.input_sample.runs >= INPUT_TRIES.max(settings.repeat.unwrap_or(0)) {
                return Err(Halt::Error(Error::NotReproduced { output: std::mem::take(&mut self.bench.output) }));
            }
            is_guessed = self.run_input()?.guessed;
        }
        let smallest = |file: &File| file.with_bytes(file.format().smallest().into());
        let empty =
            self.input.files()[1..].iter().map(smallest).fold(Case::new(smallest(self.input.main())), Case::with);
        while self.input_sample.runs < 2
            && settings.repeat.is_none()
            && self.bench.runner.allowance(Purpose::Candidate).is_ok()
        {
            self.run_input()?;
        }
        let mut opening = Opening::default();
        loop {
            self.measure_input()?;
            self.follow_clue();
            let job = Job {
                case: &empty,
                purpose: Purpose::Empty,
                step: "checking an empty document",
                edit: "remove everything",
            };
            let verdict = if empty == self.input {
                Verdict::new(Outcome::Passes)
            } else {
                opening.run_beside(job, &mut self.bench)?
            };
            if verdict.outcome != Outcome::Fails {
                break;
            }
            opening.hand_over(&mut self.bench)?;
            // The runs so far may all have missed a flaky failure, and been taken for a script's yes.
            let mut is_superseded = false;
            while is_guessed && !is_superseded && self.input_sample.runs < INPUT_TRIES {
                is_superseded = self.run_input()?.supersedes;
            }
            if !is_superseded {
                return Err(Halt::Error(Error::AcceptsAnything { output: verdict.output }));
            }
        }
        self.bench.runner.emit(Event::Reproduced);
        self.bench.best.faults().iter().for_each(|fault| self.notice(fault));
        self.remember_best();
        match opening.hand_over(&mut self.bench) {
            // The search will find that it has been cancelled, and end with the input.
            Err(Halt::Ending(_)) => Ok(()),
            handed => handed,
        }
    }

    fn follow_clue(&mut self) {
        let (best, settings) = (&mut self.bench.best, self.bench.runner.settings);
        if !settings.strategy.skip.contains(&Pass::Clue)
            && let Some(id) = clue::find(best, &self.bench.output, &settings.messages)
        {
            best.pin(id);
        }
    }

    fn measure_input(&mut self) -> Result<(), Halt> {
        if self.input_sample.is_steady() || self.bench.runner.settings.repeat.is_some() {
            return Ok(());
        }
        while !self.input_sample.is_enough() && self.bench.runner.allowance(Purpose::Candidate).is_ok() {
            self.run_input()?;
        }
        self.repeat_runs();
        Ok(())
    }

    fn repeat_runs(&mut self) {
        let Sample { runs, hits } = self.input_sample;
        if self.bench.trusts_one_run() && hits < runs {
            self.notice(&format!(
                "The failure is flaky: the input showed it in {hits} of {runs} runs. Runs are repeated from now on."
            ));
        }
        self.bench.rule = Rule::for_input(self.input_sample);
    }

    /// Forgets every verdict but that on the best case.
    fn remember_best(&mut self) {
        self.bench.verdicts.clear();
        if self.bench.runner.settings.strategy.uses(Optimization::Cache) {
            self.bench.verdicts.insert(self.bench.best.case().digest(), Verdict::new(Outcome::Fails));
        }
    }

    fn reduce(&mut self) -> Result<Ending, Halt> {
        let settings = self.bench.runner.settings;
        while self.recoveries <= MOST_RECOVERIES {
            let before = self.bench.best.size();
            let searched = settings.strategy.search(self.bench.best.clone(), &mut self.bench);
            let ending = match searched.err().and(self.bench.interruption.take()) {
                // Some candidates were turned down by chance, so the search starts afresh.
                None if !self.bench.trusts_one_run() && self.bench.best.size() < before => None,
                None => Some(Ending::Finished),
                Some(Interruption::Halt(Halt::Ending(Ending::TestLimit))) => Some(Ending::TestLimit),
                Some(Interruption::Halt(halt)) => return Err(halt),
                Some(Interruption::CaughtUp) => {
                    self.notice("The search has changed since the state was saved. Going on from the best case then.");
                    None
                }
                Some(Interruption::Miss) => self.recover(Purpose::Candidate).map(|()| None)?,
                Some(Interruption::Load) => {
                    self.notice("The failure vanishes when tests run side by side. Going on with one job.");
                    (self.bench.jobs, self.bench.watch) = (1, Watch::default());
                    None
                }
            };
            match ending {
                Some(ending) if self.confirm(ending)? => return Ok(ending),
                Some(_) => {
                    self.recover(Purpose::Confirm)?;
                    // One miss of a steady test more likely comes from a short cut, which the oracle now avoids.
                    if self.recoveries == 1 && self.input_sample.is_steady() && settings.repeat.is_none() {
                        self.bench.rule = Rule::AnyOf(1);
                    }
                }
                None => {}
            }
            self.remember_best();
        }
        Ok(Ending::Unreliable)
    }

    /// Runs the result once more, with no short cuts. The layout is tried in that same run.
    fn confirm(&mut self, ending: Ending) -> Result<bool, Halt> {
        if self.recoveries > 0 && self.bench.trusts_one_run() && self.bench.runner.settings.repeat.is_none() {
            self.repeat_runs();
        }
        let can_retry = self.bench.runner.allowance(Purpose::Confirm).is_ok_and(|runs| runs > 1);
        let lays_out = self.bench.runner.settings.pretty && ending == Ending::Finished && can_retry;
        let pretty = lays_out.then(|| rewrite::laid_out(&self.bench.best)).flatten();
        for (document, edit) in
            pretty.map(|it| (it, "lay it out")).into_iter().chain([(self.bench.best.clone(), "none")])
        {
            let (case, mut sample) = (document.case(), Sample::default());
            let job = Job { case: &case, purpose: Purpose::Confirm, step: "confirming the result", edit };
            let verdict = self.bench.judge(job, &mut sample)?;
            if verdict.outcome == Outcome::Fails {
                if case == self.bench.best.case() {
                    self.bench.output = verdict.output
                } else {
                    self.bench.adopt(document, verdict.output)
                }
                let is_flaky = !self.input_sample.is_steady() || !sample.is_steady();
                self.bench.sample(job, &mut sample, |sample| !is_flaky || sample.is_enough())?;
                self.result_sample = sample;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The best case did not fail. Measures the input again, and goes back to the latest case that
    /// fails about as often.
    fn recover(&mut self, purpose: Purpose) -> Result<(), Halt> {
        self.recoveries += 1;
        let step = "checking the test";
        if self.bench.runner.settings.repeat.is_none() {
            let mut sample = Sample::default();
            self.bench.sample(
                Job { case: &self.input, purpose, step, edit: "run the input again" },
                &mut sample,
                Sample::is_enough,
            )?;
            if sample.hits == 0 {
                self.notice("The input itself no longer shows the failure: the test or the machine has changed.");
                (self.recoveries, self.result_sample) = (usize::MAX, sample);
                return Ok(());
            }
            self.input_sample = sample;
            self.repeat_runs();
        }
        let (mut holds, mut lost) = (0, self.bench.history.len());
        let (mut next, mut output) = (lost - 1, None);
        while holds + 1 < lost {
            let case = self.bench.history.get(next).case();
            let verdict = self
                .bench
                .judge(Job { case: &case, purpose, step, edit: "run an earlier case" }, &mut Sample::default())?;
            if verdict.outcome == Outcome::Fails {
                (holds, output) = (next, Some(verdict.output))
            } else {
                lost = next
            }
            next = holds.midpoint(lost);
        }
        if lost < self.bench.history.len() {
            self.notice("The best case stopped showing the failure. Going back to a larger one that does.");
            self.bench.history.truncate(lost);
            let output = output.unwrap_or_else(|| self.bench.output.clone());
            self.bench.adopt(self.bench.history.get(holds), output);
        }
        Ok(())
    }
}
