//! What a reduction does, from the check of the input to the printed command. Each feature is one step.
//!
//! A step runs the test only through the [`Session`], so it keeps to every limit, and can be resumed.

mod anonymize;
mod cause;
mod check;

mod disagreement;
mod drift;
mod fold;
mod isolate;
mod libraries;
mod plain;
mod printed_command;
mod search;
mod snapshot;
mod snapshot_cause;
mod source_first;
#[cfg(test)]
mod tests;
mod trim;

pub(crate) use self::anonymize::Anonymous;
pub(crate) use self::search::warn_of_new_errors;
use crate::cause::{Cause, Sequel};
use crate::document::Document;
use crate::edit::Id;
use crate::session::{Halt, Place, Purpose, Question, Session, Variant, Verdict};
use crate::{Case, File, Outcome};

/// One part of a reduction.
pub(crate) trait Step {
    /// Does the step, if the session's settings ask for it.
    ///
    /// # Errors
    /// A halt ends the reduction, with the best case so far.
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt>;
}

/// The table of steps, in order.
pub(crate) const ALL: &[&dyn Step] = &[
    &check::Check,
    &isolate::Isolate,
    &fold::Fold,
    &source_first::ReduceSourceFirst,
    &disagreement::LiftDisagreement,
    &search::Search,
    &cause::FindCause,
    &plain::PlainForm,
    &anonymize::Anonymize,
    &printed_command::PrintedCommand,
    &trim::TrimSettings,
];

/// What the steps have found out, besides the best case.
pub(crate) struct Findings {
    /// The input is known to fail, so there is a result however the reduction ends.
    pub is_reproduced: bool,
    /// The search has started from another case than the input, in which one record stands for many.
    pub is_folded: bool,
    /// The best case before its links were changed. It still tells where its parts came from.
    pub before_plain_form: Option<Document>,
    /// The sources, as small as the unchanged stylesheet allows. It is empty unless they were reduced first.
    pub small_sources: Vec<File>,
    /// The expression of the input that the search went on from, alone.
    lifted: Option<Id>,
    /// The snapshot of the page that the search went on from.
    snapshot: Option<snapshot::Taken>,
    /// The parts of its result whose values are in no file of the input.
    pub written_by_scripts: Vec<String>,
    /// The edit after which the result passes.
    pub trigger: Option<Cause>,
    pub sequel: Option<Sequel>,
    /// The edit after which the original passes.
    pub cause: Option<Cause>,
    /// The original without its trigger, if that may fail in another way.
    pub next_input: Option<Case>,
    pub anonymous: Option<Anonymous>,
    /// How the printed command runs the result.
    pub printed: Variant,
    /// No form of the printed command showed the failure.
    pub is_line_in_doubt: bool,
    /// The result does not fail in the output folder.
    pub needs_neighbour: bool,
    good: Option<isolate::Good>,
}

impl Findings {
    pub fn new() -> Self {
        Self {
            is_reproduced: false,
            is_folded: false,
            before_plain_form: None,
            small_sources: Vec::new(),
            lifted: None,
            snapshot: None,
            written_by_scripts: Vec::new(),
            trigger: None,
            sequel: None,
            cause: None,
            next_input: None,
            anonymous: None,
            printed: Variant { left_out: Vec::new(), place: Place::Input },
            is_line_in_doubt: false,
            needs_neighbour: false,
            good: None,
        }
    }

    /// The case that the user gets.
    pub fn result(&self, session: &Session<'_>) -> Case {
        self.anonymous.as_ref().map_or_else(|| session.best().case(), |anonymous| anonymous.case.clone())
    }
}

/// The verdict on a document that is hoped to pass, and so does not become the best case.
fn verdict_on_twin(
    session: &mut Session<'_>,
    twin: &Document,
    step: &'static str,
    edit: &str,
) -> Result<Verdict, Halt> {
    session.ask(Question::new(&twin.case(), Purpose::Cure, step, edit))
}

/// Whether the result shows the failure in a variant of the test.
fn holds_in(
    session: &mut Session<'_>,
    result: &Case,
    variant: &Variant,
    step: &'static str,
    edit: &str,
) -> Result<bool, Halt> {
    let question = Question::new(result, Purpose::Confirm, step, edit).in_variant(variant);
    Ok(session.ask(question)?.outcome == Outcome::Fails)
}

/// For work that the result can do without: a limit ends that work, and the reduction still counts as finished.
fn unless_limited(ended: Result<(), Halt>) -> Result<(), Halt> {
    ended.or_else(|halt| if halt.is_limit() { Ok(()) } else { Err(halt) })
}
