//! Tries on the original the edit that most likely cures the result.

use super::{CachingTester, Halt, Twins, drift, outcome_of};
use crate::Outcome;
use crate::cause::{self, Cause, Change, Suspect};
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::engine::describe;
use crate::reduce::clue;
use crate::syntax::Spaces;

pub(super) const STEP: &str = "looking for the cause";
/// The runs that a reduction may spend here, unless they show that its result may have drifted.
const MOST_RUNS: usize = 3;
/// Each suspect costs a few parses of the original, even one that is never run.
const MOST_SUSPECTS: usize = 8;

/// What is wrong with a result that may have drifted.
pub(in crate::reduce) enum Drift {
    /// It fails for another reason than the original, which the twins differ in. The other changes remove its own reason.
    Shown(Twins, Vec<Change>),
    /// That could be neither shown nor ruled out, and this sentence says so.
    Suspected(String),
}

/// Puts in `cause` the first edit that cures the original. If runs are left, they check that the original
/// needs the result's other parts too, since the first may be only what both ways to fail have in common.
pub(in crate::reduce) fn find_cause(
    tester: &mut CachingTester<'_>,
    cause: &mut Option<Cause>,
) -> Result<Option<Drift>, Halt> {
    let original = &tester.history.get(0);
    // The cache knows the result as it was before it was laid out.
    let result = &tester.history.get(tester.history.len() - 1);
    let mut probe = Probe { original, runs: 0 };
    let mut needed: Vec<Id> = Vec::new();
    for suspect in likely_suspects(tester, original, result) {
        let is_checked = needed.iter().any(|&other| are_one_thing(result, other, suspect.in_result));
        if probe.runs >= MOST_RUNS || (cause.is_some() && (is_checked || !suspect.can_show_drift)) {
            continue;
        }
        let runs_before = probe.runs;
        let places = cause::like_places(original, result, suspect);
        let mut tried = if cause.is_some() { &places[..] } else { &places[..1] };
        let mut answer = probe.without(tester, tried)?;
        if matches!(answer, Some((Outcome::Fails, _))) && tried.len() < places.len() {
            // The original may hold the bug several times.
            tried = &places;
            answer = probe.without(tester, tried)?;
        }
        match answer {
            Some((Outcome::Passes, takes_uses)) => {
                needed.push(suspect.in_result);
                *cause =
                    cause.take().or(Cause::of_removing(original, tried).map(|found| Cause { takes_uses, ..found }));
            }
            Some((Outcome::Fails, false)) if suspect.can_show_drift => {
                let suspicion = drift::Suspicion { original, result, suspect, needless: &places };
                if suspicion.is_needed_by_result(tester)? {
                    return suspicion.investigate(tester, cause);
                }
                // The search left a part that it could have cut, which must not cost a real suspect its turn.
                probe.runs = runs_before;
            }
            _ => {}
        }
    }
    Ok(None)
}

fn likely_suspects(tester: &CachingTester<'_>, original: &Document, result: &Document) -> Vec<Suspect> {
    let blamed = clue::find(&tester.best, &tester.output, &tester.runner.settings.messages);
    let blamed = blamed.and_then(|id| result.ids().find(|&other| result.key(other) == tester.best.key(id)));
    let mut suspects = cause::suspects(original, result, &tester.output, blamed);
    suspects.truncate(MOST_SUSPECTS);
    // If the result has another error without a node, the original would have it too.
    suspects.retain(|suspect| {
        let cured = result.edit(&[Op::Remove(suspect.in_result)], Care::Syntax);
        let known = cured.and_then(|cured| tester.verdicts.get(&cured.case().digest()));
        known.is_none_or(|verdict| verdict.outcome != Outcome::FailsOtherwise)
    });
    suspects
}

/// Whether the two are an element and its attribute, or attributes of one element.
fn are_one_thing(document: &Document, one: Id, other: Id) -> bool {
    let element = |id: Id| if document[id].kind.is_attribute() { id.at(document[id].parent) } else { id };
    element(one) == element(other)
}

struct Probe<'a> {
    original: &'a Document,
    runs: usize,
}

impl Probe<'_> {
    /// The outcome of the original without these nodes, and whether uses of them had to go too.
    /// `None` if the edit cannot be made, or no run is left for it.
    fn without(&mut self, tester: &mut CachingTester<'_>, nodes: &[Id]) -> Result<Option<(Outcome, bool)>, Halt> {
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
        Ok(Some((outcome_of(tester, &cured, STEP, &edit)?, takes_uses)))
    }
}
