//! The course of a reduction, for the display and the reports.

use std::collections::HashMap;
use std::time::Duration;

use crate::{Case, Outcome, Tally, Test};

/// The weight of the latest run in the time that a run takes.
const RECENCY: f64 = 0.2;

/// How a search has gone so far.
pub struct Course {
    /// The best case.
    pub best: Case,
    /// The best size after so many runs, at each change. The first is the input's.
    pub(crate) sizes: Vec<(usize, usize)>,
    /// In the order of their first runs.
    pub(crate) steps: Vec<StepCost>,
    /// The runs that were made.
    pub tally: Tally,
    /// Verdicts that came from saved state.
    pub(crate) replayed: usize,
    /// The input is known to fail, and an empty document not to.
    pub(crate) is_searching: bool,
    /// A moving average.
    pub(crate) run_time: Option<Duration>,
    current_step: usize,
    /// The step that last made a failing case of each size. With several jobs, an improvement need
    /// not come from the latest run.
    steps_by_size: HashMap<usize, usize>,
}

/// What one step of the search cost and gained, over all its turns.
#[derive(Default)]
pub(crate) struct StepCost {
    pub(crate) name: &'static str,
    pub(crate) runs: usize,
    pub(crate) time: Duration,
    /// Negative for the final layout.
    pub(crate) bytes_removed: isize,
}

impl Course {
    pub(crate) fn new(input: &Case) -> Self {
        Self {
            best: input.clone(),
            sizes: vec![(0, input.size())],
            steps: Vec::new(),
            tally: Tally::default(),
            replayed: 0,
            is_searching: false,
            run_time: None,
            current_step: 0,
            steps_by_size: HashMap::new(),
        }
    }

    pub(crate) fn tested(&mut self, test: &Test<'_>) {
        self.tally = test.tally;
        self.current_step = self.steps.iter().position(|step| step.name == test.step).unwrap_or_else(|| {
            self.steps.push(StepCost { name: test.step, ..StepCost::default() });
            self.steps.len() - 1
        });
        if test.verdict.outcome == Outcome::Fails {
            self.steps_by_size.insert(test.case.size(), self.current_step);
        }
        let step = &mut self.steps[self.current_step];
        step.runs += 1;
        if test.verdict.cost.is_replayed {
            self.replayed += 1;
        } else {
            step.time += test.duration;
            let blend = |usual: Duration| usual.mul_f64(1.0 - RECENCY) + test.duration.mul_f64(RECENCY);
            self.run_time = Some(self.run_time.map_or(test.duration, blend));
        }
    }

    pub(crate) fn improved(&mut self, case: &Case) {
        let winner = self.steps_by_size.get(&case.size()).unwrap_or(&self.current_step);
        if let Some(step) = self.steps.get_mut(*winner) {
            step.bytes_removed += self.best.size().cast_signed() - case.size().cast_signed();
        }
        self.sizes.push((self.runs(), case.size()));
        self.best = case.clone();
    }

    /// Those of a resumed reduction included.
    pub(crate) fn runs(&self) -> usize {
        self.tally.total() + self.replayed
    }

    pub(crate) fn input_size(&self) -> usize {
        self.sizes[0].1
    }

    /// What the search is doing, such as "removing attributes".
    pub fn step(&self) -> &'static str {
        self.steps.get(self.current_step).map_or("checking the input", |step| step.name)
    }

    pub(crate) fn size_after(&self, runs: usize) -> usize {
        self.sizes[self.sizes.partition_point(|&(at, _)| at <= runs) - 1].1
    }

    /// The largest and the smallest size so far.
    pub(crate) fn extremes(&self) -> (usize, usize) {
        self.sizes.iter().fold((0, usize::MAX), |(most, least), &(_, size)| (most.max(size), least.min(size)))
    }

    /// Places sizes between 0 for the smallest and 1 for the largest. The scale is logarithmic,
    /// since the first few runs remove nearly everything.
    pub(crate) fn scale(&self) -> impl Fn(usize) -> f64 + use<> {
        let log = |size: usize| (size as f64).ln_1p();
        let (most, least) = self.extremes();
        move |size| if most == least { 1.0 } else { (log(size) - log(least)) / (log(most) - log(least)) }
    }
}
