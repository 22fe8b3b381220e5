//! How runs end.

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The wanted failure shows.
    Fails,
    /// Nothing went wrong.
    Passes,
    /// Something else went wrong, so the run may not have reached the point of failure.
    FailsOtherwise,
    /// Time ran out.
    TimedOut,
}

/// Runs, counted by outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Runs that showed the wanted failure.
    pub fails: usize,
    /// Runs in which nothing went wrong.
    pub passes: usize,
    /// Runs in which something else went wrong.
    pub fails_otherwise: usize,
    /// Runs that took too long.
    pub timed_out: usize,
    /// Runs that were cancelled before they had an outcome.
    pub cancelled: usize,
}

impl Tally {
    /// How often the oracle ran.
    pub fn total(&self) -> usize {
        self.fails + self.passes + self.fails_otherwise + self.timed_out + self.cancelled
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.fails += other.fails;
        self.passes += other.passes;
        self.fails_otherwise += other.fails_otherwise;
        self.timed_out += other.timed_out;
        self.cancelled += other.cancelled;
    }

    pub(crate) fn count(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Fails => &mut self.fails,
            Outcome::Passes => &mut self.passes,
            Outcome::FailsOtherwise => &mut self.fails_otherwise,
            Outcome::TimedOut => &mut self.timed_out,
        } += 1;
    }
}
