//! Runs a search with chosen passes, for the unit tests of a pass.

use super::{Algorithm, Candidate, Pass, Plan, Stop, Strategy, Tester, search};
use crate::document::{Document, ParseOptions};
use crate::{Case, File, Outcome};

struct InProcess {
    fails: fn(&str) -> bool,
    best: Document,
    runs: usize,
}

impl Tester for InProcess {
    fn jobs(&self) -> usize {
        1
    }

    fn known(&self, _: &Document) -> Option<Outcome> {
        None
    }

    fn test(&mut self, candidate: &Candidate, _: &[Candidate]) -> Result<Outcome, Stop> {
        self.runs += 1;
        if !(self.fails)(&candidate.document.source(0).text) {
            return Ok(Outcome::Passes);
        } else if candidate.document.is_simpler_than(&self.best) {
            self.best = candidate.document.clone();
        }
        Ok(Outcome::Fails)
    }
}

/// The result and the number of runs, where `passes` alone reduce an XML document.
pub(crate) fn reduce_with(passes: &[&'static dyn Pass], xml: &str, fails: fn(&str) -> bool) -> (String, usize) {
    let strategy =
        Strategy { algorithm: Algorithm::Auto, without: vec![], skip: vec![], left_out: vec![], thorough: false };
    let options = ParseOptions { keep: &[], markers: true, flatten: true };
    let document = Document::parse(&Case::new(File::new("input.xml", xml)), &options).unwrap();
    let mut tester = InProcess { fails, best: document.clone(), runs: 0 };
    search(document, &Plan::new(passes.iter().copied(), &strategy), &mut tester).unwrap();
    (tester.best.source(0).text.to_string(), tester.runs)
}
