//! Finds out why the original fails without a part that the result needs.
//!
//! The search *drifts* when its cuts make a second way to meet the condition, and it then removes the first.

use super::cause::{Drift, STEP};
use super::outcome_of;
use crate::Outcome;
use crate::cause::{self, Cause, Change, Suspect, Twins};
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::session::{Halt, Purpose, Session, halving};

pub(super) struct Suspicion<'a> {
    pub original: &'a Document,
    pub result: &'a Document,
    pub suspect: Suspect,
    /// The suspect and its like, all of which the original fails without.
    pub needless: &'a [Id],
}

/// What cures the original, once the needless nodes are gone.
enum Cure {
    Parts(Vec<Id>),
    /// Parts of several kinds must all go, which leaves open whether the suspect is one more way to fail or a new one.
    Scattered,
    NotFound,
}

impl Suspicion<'_> {
    /// May put a cure that it comes across in `cause`.
    pub fn investigate(&self, session: &mut Session<'_>, cause: &mut Option<Cause>) -> Result<Option<Drift>, Halt> {
        let parts = match self.other_cure(session)? {
            Cure::Parts(parts) => parts,
            Cure::Scattered | Cure::NotFound => return Ok(self.doubt()),
        };
        match outcome_without(session, self.original, &parts, "remove only what the search had removed")? {
            Some(Outcome::Passes) => {
                let removals = |nodes: &[Id]| nodes.iter().copied().map(Change::removing).collect();
                let (original, changes) = (self.original.clone(), removals(&parts));
                let twins = Twins { original, changes, good_outcome: Outcome::Passes, is_trusted: false };
                Ok(Some(Drift::Shown(twins, removals(self.needless))))
            }
            // Either is enough for the original to fail, so the result has one of its real causes.
            Some(Outcome::Fails) => {
                *cause = cause.take().or(Cause::of_removing(self.original, &[self.needless, &parts].concat()));
                Ok(None)
            }
            _ => Ok(self.doubt()),
        }
    }

    /// The smallest part that the search removed and without which the original passes, found by halving.
    /// The needless nodes are left out of each run, so that these cuts do not open the second way again.
    fn other_cure(&self, session: &mut Session<'_>) -> Result<Cure, Halt> {
        let mut cures = |parts: &[Id]| {
            let edit = format!("remove {} more parts from the original", parts.len());
            Ok(outcome_without(session, self.original, &[self.needless, parts].concat(), &edit)?
                == Some(Outcome::Passes))
        };
        // What else must go for the part that is found to make a difference.
        let (mut context, mut found) = (Vec::new(), None);
        loop {
            let mut parts = cause::removed_parts(self.original, self.result, found);
            parts.retain(|part| !self.needless.contains(part));
            if parts.is_empty() || !cures(&[&context[..], &parts].concat())? {
                break;
            }
            found = Some(halving::one_needed(&mut context, &parts, &mut cures)?);
        }
        let Some(found) = found else { return Ok(Cure::NotFound) };
        if cures(&[found])? {
            return Ok(Cure::Parts(vec![found]));
        }
        let places = cause::namesakes(self.original, found);
        Ok(if cures(&places)? { Cure::Parts(places) } else { Cure::Scattered })
    }

    pub fn is_needed_by_result(&self, session: &mut Session<'_>) -> Result<bool, Halt> {
        // The root cannot be removed, and an empty document is known to pass.
        let node = self.suspect.in_result;
        Ok(!self.result.can_remove(node)
            || outcome_without(session, self.result, &[node], "cure the result")? != Some(Outcome::Fails))
    }

    fn doubt(&self) -> Option<Drift> {
        Cause::of_removing(self.original, self.needless).map(|Cause { file, line, text, .. }| {
            Drift::Suspected(format!(
                "The result may fail for another reason than the original: it needs `{text}` ({}, line {line}), and \
                 the original fails without that. If you have a version that passes, name it with --good.",
                file.display()
            ))
        })
    }
}

/// `None` if the nodes cannot be removed.
fn outcome_without(
    session: &mut Session<'_>,
    document: &Document,
    nodes: &[Id],
    edit: &str,
) -> Result<Option<Outcome>, Halt> {
    let ops: Vec<Op> = nodes.iter().copied().map(Op::Remove).collect();
    document.edit(&ops, Care::Syntax).map(|edited| outcome_of(session, &edited, STEP, edit)).transpose()
}

/// Goes back to a case that fails for the original's reason, and searches again.
///
/// With the second way closed, the search seldom drifts again, so at first only its result's twin is run.
pub(super) fn undo(session: &mut Session<'_>, twins: Twins, second_way: &[Change]) -> Result<(), Halt> {
    session.notice("The search had found another way to fail than the original's. Going back to keep the original's.");
    go_back(session, &twins)?;
    if let Some(closed) = cause::twin_of(session.best(), &twins.original, second_way)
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
        Ok(outcome_of(session, &twin, STEP, "cure an earlier case")? == Outcome::Passes)
    });
    session.go_back_to(latest, None);
    ended
}
