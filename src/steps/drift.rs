//! Proves that a search has drifted, and undoes that.
//!
//! The search *drifts* when its cuts make a second way to meet the condition, and it then removes the first. The proof
//! has two halves. The original fails without a part that the result needs. And it passes without a few small parts of
//! which the result has nothing.

use super::cause::{Effect, STEP, verdict_on};
use super::verdict_on_twin;
use crate::Outcome;
use crate::cause::{self, Cause, Change, Twins};
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::session::{Halt, Purpose, Session, halving};

/// The search for a proof may make one run that does not cure for each so many runs of the search.
const RUNS_OF_THE_SEARCH_FOR_ONE: usize = 4;
/// After this many halves in a row that did not cure, a run checks that the other half does.
const MOST_UNCHECKED_HALVINGS: usize = 3;
/// In bytes. Larger parts may cure only by switching much of the document off.
const LARGEST_CURE: u32 = 1000;

pub(super) struct Proof {
    pub cause: Cause,
    /// The parts that the original's failure needs.
    first_way: Vec<Id>,
    /// The parts that only the result's failure needs.
    second_way: Vec<Id>,
}

/// Looks for the second half of the proof. The original fails without all of `needless`.
///
/// `bare` is the original without its large trees.
pub(super) fn prove(
    session: &mut Session<'_>,
    bare: &Document,
    result: &Document,
    needless: &[Id],
) -> Result<Option<Proof>, Halt> {
    let mut hunt = Hunt { bare, needless, misses_left: session.candidates_tried() / RUNS_OF_THE_SEARCH_FOR_ONE };
    let mut found = Vec::new();
    while let Some(inner) = hunt.parts_within(session, result, &found)? {
        found = inner;
    }
    let cure = (!found.is_empty()).then(|| session.history().get(0)).and_then(|original| {
        let bytes: u32 = found.iter().map(|&part| original[part].span.len()).sum();
        cause::removal(&original, &found).filter(|_| bytes <= LARGEST_CURE)
    });
    let Some((edited, cause)) = cure.and_then(|cure| cure.applied_to(bare)) else { return Ok(None) };
    let effect = Effect::on_original(&verdict_on(session, edited, "remove only what the search had removed", true)?);
    let proof = Proof { cause, first_way: found, second_way: needless.to_vec() };
    Ok((effect == Effect::Cured).then_some(proof))
}

/// The search by halving for parts that the result lacks, and without which the original passes.
struct Hunt<'a> {
    bare: &'a Document,
    /// These are left out of each run, so that its cuts do not open the second way again.
    needless: &'a [Id],
    misses_left: usize,
}

/// A part that the search has removed.
struct Removed {
    id: Id,
    oddity: f64,
    splices: Vec<Op>,
}

impl Hunt<'_> {
    /// Some of the outermost such parts within `outer`, or in the whole original if that is empty.
    fn parts_within(
        &mut self,
        session: &mut Session<'_>,
        result: &Document,
        outer: &[Id],
    ) -> Result<Option<Vec<Id>>, Halt> {
        if self.misses_left == 0 {
            return Ok(None);
        }
        let (mut parts, closing) = {
            let original = session.history().get(0);
            let holders: Vec<Option<Id>> =
                if outer.is_empty() { vec![None] } else { outer.iter().copied().map(Some).collect() };
            let mut ids: Vec<Id> =
                holders.into_iter().flat_map(|it| cause::removed_parts(&original, result, it)).collect();
            ids.retain(|id| !self.needless.contains(id));
            let removed = |(&id, oddity): (&Id, f64)| Removed { id, oddity, splices: original.splices_removing(&[id]) };
            let parts: Vec<_> = ids.iter().zip(cause::oddities(&original, &ids)).map(removed).collect();
            (parts, original.splices_removing(self.needless))
        };
        parts.sort_by(|one, other| other.oddity.total_cmp(&one.oddity));
        let mut cures = |parts: &[Removed]| {
            if self.misses_left == 0 {
                return Ok(false);
            }
            let splices: Vec<Op> = parts.iter().flat_map(|part| &part.splices).chain(&closing).cloned().collect();
            let edit = format!("remove {} more parts from the original", parts.len());
            let is_cured = match self.bare.edit(&splices, Care::Syntax) {
                Some(edited) => Effect::on_original(&verdict_on(session, edited, &edit, false)?) == Effect::Cured,
                None => false,
            };
            self.misses_left -= usize::from(!is_cured);
            Ok(is_cured)
        };
        let found = halving::short_sufficient(&parts, |part| part.oddity, MOST_UNCHECKED_HALVINGS, &mut cures)?;
        Ok(found.map(|parts| parts.iter().map(|part| part.id).collect()))
    }
}

/// Goes back to a case that fails for the original's reason, and searches again.
///
/// With the second way closed, the search seldom drifts again, so at first only its result's twin is run.
pub(super) fn undo(session: &mut Session<'_>, proof: Proof) -> Result<(), Halt> {
    session.notice("The search had found another way to fail than the original's. Going back to keep the original's.");
    let (original, changes) = (session.history().get(0), proof.first_way.into_iter().map(Change::removing).collect());
    let twins = Twins { original, changes, own_failure: None, is_trusted: false };
    let second_way: Vec<Change> = proof.second_way.into_iter().map(Change::removing).collect();
    go_back(session, &twins)?;
    if let Some(closed) = cause::twin_of(session.best(), &twins.original, &second_way)
        && session.offer(closed, Purpose::Cure, STEP, "remove the other way to fail")?
    {
        session.require_twins(Twins { is_trusted: true, ..twins.clone() });
        session.search()?;
        session.require_twins(twins.clone());
        if session.twin_passes_alone(&session.best().clone())? {
            return Ok(());
        }
        go_back(session, &twins)?;
    }
    session.require_twins(twins);
    session.search()
}

/// Makes the latest best case whose twin passes the best again. That of the original is known to pass.
fn go_back(session: &mut Session<'_>, twins: &Twins) -> Result<(), Halt> {
    let count = session.history().len();
    let (latest, ended) = halving::last_true(count, count / 2, |index| {
        let Some(twin) = twins.twin_of(&session.history().get(index)) else { return Ok(false) };
        Ok(verdict_on_twin(session, &twin, STEP, "cure an earlier case")?.outcome == Outcome::Passes)
    });
    session.go_back_to(latest, None);
    ended
}
