//! Earlier best cases, to go back to if the latest stops failing.

use crate::document::{Document, Snapshot};

/// From the input, which always stays, to the best case.
pub(super) struct History(Vec<Snapshot>);

impl History {
    pub fn new(input: &Document) -> Self {
        Self(vec![Snapshot::of(input)])
    }

    /// Keeps the sizes a good step apart, so that together they are a small multiple of the input.
    pub fn push(&mut self, best: &Document) {
        if let [.., before, last] = &self.0[..] {
            let step = if last.size.bytes > 1 << 20 { 2.0 } else { 1.2 };
            if last.size.bytes as f64 * step > before.size.bytes as f64 {
                self.0.pop();
            }
        }
        self.0.push(Snapshot::of(best));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, index: usize) -> Document {
        self.0[index].restore()
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }
}
