//! Finds the trigger, the smallest edit after which the result passes. It is the cause if the original then passes too.

use super::snapshot::Taken;
use super::{Findings, Step, disagreement, drift, snapshot_cause, unless_limited};
use crate::cause::{self, Cause, Cure, Remedy, Sequel, Suspect, Testimony};
use crate::document::Document;
use crate::edit::Id;
use crate::session::{Halt, Purpose, Question, Session, Verdict, clue};
use crate::{Case, Outcome, Pass, messages};

pub(super) const STEP: &str = "looking for the cause";
/// The runs that may go on edits of the result, and those on the original. The search for drift has its own.
const MOST_RUNS_ON_THE_RESULT: usize = 6;
const MOST_RUNS_ON_THE_ORIGINAL: usize = 7;
const MOST_SUSPECTS: usize = 6;
/// Once there is a cause, so many other elements of the result are checked for drift.
const MOST_CHECKED: usize = 2;

/// Looks for the trigger of a finished result, and searches again if that has drifted.
pub(super) struct FindCause;

impl Step for FindCause {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let is_wanted = session.settings.finds_cause && session.settings.uses(Pass::Cause) && session.twins().is_none();
        // A flaky test would take many runs for each answer.
        if !is_wanted || session.failure_rate().is_some() {
            return Ok(());
        }
        match findings.snapshot {
            Some(Taken::Page) => return unless_limited(snapshot_cause::of_page(session, findings)),
            Some(Taken::Code { file, span }) => {
                let trigger = snapshot_cause::of_lifted_code(session, file, span);
                return unless_limited(trigger.map(|found| findings.trigger = found));
            }
            None => {}
        }
        let is_a_difference = session.input().run.shown.is_a_difference;
        let mut expression = findings.lifted;
        if is_a_difference && expression.is_none() {
            unless_limited(disagreement::first_in_result(session).map(|found| expression = found))?;
        }
        // An edit of the original would only keep the processor from meeting its bug, so no cause is named.
        if let Some(expression) = expression {
            unless_limited(disagreement::trigger(session, expression).map(|found| findings.trigger = found))?;
        }
        if findings.trigger.is_some() || findings.lifted.is_some() {
            return Ok(());
        }
        // The search knows the result as it was before it was laid out.
        let result = session.history().get(session.history().len() - 1);
        let original = session.history().get(0);
        let leads = leads(session, &original, &result);
        let mut inquiry = Inquiry::new(original.without_large_trees(), result);
        drop(original);
        // The result is whole, and a limit only leaves its cause unnamed.
        unless_limited(inquiry.follow(session, &leads).and_then(|()| inquiry.check_other_parts(session, &leads)))?;
        let Inquiry { trigger, sequel, cause, drift, next_input, .. } = inquiry;
        match drift {
            Some(proof) => {
                findings.cause = Some(proof.cause.clone());
                drift::undo(session, proof)
            }
            None => {
                (findings.trigger, findings.sequel, findings.cause) = (trigger, sequel, cause);
                findings.next_input = next_input;
                Ok(())
            }
        }
    }
}

/// What a run on an edited case has shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Cured,
    StillFails,
    /// The edit cannot be made, or the run went wrong in another way.
    Broken,
}

impl Effect {
    pub fn on_original(verdict: &Verdict) -> Self {
        Self::of(verdict, !verdict.shown.is_unhealthy)
    }

    /// A result does little, and may have errors of its own. So only the errors that it lacked count against an edit.
    fn on_result(verdict: &Verdict, session: &Session<'_>) -> Self {
        let has_more_errors = verdict.shown.new_errors.len() > session.new_errors().len();
        Self::of(verdict, !has_more_errors && !verdict.shown.is_unmended)
    }

    fn of(verdict: &Verdict, is_sound: bool) -> Self {
        match verdict.outcome {
            Outcome::Passes if is_sound => Self::Cured,
            Outcome::Fails => Self::StillFails,
            _ => Self::Broken,
        }
    }
}

/// Runs an edited case. `is_told` says that a cure would be told to the user, and not just guide the search.
pub(super) fn verdict_on(
    session: &mut Session<'_>,
    edited: Document,
    edit: &str,
    is_told: bool,
) -> Result<Verdict, Halt> {
    // The trees are dropped before the run, since they take many times the memory of the text.
    let case = edited.case();
    drop(edited);
    session.ask(Question::new(&case, Purpose::Cure, STEP, edit).cold_if(is_told))
}

