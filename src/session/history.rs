//! Earlier best cases, to go back to if the latest stops failing.

use super::Verdict;
use crate::Outcome;
use crate::document::{Document, Stored};

/// In bytes.
const LARGE_CASE: usize = 1 << 20;
/// The least ratio of the sizes of two neighbours, for large cases and for others.
const LARGE_STEP: f64 = 2.0;
const SMALL_STEP: f64 = 1.2;

/// From the input, which always stays, to the best case. Each has the run in which it showed the failure.
pub(crate) struct History(Vec<(Stored, Verdict)>);

impl History {
    pub fn new(input: &Document) -> Self {
        Self(vec![(Stored::of(input), Verdict::new(Outcome::Fails))])
    }

    /// Keeps the sizes a good step apart, so that together they are a small multiple of the input.
    pub fn push(&mut self, best: &Document, run: &Verdict) {
        if let [.., (before, _), (last, _)] = &self.0[..] {
            let step = if last.size.bytes > LARGE_CASE { LARGE_STEP } else { SMALL_STEP };
            if last.size.bytes as f64 * step > before.size.bytes as f64 {
                self.0.pop();
            }
        }
        self.0.push((Stored::of(best), run.clone()));
    }

    pub fn input(&self) -> &Stored {
        &self.0[0].0
    }

    pub fn last_run(&self) -> &Verdict {
        &self.0[self.0.len() - 1].1
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Document {
        self.0[index].0.restore()
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }
}
