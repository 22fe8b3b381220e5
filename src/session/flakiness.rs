//! How many runs a failure that comes and goes calls for. No I/O here.

use crate::Outcome;

/// A case that shows the failure this many times more rarely than the input is not worth having.
const RARER: f64 = 5.0;

/// A rate is known well enough after this many hits, or this many runs, or half as many runs with no hit.
const ENOUGH_HITS: usize = 6;
const ENOUGH_RUNS: usize = 40;
/// The input's rate is taken to be this many hits lower, since too high a rate would turn good candidates down.
const HITS_DISCOUNTED: f64 = 0.5;
const LEAST_RATE: f64 = 0.02;
const MOST_RATE: f64 = 0.9;
/// The log of the odds at which a verdict is given. Either mistake then happens about one time in twenty.
const DECISIVE_EVIDENCE: f64 = 2.8;
/// A case is given up on after as many runs as would give the input this many hits.
const MOST_EXPECTED_HITS: f64 = 20.0;
/// The watch asks whether the test shows the failure only one time in this many.
const SUSPECTED_RARITY: f64 = 3.0;
/// No candidate is taken to be surer to fail than this.
const MOST_CHANCE: f64 = 0.6;
/// The log of the odds at which the watch first has the best case run again.
const ALARMING_EVIDENCE: f64 = 3.0;

/// Runs on one case.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub runs: usize,
    pub hits: usize,
}

impl Sample {
    pub fn add(&mut self, is_hit: bool) {
        self.runs += 1;
        self.hits += usize::from(is_hit);
    }

    pub fn is_steady(self) -> bool {
        self.hits == self.runs
    }

    /// Whether the rate is known to within about a factor of two.
    pub fn is_enough(self) -> bool {
        self.hits >= ENOUGH_HITS || self.runs >= ENOUGH_RUNS || (self.hits == 0 && self.runs >= ENOUGH_RUNS / 2)
    }

    pub fn rate(self) -> f64 {
        self.hits as f64 / self.runs.max(1) as f64
    }
}

/// When the runs on a candidate are enough.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// One hit within this many runs.
    AnyOf(usize),
    /// Wald's sequential test of this rate against a much rarer one.
    Rate(f64),
}

impl Rule {
    pub fn for_input(input: Sample) -> Self {
        Self::Rate(((input.hits as f64 - HITS_DISCOUNTED) / input.runs.max(1) as f64).clamp(LEAST_RATE, MOST_RATE))
    }

    /// `None` while more runs are called for.
    pub fn decide(self, sample: Sample) -> Option<bool> {
        match self {
            Self::AnyOf(most) => (sample.hits > 0 || sample.runs >= most).then_some(sample.hits > 0),
            Self::Rate(rate) => {
                let per_miss = ((1.0 - rate) / (1.0 - rate / RARER)).ln();
                let evidence = sample.hits as f64 * RARER.ln() + (sample.runs - sample.hits) as f64 * per_miss;
                // A second search makes up for a wrong no.
                (evidence.abs() >= DECISIVE_EVIDENCE || sample.runs as f64 > MOST_EXPECTED_HITS / rate)
                    .then_some(evidence > 0.0)
            }
        }
    }
}

/// Notices when far fewer candidates fail than the search expects, as happens with a flaky test.
#[derive(Default)]
pub(super) struct Watch {
    /// The log of how much better a test that misses two times in three explains the latest runs.
    evidence: f64,
    checks: usize,
}

impl Watch {
    /// With the second run on the input and the last on the result, a steady test pays five.
    const MOST_CHECKS: usize = 3;

    pub fn observe(&mut self, chance: f32, outcome: Outcome) {
        let chance = f64::from(chance).min(MOST_CHANCE);
        let ratio = match outcome {
            Outcome::Fails => 1.0 / SUSPECTED_RARITY,
            // Another failure is mostly the candidate's own doing, so it says little of the test.
            Outcome::FailsOtherwise => ((1.0 - chance / SUSPECTED_RARITY) / (1.0 - chance)).sqrt(),
            Outcome::Passes | Outcome::TimedOut => (1.0 - chance / SUSPECTED_RARITY) / (1.0 - chance),
        };
        self.evidence = (self.evidence + ratio.ln()).max(0.0);
    }

    /// Whether the best case should be run again now. Each check that it has passed calls for more evidence.
    pub fn is_alarmed(&self) -> bool {
        self.evidence > ALARMING_EVIDENCE + self.checks as f64 && self.checks < Self::MOST_CHECKS
    }

    pub fn is_unchecked(&self) -> bool {
        self.checks == 0
    }

    pub fn checked(&mut self) {
        (self.evidence, self.checks) = (0.0, self.checks + 1);
    }
}