/// A suspect, with one way to edit it.
struct Lead {
    suspect: Suspect,
    remedy: Remedy,
}

/// The likeliest come first. Removing the element around a suspect is the last resort.
fn leads(session: &Session<'_>, original: &Document, result: &Document) -> Vec<Lead> {
    let (messages, patterns) = (session.messages(), &session.settings.messages);
    let blamed = clue::find(session.best(), &messages, patterns);
    let testimony = Testimony {
        output: session.output(),
        is_a_difference: session.input().run.shown.is_a_difference,
        quoted: messages::main_one(&messages, patterns).map(|at| messages[at].quoted_values()).unwrap_or_default(),
        blamed: blamed.and_then(|id| result.ids().find(|&other| result.key(other) == session.best().key(id))),
    };
    let (mut leads, mut records) = (Vec::new(), Vec::new());
    for suspect in cause::suspects(original, result, session.needs(), &testimony).into_iter().take(MOST_SUSPECTS) {
        let groups = cause::like_places(original, result, suspect);
        leads.extend(
            cause::remedies(original, result, suspect, &groups).into_iter().map(|remedy| Lead { suspect, remedy }),
        );
        let remedy = cause::removal_of_record(original, result, suspect, &groups);
        records.push(Lead { suspect: Suspect { can_show_drift: false, ..suspect }, remedy });
    }
    leads.append(&mut records);
    leads.retain(|lead| !lead.remedy.cures.is_empty());
    leads.sort_by_key(|lead| (lead.suspect.only_switches_off, lead.remedy.result.is_none()));
    leads
}

/// The runs on the edited result and the edited original, and what they have shown.
struct Inquiry {
    /// It lacks its large trees.
    original: Document,
    result: Document,
    runs_on_result: usize,
    runs_on_original: usize,
    may_have_drifted: bool,
    /// The elements of the result whose edit has been tried on the original.
    tried_elements: Vec<Id>,
    trigger: Option<Cause>,
    sequel: Option<Sequel>,
    cause: Option<Cause>,
    drift: Option<drift::Proof>,
    next_input: Option<Case>,
}

impl Inquiry {
    fn new(original: Document, result: Document) -> Self {
        Self {
            original,
            result,
            runs_on_result: 0,
            runs_on_original: 0,
            may_have_drifted: true,
            tried_elements: Vec::new(),
            trigger: None,
            sequel: None,
            cause: None,
            drift: None,
            next_input: None,
        }
    }

    /// The first edit that cures the result is the trigger, unless a later one cures the original too.
    fn follow(&mut self, session: &mut Session<'_>, leads: &[Lead]) -> Result<(), Halt> {
        let mut settled_on = None;
        for Lead { suspect, remedy } in leads {
            if settled_on.is_some_and(|id| id != suspect.in_result) {
                continue;
            }
            let is_weaker = suspect.only_switches_off || self.runs_on_original == MOST_RUNS_ON_THE_ORIGINAL;
            if self.trigger.is_some() && is_weaker {
                break;
            }
            let on_result = self.try_on_result(session, remedy)?;
            let is_trigger = on_result == Effect::Cured;
            if on_result == Effect::StillFails || (!is_trigger && self.trigger.is_some()) {
                continue;
            }
            let is_first_trigger = is_trigger && self.trigger.is_none();
            if is_first_trigger {
                self.trigger = Some(remedy.cures[0].cause.clone());
            }
            let Some((verdict, cause, cure)) = self.try_on_original(session, suspect, remedy)? else { continue };
            // Two outputs that differ in another way count as passing.
            let may_fail = verdict.outcome == Outcome::FailsOtherwise || session.input().run.shown.is_a_difference;
            if is_first_trigger && may_fail && verdict.outcome != Outcome::Fails && session.settings.wants_next_input {
                self.next_input = cure.applied_to(&self.original).map(|(edited, _)| edited.case());
            }
            match Effect::on_original(&verdict) {
                Effect::Cured => {
                    self.trigger = is_trigger.then(|| remedy.cures[0].cause.clone());
                    (self.cause, self.sequel) = (Some(cause), None);
                    break;
                }
                // The edit is made at more places only if the original still fails after the first.
                _ if is_first_trigger && (verdict.outcome == Outcome::Fails || cause.places > 1) => {
                    self.sequel = Some(Sequel::SameFailure);
                    let has_met_another = verdict.outcome == Outcome::FailsOtherwise && suspect.is_named;
                    settled_on = has_met_another.then_some(suspect.in_result);
                }

                Effect::Broken
                    if is_first_trigger && verdict.outcome == Outcome::FailsOtherwise && !verdict.shown.is_vetoed =>
                {
                    self.sequel = Some(Sequel::OtherFailure(verdict.shown.new_errors.first().cloned()));
                    // The original may trip more than one bug, and an edit elsewhere would be about another.
                    settled_on = suspect.is_named.then_some(suspect.in_result);
                }
                _ => {}
            }
            if is_trigger && verdict.outcome == Outcome::Fails && self.proves_drift(session, suspect, cure)? {
                break;
            }
        }
        Ok(())
    }

