//! The runs on the input, which show whether it fails and how often.

use super::flakiness::{Rule, Sample};
use super::history::History;
use super::trace::Tracing;
use super::{Halt, Purpose, Question, Session, Shown, Verdict, clue, opening, parse};
use crate::messages::Message;
use crate::{Case, Outcome, Pass};

/// The case that the search starts from, and what its runs have shown.
pub(crate) struct Input {
    pub case: Case,
    pub runs: Sample,
    /// The latest run that showed the failure, or else the latest of all.
    pub run: Verdict,
    /// The messages of that run.
    pub messages: Vec<Message>,
    /// Whether an empty document fails otherwise, which shows that the program checks its input.
    pub rejects_empty: bool,
}

impl Input {
    pub(super) fn new(case: Case) -> Self {
        Self {
            case,
            runs: Sample::default(),
            run: Verdict::new(Outcome::Passes),
            messages: Vec::new(),
            rejects_empty: false,
        }
    }
}

impl Session<'_> {
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Runs the input once.
    pub fn run_input(&mut self) -> Result<Verdict, Halt> {
        let verdict = self.runner.run(Question::new(&self.input.case, Purpose::Input, "checking the input", "none"))?;
        if verdict.shown.supersedes {
            self.input.runs.hits = 0;
        }
        self.input.runs.add(verdict.outcome == Outcome::Fails);
        if verdict.outcome == Outcome::Fails || self.input.runs.hits == 0 {
            // The input has failed for the user, and in its first run, so a warm second run casts no doubt on it.
            self.input.run = Verdict { shown: Shown { is_warm: false, ..verdict.shown.clone() }, ..verdict.clone() };
            self.input.messages = verdict.messages();
            self.best_run = self.input.run.clone();
            self.tracing = (verdict.shown.offers_trace && !self.settings.skips(Pass::Trace)).then(Tracing::new);
        }
        Ok(verdict)
    }

    /// If the input has both shown and missed the failure, runs it until its rate is known, and has later runs repeated.
    pub fn measure_flakiness(&mut self) -> Result<(), Halt> {
        if self.input.runs.is_steady() || self.settings.repeat.is_some() {
            return Ok(());
        }
        while !self.input.runs.is_enough() && self.has_spare_run() {
            self.run_input()?;
        }
        self.repeat_runs();
        Ok(())
    }

    /// Has each verdict from now on rest on as many runs as the input's rate of failure calls for.
    pub(super) fn repeat_runs(&mut self) {
        let Sample { runs, hits } = self.input.runs;
        if self.trusts_one_run() && hits < runs {
            self.notice(&format!(
                "The failure is flaky: the input showed it in {hits} of {runs} runs. Runs are repeated from now on."
            ));
        }
        self.rule = Rule::for_input(self.input.runs);
    }

    /// Has the search start from the node that the failure's message names, if it names one.
    pub fn follow_clue(&mut self) {
        if self.settings.skips(Pass::Clue) {
            return;
        }
        let (messages, wanted) = (&self.input.messages, &self.settings.messages);
        let by_place = clue::find(&self.best, messages, wanted);
        if let Some(id) = by_place.or_else(|| clue::find_by_word(&self.best, messages, wanted)) {
            self.best.pin(id);
        }
    }

    /// The verdict on `empty`, the smallest case of the input's formats. Idle workers start on the search meanwhile.
    pub fn ask_of_empty(&mut self, empty: &Case) -> Result<Verdict, Halt> {
        opening::start(self)?;
        let question = Question::new(empty, Purpose::Empty, "checking an empty document", "remove everything");
        let verdict = self.decide(question, &mut Sample::default())?;
        self.input.rejects_empty = verdict.outcome == Outcome::FailsOtherwise;
        if verdict.outcome == Outcome::Fails {
            self.runner.settle()?;
        }
        Ok(verdict)
    }

    /// Takes `case`, which shows the failure, as the input from now on.
    pub fn restart_from(&mut self, case: Case) -> Result<(), Halt> {
        let document = parse(&case, self.settings).map_err(Halt::Error)?;
        self.history = History::new(&document);
        self.input.case = case;
        self.adopt(document, self.best_run.clone());
        self.forget_verdicts();
        Ok(())
    }
}
