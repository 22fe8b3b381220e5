//! Names the cause: the smallest edit of the original after which it runs soundly and passes.

use super::{Findings, Step, drift, unless_limited};
use crate::cause::{self, Cause, Cure, Remedy, Suspect};
use crate::document::Document;
use crate::session::{Halt, Purpose, Question, Session, clue};
use crate::{Outcome, Pass};

pub(super) const STEP: &str = "looking for the cause";
/// The runs that may go on cures. The search for drift has its own.
const MOST_RUNS: usize = 7;
const MOST_SUSPECTS: usize = 6;
/// Once there is a cause, suspects are checked for drift until this many have been tried.
const MOST_CHECKED: usize = 3;

/// Looks for the cause of a finished result, and searches again if that has drifted.
pub(super) struct FindCause;

impl Step for FindCause {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let is_wanted = session.settings.finds_cause && session.settings.uses(Pass::Cause) && session.twins().is_none();
        // A flaky test would take many runs for each answer.
        if !is_wanted || session.failure_rate().is_some() {
            return Ok(());
        }
        let mut proof = None;
        // The result is whole, and a limit only leaves its cause unnamed.
        unless_limited(find_cause(session, &mut findings.cause, &mut proof))?;
        proof.map_or(Ok(()), |proof| drift::undo(session, proof))
    }
}

/// What a run on an edited original has shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Cured,
    StillFails,
    /// The edit cannot be made, or the run went wrong in another way.
    Broken,
}

/// Runs an edited original. `names_cause` says that a cure would be told to the user, and not just guide the search.
pub(super) fn effect_of(
    session: &mut Session<'_>,
    edited: Option<Document>,
    edit: &str,
    names_cause: bool,
) -> Result<Effect, Halt> {
    // The trees are dropped before the run, since they take many times the memory of the text.
    let Some(case) = edited.map(|document| document.case()) else { return Ok(Effect::Broken) };
    let verdict = session.ask(Question::new(&case, Purpose::Cure, STEP, edit).cold_if(names_cause))?;
    Ok(match verdict.outcome {
        Outcome::Passes if !verdict.shown.is_unhealthy => Effect::Cured,
        Outcome::Fails => Effect::StillFails,
        _ => Effect::Broken,
    })
}

/// A suspect, with the edits of the original that are to be tried for it.
struct Lead {
    suspect: Suspect,
    remedies: Vec<Remedy>,
    /// Removes the element around it, which is the last resort.
    record: Remedy,
}

fn find_cause(
    session: &mut Session<'_>,
    cause: &mut Option<Cause>,
    proof: &mut Option<drift::Proof>,
) -> Result<(), Halt> {
    // The search knows the result as it was before it was laid out.
    let result = &session.history().get(session.history().len() - 1);
    let (leads, original) = {
        let original = session.history().get(0);
        (leads(session, &original, result), original.without_large_trees())
    };
    let mut tries = Tries { original, runs: 0, has_cured: false };
    let (mut may_have_drifted, mut records, mut checked) = (true, Vec::new(), Vec::new());
    for Lead { suspect, remedies, record } in &leads {
        // A cause may be only what two ways to fail have in common, so a few other elements are checked for drift too.
        let id = suspect.in_result;
        let element = if result[id].kind.is_attribute() { id.at(result[id].parent) } else { id };
        let is_to_be_checked =
            may_have_drifted && suspect.can_show_drift && !checked.contains(&element) && checked.len() < MOST_CHECKED;
        if cause.is_some() && !is_to_be_checked {
            continue;
        }
        checked.push(element);
        match tries.in_turn(session, remedies)? {
            Some((Effect::Cured, cure)) => _ = cause.get_or_insert_with(|| cure.cause.clone()),
            Some((Effect::StillFails, cure)) if suspect.can_show_drift && std::mem::take(&mut may_have_drifted) => {
                *proof = drift::prove(session, &tries.original, result, &cure.places)?;
                if let Some(proof) = proof {
                    *cause = Some(proof.cause.clone());
                    return Ok(());
                }
            }
            Some((Effect::StillFails, _)) => {}
            _ => records.push(record),
        }
    }
    for record in records {
        if cause.is_none()
            && let Some((Effect::Cured, cure)) = tries.widening(session, record)?
        {
            *cause = Some(cure.cause.clone());
        }
    }
    Ok(())
}

fn leads(session: &Session<'_>, original: &Document, result: &Document) -> Vec<Lead> {
    let blamed = clue::find(session.best(), &session.messages(), &session.settings.messages);
    let blamed = blamed.and_then(|id| result.ids().find(|&other| result.key(other) == session.best().key(id)));
    let suspects = cause::suspects(original, result, session.needs(), session.output(), blamed);
    let lead = |suspect| {
        let groups = cause::like_places(original, result, suspect);
        let remedies = cause::remedies(original, suspect, &groups);
        Lead { suspect, remedies, record: cause::removal_of_record(original, result, suspect, &groups) }
    };
    suspects.into_iter().take(MOST_SUSPECTS).map(lead).collect()
}

/// The runs on edited versions of the original.
struct Tries {
    original: Document,
    runs: usize,
    /// The first cure is the cause. Later ones only rule out drift.
    has_cured: bool,
}

impl Tries {
    /// Tries the remedies until one cures, or shows that the original fails without the suspect. Gives the most telling.
    fn in_turn<'a>(
        &mut self,
        session: &mut Session<'_>,
        remedies: &'a [Remedy],
    ) -> Result<Option<(Effect, &'a Cure)>, Halt> {
        let mut telling = None;
        for remedy in remedies {
            match self.widening(session, remedy)? {
                Some((Effect::StillFails, cure)) if !cure.cause.replacement.is_empty() => {
                    telling = Some((Effect::StillFails, cure));
                }
                Some((Effect::Broken, _)) | None => {}
                decisive => return Ok(decisive),
            }
        }
        Ok(telling)
    }

    /// Tries a remedy at more and more places for as long as the original still fails. Gives the last that was tried.
    fn widening<'a>(
        &mut self,
        session: &mut Session<'_>,
        remedy: &'a Remedy,
    ) -> Result<Option<(Effect, &'a Cure)>, Halt> {
        let mut last = None;
        for cure in remedy.iter().take(MOST_RUNS.saturating_sub(self.runs)) {
            let edited = cure.applied_to(&self.original);
            // A verdict from the cache counts too, so that the course is the same with any number of jobs.
            self.runs += usize::from(edited.is_some());
            let Cause { text, replacement, places, .. } = &cure.cause;
            let verb = if replacement.is_empty() { "remove" } else { "change" };
            let more = if *places > 1 { " and its like" } else { "" };
            let effect = effect_of(session, edited, &format!("{verb} {text}{more} in the original"), !self.has_cured)?;
            self.has_cured |= effect == Effect::Cured;
            last = Some((effect, cure));
            if effect != Effect::StillFails {
                break;
            }
        }
        Ok(last)
    }
}
