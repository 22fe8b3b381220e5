//! Finding out what ran. A copy of the case gets *probes*, each of which prints a *mark* when it
//! is reached. From the marks in that run's output, each language suggests what can go.

use std::fmt;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::{js, xslt};
use crate::document::Document;
use crate::edit::{Id, Op, Splice};
use crate::engine::{Fact, Facts, Values};
use crate::syntax::Span;

/// A mark is this, its probe's name, perhaps `=` and a value, and [`MARK_END`].
pub(super) const MARK_START: &str = "xmlmin~";
pub(super) const MARK_END: &str = "~";

/// How one language is traced.
pub(super) struct Tracer {
    /// None, if there is so little code that it is searched as quickly as it is traced.
    pub probes: fn(&Document) -> Vec<Op>,
    /// This and the next two take the document as it was without the probes.
    pub facts: fn(&Document, &Trace) -> Vec<(Id, Fact)>,
    pub values: fn(&Document, &Trace) -> Vec<(Id, String)>,
    pub cuts: fn(&Document, &Trace) -> Vec<Cut>,
    /// What may go from a document that has lost those cuts and its unused definitions.
    pub leftovers: fn(&Document) -> Vec<Cut>,
}

const TRACERS: &[Tracer] = &[xslt::trace::TRACER, js::trace::TRACER];

/// The edits that add the probes.
pub(crate) fn probes(document: &Document) -> Vec<Op> {
    TRACERS.iter().flat_map(|tracer| (tracer.probes)(document)).collect()
}

/// What a trace tells the passes about single nodes.
pub(crate) fn facts(document: &Document, trace: &Trace) -> Facts {
    let all = TRACERS.iter().flat_map(|tracer| (tracer.facts)(document, trace));
    all.map(|(id, fact)| (document.key(id), fact)).collect()
}

/// The values that a trace has seen.
pub(crate) fn values(document: &Document, trace: &Trace) -> Values {
    let all = TRACERS.iter().flat_map(|tracer| (tracer.values)(document, trace));
    all.map(|(id, value)| (document.key(id), value)).collect()
}

/// What a trace suggests, the surest first.
pub(crate) fn cuts(document: &Document, trace: &Trace) -> Vec<Cut> {
    TRACERS.iter().flat_map(|tracer| (tracer.cuts)(document, trace)).collect()
}

/// What only the code that a trace has removed was likely to need.
pub(crate) fn leftovers(document: &Document) -> Vec<Cut> {
    TRACERS.iter().flat_map(|tracer| (tracer.leftovers)(document)).collect()
}

/// Edits of one kind, which are tried in one run.
pub(crate) struct Cut {
    /// For people who watch the search. They also tell the kinds apart.
    pub words: &'static str,
    pub chance: Chance,
    pub edits: Vec<Edit>,
}

/// How likely a cut is to be accepted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Chance {
    /// It changes nothing that ran. If it is rejected, the trace does not tell what the failure needs.
    Sure,
    Likely,
}

impl Cut {
    pub(super) fn new(words: &'static str, chance: Chance, edits: Vec<Edit>) -> Self {
        Self { words, chance, edits }
    }
}

/// What is done to one part of the code.
pub(crate) type Edit = Vec<Op>;

pub(super) fn mark(name: &str) -> String {
    [MARK_START, name, MARK_END].concat()
}

pub(super) fn insertion(file: u32, offset: u32, text: &str) -> Op {
    Op::splice(file, Splice::replace(Span::at(offset), vec![text.into()]))
}

/// The marks that a run printed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// By a probe's name: each value that it printed, and how often. A plain mark has the empty value.
    marks: FxHashMap<String, Vec<(String, usize)>>,
}

impl Trace {
    /// Reads what a run printed, or what [`Display`](fmt::Display) has made of that.
    pub fn read<'a>(streams: impl IntoIterator<Item = &'a [u8]>) -> Self {
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = format!(r"(?-u){MARK_START}([0-9a-z.]+)(?:=([\w%@*+./-]*))?{MARK_END}(?:\*([0-9]+))?");
            Regex::new(&pattern).expect("the pattern is fixed")
        });
        let mut trace = Self::default();
        for stream in streams.into_iter().filter(|it| memchr::memmem::find(it, MARK_START.as_bytes()).is_some()) {
            // A loop prints the same few marks very often, and counting is far quicker than taking them apart.
            let mut counts: FxHashMap<&[u8], usize> = FxHashMap::default();
            MARK.find_iter(stream).for_each(|found| *counts.entry(found.as_bytes()).or_default() += 1);
            for (found, count) in counts.into_iter().filter_map(|(text, count)| Some((MARK.captures(text)?, count))) {
                let part = |group| found.get(group).map_or("".into(), |it| String::from_utf8_lossy(it.as_bytes()));
                let times = part(3).parse().unwrap_or(1_usize).saturating_mul(count);
                trace.add(&part(1), &part(2), times);
            }
        }
        trace
    }

    fn add(&mut self, name: &str, value: &str, times: usize) {
        let values = self.marks.entry(name.to_owned()).or_default();
        match values.iter_mut().find(|(known, _)| known == value) {
            Some((_, count)) => *count = count.saturating_add(times),
            None => values.push((value.to_owned(), times)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// The different values that a probe printed.
    pub(super) fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.marks.get(name).into_iter().flatten().map(|(value, _)| value.as_str())
    }

    /// How often a probe printed its mark.
    pub(super) fn count(&self, name: &str) -> usize {
        self.marks.get(name).into_iter().flatten().fold(0, |sum, (_, count)| sum.saturating_add(*count))
    }
}

/// Each mark once, with its count.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut marks: Vec<_> =
            self.marks.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value))).collect();
        marks.sort_unstable();
        for (name, (value, count)) in marks {
            let sign = if value.is_empty() { "" } else { "=" };
            writeln!(f, "{MARK_START}{name}{sign}{value}{MARK_END}*{count}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_counted_among_other_output_and_survive_being_written_out() {
        let streams = [&b"XSLT message: xmlmin~0.1e~ (line 1)\nxmlmin~0.1e~xmlmin~0.2"[..], b"\xff xmlmin~1.5v=a%20b~"];
        let trace = Trace::read(streams);
        assert_eq!(trace.to_string(), "xmlmin~0.1e~*2\nxmlmin~1.5v=a%20b~*1\n");
        let again = Trace::read([trace.to_string().as_bytes()]);
        assert_eq!([again.count("0.1e"), again.count("1.5v"), again.count("0.2")], [2, 1, 0]);
    }
}
