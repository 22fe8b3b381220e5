//! Tries on the original the edit that most likely cures the result.

use super::{Findings, Step, drift, outcome_of};
use crate::cause::{self, Cause, Change, Suspect, Twins};
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::engine::describe;
use crate::session::{Halt, Session, clue};
use crate::syntax::Spaces;
use crate::{Outcome, Pass};

pub(super) const STEP: &str = "looking for the cause";
/// The runs that a reduction may spend here, unless they show that its result may have drifted.
const MOST_RUNS: usize = 3;
/// Each suspect costs a few parses of the original, even one that is never run.
const MOST_SUSPECTS: usize = 8;

/// What is wrong with a result that may have drifted.
pub(super) enum Drift {
    /// It fails for another reason than the original, which the twins differ in. The other changes remove its own reason.
    Shown(Twins, Vec<Change>),
    /// That could be neither shown nor ruled out, and this sentence says so.
    Suspected(String),
}

/// Looks for the cause of a finished result, and searches again if that has drifted.
pub(super) struct FindCause;

impl Step for FindCause {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let is_wanted = session.settings.finds_cause && session.settings.uses(Pass::Cause) && session.twins().is_none();
        // A flaky test would take many runs for each answer.
        if !is_wanted || session.failure_rate().is_some() {
            return Ok(());
        }
        match find_cause(session, &mut findings.cause) {
            Ok(Some(Drift::Shown(twins, second_way))) => {
                findings.cause = Cause::of(&twins.original, &twins.changes);
                return drift::undo(session, twins, &second_way);
            }
            Ok(Some(Drift::Suspected(warning))) => session.notice(&warning),
            Ok(None) => {}
            // The result is whole, and a limit only leaves its cause unnamed.
            Err(halt) if halt.is_limit() => {}
            Err(halt) => return Err(halt),
        }
        Ok(())
    }
}

/// Puts in `cause` the first edit that cures the original. If runs are left, they check that the original
/// needs the result's other parts too, since the first may be only what both ways to fail have in common.
fn find_cause(session: &mut Session<'_>, cause: &mut Option<Cause>) -> Result<Option<Drift>, Halt> {
    let original = &session.history().get(0);
    // The cache knows the result as it was before it was laid out.
    let result = &session.history().get(session.history().len() - 1);
    let mut cures = Cures { original, runs: 0 };
    let mut needed: Vec<Id> = Vec::new();
    for suspect in likely_suspects(session, original, result) {
        let is_checked = needed.iter().any(|&other| are_one_thing(result, other, suspect.in_result));
        if cures.runs >= MOST_RUNS || (cause.is_some() && (is_checked || !suspect.can_show_drift)) {
            continue;
        }
        let runs_before = cures.runs;
        let places = cause::like_places(original, result, suspect);
        let mut tried = if cause.is_some() { &places[..] } else { &places[..1] };
        let mut answer = cures.without(session, tried)?;
        if matches!(answer, Some((Outcome::Fails, _))) && tried.len() < places.len() {
            // The original may hold the bug several times.
            tried = &places;
            answer = cures.without(session, tried)?;
        }
        match answer {
            Some((Outcome::Passes, takes_uses)) => {
                needed.push(suspect.in_result);
                *cause =
                    cause.take().or(Cause::of_removing(original, tried).map(|found| Cause { takes_uses, ..found }));
            }
            Some((Outcome::Fails, false)) if suspect.can_show_drift => {
                let suspicion = drift::Suspicion { original, result, suspect, needless: &places };
                if suspicion.is_needed_by_result(session)? {
                    return suspicion.investigate(session, cause);
                }
                // The search left a part that it could have cut, which must not cost a real suspect its turn.
                cures.runs = runs_before;
            }
            _ => {}
        }
    }
    Ok(None)
}

fn likely_suspects(session: &Session<'_>, original: &Document, result: &Document) -> Vec<Suspect> {
    let blamed = clue::find(session.best(), session.output(), &session.settings.messages);
    let blamed = blamed.and_then(|id| result.ids().find(|&other| result.key(other) == session.best().key(id)));
    let mut suspects = cause::suspects(original, result, session.output(), blamed);
    suspects.truncate(MOST_SUSPECTS);
    // If the result has another error without a node, the original would have it too.
    suspects.retain(|suspect| {
        let cured = result.edit(&[Op::Remove(suspect.in_result)], Care::Syntax);
        cured.and_then(|cured| session.cached(&cured)) != Some(Outcome::FailsOtherwise)
    });
    suspects
}

/// Whether the two are an element and its attribute, or attributes of one element.
fn are_one_thing(document: &Document, one: Id, other: Id) -> bool {
    let element = |id: Id| if document[id].kind.is_attribute() { id.at(document[id].parent) } else { id };
    element(one) == element(other)
}

/// The runs on edited versions of the original.
struct Cures<'a> {
    original: &'a Document,
    runs: usize,
}

impl Cures<'_> {
    /// The outcome of the original without these nodes, and whether uses of them had to go too.
    /// `None` if the edit cannot be made, or no run is left for it.
    fn without(&mut self, session: &mut Session<'_>, nodes: &[Id]) -> Result<Option<(Outcome, bool)>, Halt> {
        let ops: Vec<Op> = nodes.iter().copied().map(Op::Remove).collect();
        // An edit that left a use without its definition would seem to cure by breaking the document.
        let cured = (self.runs < MOST_RUNS).then(|| self.original.edit(&ops, Care::References(Spaces::default())));
        let Some(cured) = cured.flatten() else { return Ok(None) };
        let size = |document: &Document| document.size().non_whitespace_bytes;
        let takes_uses = self.original.edit(&ops, Care::Syntax).is_none_or(|plain| size(&plain) != size(&cured));
        // A verdict from the cache counts too, so that the course is the same with any number of jobs.
        self.runs += 1;
        let more = if nodes.len() > 1 { " and its like" } else { "" };
        let edit = format!("remove {}{more} from the original", describe(self.original, nodes[0]));
        Ok(Some((outcome_of(session, &cured, STEP, &edit)?, takes_uses)))
    }
}
