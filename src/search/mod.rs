//! Search strategies. Nothing here knows about languages or processes.

mod auto;
mod options;

pub use options::{Algorithm, Optimization, Pass};

use crate::Outcome;
use crate::document::Document;

/// A document to test, and how it came about.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub document: Document,
    pub step: &'static str,
    pub edit: String,
    /// How likely the search thinks it is that the failure stays.
    pub chance: f32,
}

/// The search must end now. The lab knows why.
#[derive(Debug)]
pub(crate) struct Stop;

/// Where candidates are tested. It keeps the smallest one that fails.
pub(crate) trait Lab {
    /// How many candidates are worth naming at once.
    fn jobs(&self) -> usize;

    /// The outcome, if it takes no run to know it.
    fn known(&self, document: &Document) -> Option<Outcome>;

    /// Tests `candidate`. Those `ahead` may be asked for next, so idle workers run them now.
    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop>;
}

#[derive(Clone, Debug)]
pub(crate) struct Strategy {
    pub algorithm: Algorithm,
    pub without: Vec<Optimization>,
    pub skip: Vec<Pass>,
    pub thorough: bool,
}

impl Strategy {
    pub fn uses(&self, optimization: Optimization) -> bool {
        !self.without.contains(&optimization)
    }

    /// Searches from `document`, which is known to fail.
    pub fn search(&self, document: Document, lab: &mut dyn Lab) -> Result<(), Stop> {
        match self.algorithm {
            Algorithm::Auto => auto::search(document, self, lab),
            _ => crate::baselines::search(document, self, lab),
        }
    }
}

/// Words for a node, for people who watch the search.
pub(crate) fn describe(document: &Document, id: crate::edit::Id) -> String {
    const LONGEST: usize = 48;
    let source = document.source(id.file);
    if id.node == 0 {
        return source.file.path().display().to_string();
    }
    let text = document.text(id).trim_ascii_start();
    let end = text.char_indices().nth(LONGEST).map_or(text.len(), |(at, _)| at);
    let words: Vec<&str> = text[..end].split_ascii_whitespace().collect();
    let more = if end < text.len() { "..." } else { "" };
    format!("{} {}{more}", document[id].kind.noun(), source.codec().readable(&words.join(" ")))
}
