//! Narrows the difference between the input and a version of it that does not fail.

use super::{Findings, Step, verdict_on_twin};
use crate::cause::{self, Cause, Change, Layout, Twins};
use crate::document::{Document, ParseOptions};
use crate::messages::Message;
use crate::session::{Halt, Session, halving};
use crate::{Optimization, Outcome};

const STEP: &str = "comparing with the good version";

/// Finds the fewest differences that must be undone for the input to pass. From then on each case has a good twin.
pub(super) struct Isolate;

impl Step for Isolate {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let Some(good) = findings.good.take() else { return Ok(()) };
        let original = session.best().clone();
        let mut cures = |changes: &[Change]| {
            let Some(twin) = cause::twin_of(&original, &original, changes) else { return Ok(false) };
            let verdict = verdict_on_twin(session, &twin, STEP, &format!("undo {} of the differences", changes.len()))?;
            Ok(cause::is_good_twin(verdict.outcome, &verdict.output, good.own_failure.as_deref()))
        };
        for layout in [Layout::Ignored, Layout::Counts] {
            let all = cause::changes_towards(&original, &good.document, layout);
            if cures(&all)? {
                let changes = halving::smallest_sufficient(&all, &mut cures)?;
                let cause = Cause::of(&original, &changes);
                let twins = Twins { original, changes, own_failure: good.own_failure, is_trusted: false };
                findings.cause = cause.filter(|_| twins.are_sure_to_pass());
                session.require_twins(twins);
                return Ok(());
            }
        }
        Err(Halt::invalid(
            "the input does not pass with the good version's content. What matters may be its encoding, its quotes, \
             the order of its attributes, or a part that is protected",
        ))
    }
}

/// A version of the input that the user says does not fail.
pub(super) struct Good {
    document: Document,
    own_failure: Option<Vec<Message>>,
}

impl Good {
    /// The version that the settings have, if any. Refuses one that cannot be compared with the input.
    pub fn parse(session: &Session<'_>) -> Result<Option<Self>, Halt> {
        let Some(case) = &session.settings.good else { return Ok(None) };
        let flatten = session.settings.strategy.uses(Optimization::Flatten);
        let document =
            Document::parse(case, &ParseOptions { keep: &[], markers: false, flatten }).map_err(Halt::Error)?;
        if !cause::has_something_in_common(session.best(), &document) {
            return Err(Halt::invalid("the good version has nothing in common with the input"));
        }
        Ok(Some(Self { document, own_failure: None }))
    }

    /// Refuses a version that shows the failure.
    pub fn check(&mut self, session: &mut Session<'_>) -> Result<(), Halt> {
        let verdict = verdict_on_twin(session, &self.document, STEP, "run the good version")?;
        self.own_failure = (verdict.outcome == Outcome::FailsOtherwise).then(|| verdict.messages());
        match verdict.outcome {
            Outcome::Fails => Err(Halt::invalid("the good version shows the failure too")),
            Outcome::TimedOut => Err(Halt::invalid("the run on the good version did not end in time")),
            Outcome::Passes | Outcome::FailsOtherwise => Ok(()),
        }
    }
}
