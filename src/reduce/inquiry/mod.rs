//! The runs that answer questions about a failure: what changed, which part is at fault, and which words may go.

mod anonymize;
mod cause;
mod drift;
mod good;
mod isolate;
#[cfg(test)]
mod tests;

pub(super) use self::anonymize::{Anonymous, anonymize};
pub(super) use self::cause::{Drift, find_cause};
pub(super) use self::drift::{close_second_way, go_back};
pub(super) use self::good::{Good, Twins};
use super::flakiness::Sample;
use super::runner::Halt;
use super::tester::CachingTester;
use super::workers::Job;
use crate::anonymize::Word;
use crate::cause::Cause;
use crate::document::Document;
use crate::{Case, Outcome, Purpose, Verdict};

/// What a reduction has found out besides its result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answers {
    pub cause: Option<Cause>,
    /// The twin of the result that does not fail.
    pub good: Option<Case>,
    /// The input's words that the test needs. `None` unless the result was made anonymous.
    pub stayed: Option<Vec<Word>>,
}

/// The outcome of a document that is no candidate, and so never becomes the best case.
fn outcome_of(
    tester: &mut CachingTester<'_>,
    document: &Document,
    step: &'static str,
    edit: &str,
) -> Result<Outcome, Halt> {
    let case = document.case();
    if let Some(known) = tester.verdicts.get(&case.digest()) {
        return Ok(known.outcome);
    }
    let verdict = tester.judge(Job { case: &case, purpose: Purpose::Cure, step, edit }, &mut Sample::default())?;
    let outcome = verdict.outcome;
    // The search may come to this case too, and then needs the output of one that fails.
    tester.verdicts.insert(case.digest(), if outcome == Outcome::Fails { verdict } else { Verdict::new(outcome) });
    Ok(outcome)
}
