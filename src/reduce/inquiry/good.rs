//! Narrows the difference between the input and a version of it that does not fail.

use super::isolate::isolate;
use super::{CachingTester, Halt, outcome_of};
use crate::cause::{self, Change, Layout};
use crate::document::{Document, ParseOptions};
use crate::{Case, Error, Outcome};

const STEP: &str = "comparing with the good version";

/// How to make the good twin of any case. A candidate counts only if its twin passes.
#[derive(Clone)]
pub(in crate::reduce) struct Twins {
    pub original: Document,
    /// They are known to cure the original.
    pub changes: Vec<Change>,
    /// How the good version ends. It may have a failure of its own, which the user does not mind.
    pub good_outcome: Outcome,
    /// A candidate need only have a twin, which is taken to pass without a run.
    pub is_trusted: bool,
}

impl Twins {
    pub fn twin_of(&self, document: &Document) -> Option<Document> {
        cause::twin_of(document, &self.original, &self.changes)
    }

    pub fn is_good(&self, outcome: Outcome) -> bool {
        outcome == Outcome::Passes || outcome == self.good_outcome
    }
}

/// A version of the input that the user says does not fail.
pub(in crate::reduce) struct Good {
    document: Document,
    outcome: Outcome,
}

impl Good {
    /// Refuses a version that cannot be compared with `input`.
    pub fn parse(case: &Case, input: &Document, flatten: bool) -> Result<Self, Error> {
        let document = Document::parse(case, &ParseOptions { keep: &[], markers: false, flatten })?;
        if !cause::has_something_in_common(input, &document) {
            return Err(Error::Invalid("the good version has nothing in common with the input".to_owned()));
        }
        Ok(Self { document, outcome: Outcome::Passes })
    }

    /// Refuses a version that shows the failure.
    pub fn check(&mut self, tester: &mut CachingTester<'_>) -> Result<(), Halt> {
        tester.runner.settle()?;
        self.outcome = outcome_of(tester, &self.document, STEP, "run the good version")?;
        match self.outcome {
            Outcome::Fails => Err(refusal("the good version shows the failure too")),
            Outcome::TimedOut => Err(refusal("the run on the good version did not end in time")),
            Outcome::Passes | Outcome::FailsOtherwise => Ok(()),
        }
    }

    /// Finds the fewest differences that must be undone for the input, which is still the best case, to pass.
    pub fn isolate(&self, tester: &mut CachingTester<'_>) -> Result<Twins, Halt> {
        let original = tester.best.clone();
        let mut cures = |changes: &[Change]| {
            let Some(twin) = cause::twin_of(&original, &original, changes) else { return Ok(false) };
            let outcome = outcome_of(tester, &twin, STEP, &format!("undo {} of the differences", changes.len()))?;
            Ok(outcome == Outcome::Passes || outcome == self.outcome)
        };
        for layout in [Layout::Ignored, Layout::Counts] {
            let all = cause::changes_towards(&original, &self.document, layout);
            if cures(&all)? {
                let changes = isolate(&all, &mut cures)?;
                return Ok(Twins { original, changes, good_outcome: self.outcome, is_trusted: false });
            }
        }
        Err(refusal(
            "the input does not pass with the good version's content. What matters may be its encoding, its quotes, \
             the order of its attributes, or a part that is protected",
        ))
    }
}

fn refusal(text: &str) -> Halt {
    Halt::Error(Error::Invalid(text.to_owned()))
}
