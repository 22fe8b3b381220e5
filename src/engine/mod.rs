//! The default search. It sees only moves, and knows neither languages nor processes.
//!
//! Each [`Pass`] lists its moves, with the risk that the failure needs what each would take. A run
//! tries as many moves together as give it an even chance, since that run tells the most.

mod detour;
mod facts;
mod grouping;
mod knowledge;
mod lookahead;
mod moves;
mod options;
mod outline;
mod pass;
mod plan;
mod schedule;
mod search;
mod stage;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod tuning;
mod unverified;

pub(crate) use self::facts::{Fact, Facts, Traced, Values};
pub(crate) use self::knowledge::{Knowledge, Needs, Strictness};
pub(crate) use self::moves::{Action, Move};
pub use self::options::{Algorithm, Optimization, Skip};
pub(crate) use self::outline::{Layer, Mark, Outline};
pub(crate) use self::pass::{Context, Effect, Pass, Spec};
pub(crate) use self::plan::Plan;
pub(crate) use self::search::search;
pub(crate) use self::stage::{Phase, Price, Stage};
use crate::Outcome;
use crate::document::Document;
use crate::edit::Id;
use crate::messages::Message;

/// A document to test, and how it came about.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub document: Document,
    pub step: &'static str,
    pub edit: String,
    /// How likely the search thinks it is that the candidate reproduces the failure.
    pub chance: f32,
}

/// The search must end now. The tester knows why.
#[derive(Debug)]
pub(crate) struct Stop;

/// Tests candidates, and keeps the smallest one that reproduces the failure.
pub(crate) trait Tester {
    /// How many candidates are worth naming at once.
    fn jobs(&self) -> usize;

    /// The outcome, if it takes no run to know it.
    fn known(&self, document: &Document) -> Option<Outcome>;

    /// Tests `candidate`. Those `ahead` may be asked for next, so idle workers run them now.
    fn test(&mut self, candidate: &Candidate, ahead: &[Candidate]) -> Result<Outcome, Stop>;

    /// Tests a candidate that will be the result if it reproduces the failure.
    fn test_last(&mut self, candidate: &Candidate) -> Result<Outcome, Stop> {
        self.test(candidate, &[])
    }

    /// What the runs before the search have shown of how the program treats an invalid document.
    fn strictness(&self) -> Strictness {
        Strictness::Unknown
    }

    /// The messages that the input did not have, from the run on a document that has just failed otherwise.
    fn complaint(&self, _document: &Document) -> Vec<Message> {
        Vec::new()
    }

    /// Stops the search if the user has, or if its time is up.
    fn check_time(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Hears, when the search has finished, what came of removing each part that is left.
    fn note_needs(&mut self, _needs: Needs) {}

    /// Asks the program what ran, if the tester can and that is due. `is_early` says that the libraries still wait.
    fn trace(&mut self, _document: &Document, _is_early: bool) -> Result<Option<Traced>, Stop> {
        Ok(None)
    }
}

/// What the user has chosen about the search.
#[derive(Clone, Debug)]
pub(crate) struct Strategy {
    pub algorithm: Algorithm,
    pub without: Vec<Optimization>,
    pub skip: Vec<Skip>,
    /// Single passes that are left out, by their names, to measure what they are worth.
    pub left_out: Vec<String>,
    pub thorough: bool,
}

impl Strategy {
    pub fn uses(&self, optimization: Optimization) -> bool {
        !self.without.contains(&optimization)
    }
}

/// Words for a node, for people who watch the search.
pub(crate) fn describe(document: &Document, id: Id) -> String {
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