    /// A cause may be only what two ways to fail have in common, so the original is tried without a few other parts too.
    fn check_other_parts(&mut self, session: &mut Session<'_>, leads: &[Lead]) -> Result<(), Halt> {
        let removes = |lead: &&Lead| lead.suspect.can_show_drift && lead.remedy.cures[0].cause.replacement.is_empty();
        let enough = self.tried_elements.len() + MOST_CHECKED;
        for Lead { suspect, remedy } in leads.iter().filter(removes) {
            let is_due = self.cause.is_some() && self.may_have_drifted && self.tried_elements.len() < enough;
            if is_due
                && !self.tried_elements.contains(&self.element_of(suspect))
                && let Some((verdict, _, cure)) = self.try_on_original(session, suspect, remedy)?
                && verdict.outcome == Outcome::Fails
            {
                self.proves_drift(session, suspect, cure)?;
            }
        }
        Ok(())
    }

    /// The original has failed after `cure`, though the result needs the suspect. One such lead is followed up.
    fn proves_drift(&mut self, session: &mut Session<'_>, suspect: &Suspect, cure: &Cure) -> Result<bool, Halt> {
        if suspect.can_show_drift && cure.cause.replacement.is_empty() && self.may_have_drifted {
            self.may_have_drifted = false;
            self.drift = drift::prove(session, &self.original, &self.result, &cure.places)?;
        }
        Ok(self.drift.is_some())
    }

    fn element_of(&self, suspect: &Suspect) -> Id {
        let id = suspect.in_result;
        if self.result[id].kind.is_attribute() { id.at(self.result[id].parent) } else { id }
    }

    fn try_on_result(&mut self, session: &mut Session<'_>, remedy: &Remedy) -> Result<Effect, Halt> {
        let Some(edited) = remedy.result.clone().filter(|_| self.runs_on_result < MOST_RUNS_ON_THE_RESULT) else {
            return Ok(Effect::Broken);
        };
        // A verdict from the cache counts too, so that the course is the same with any number of jobs.
        self.runs_on_result += 1;
        let verdict =
            verdict_on(session, edited, &format!("{} in the result", in_words(&remedy.cures[0].cause)), false)?;
        Ok(Effect::on_result(&verdict, session))
    }

    /// Makes the edit at more and more places for as long as the original still fails. Gives the last that was tried.
    fn try_on_original<'a>(
        &mut self,
        session: &mut Session<'_>,
        suspect: &Suspect,
        remedy: &'a Remedy,
    ) -> Result<Option<(Verdict, Cause, &'a Cure)>, Halt> {
        self.tried_elements.push(self.element_of(suspect));
        let mut last = None;
        for cure in remedy.cures.iter().take(MOST_RUNS_ON_THE_ORIGINAL - self.runs_on_original) {
            let Some((edited, cause)) = cure.applied_to(&self.original) else { break };
            self.runs_on_original += 1;
            let verdict =
                verdict_on(session, edited, &format!("{} in the original", in_words(&cause)), self.cause.is_none())?;
            let still_fails = verdict.outcome == Outcome::Fails;
            last = Some((verdict, cause, cure));
            if !still_fails {
                break;
            }
        }
        Ok(last)
    }
}

fn in_words(Cause { text, replacement, places, .. }: &Cause) -> String {
    let verb = if replacement.is_empty() { "remove" } else { "change" };
    format!("{verb} {text}{}", if *places > 1 { " and its like" } else { "" })
}
