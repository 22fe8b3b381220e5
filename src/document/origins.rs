//! Where each byte of an edited text came from. That gives nodes a name that outlives edits.

use std::ops::Range;

use crate::syntax::Span;

/// An input file's number in the high half, and an offset in its text in the low half.
pub(crate) type Origin = u64;

/// Text that an edit wrote is numbered on from here.
pub(super) const WRITTEN: Origin = 1 << 63;

/// The input file that a byte came from. For text that an edit wrote, a number above that of any file.
pub(super) fn file_of(origin: Origin) -> u32 {
    (origin >> 32) as u32
}

pub(super) fn offset_in_file(origin: Origin) -> usize {
    origin as u32 as usize
}

#[derive(Clone, Debug, Default)]
pub(super) struct Origins {
    /// Where each run starts in the text, and the origin of its first byte.
    runs: Vec<(u32, Origin)>,
    length: u32,
}

impl Origins {
    pub fn of_input(file: u32, length: u32) -> Self {
        Self { runs: vec![(0, u64::from(file) << 32)], length }
    }

    pub fn at(&self, offset: u32) -> Origin {
        let run = self.runs.partition_point(|&(start, _)| start <= offset).checked_sub(1);
        run.map_or(0, |run| self.runs[run].1 + u64::from(offset - self.runs[run].0))
    }

    /// Where the byte of this origin stands now.
    pub fn offset_of(&self, origin: Origin) -> Option<u32> {
        let mut runs = self.runs.iter().zip(self.within(Span::new(0, self.length)));
        runs.find(|(_, run)| run.contains(&origin)).map(|(&(start, first), _)| start + (origin - first) as u32)
    }

    pub fn push(&mut self, origin: Origin, length: u32) {
        let continues =
            self.runs.last().is_some_and(|&(start, first)| first + u64::from(self.length - start) == origin);
        if length > 0 && !continues {
            self.runs.push((self.length, origin));
        }
        self.length += length;
    }

    pub fn copy(&mut self, from: &Self, span: Span) {
        from.within(span).for_each(|run| self.push(run.start, (run.end - run.start) as u32));
    }

    pub fn within(&self, span: Span) -> impl Iterator<Item = Range<Origin>> + '_ {
        let first = self.runs.partition_point(|&(start, _)| start <= span.start).saturating_sub(1);
        (first..self.runs.len()).take_while(move |&run| self.runs[run].0 < span.end).map(move |run| {
            let (start, origin) = self.runs[run];
            let end = self.runs.get(run + 1).map_or(self.length, |next| next.0).min(span.end);
            origin + u64::from(span.start.max(start) - start)..origin + u64::from(end - start)
        })
    }
}
