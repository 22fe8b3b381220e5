//! Holds the program under test against a reference, which must go on accepting the case.

use std::io;

use super::comparing::FAILURE;
use super::conditions::is_in_output;
use super::signature::{Evidence, Signature};
use super::{Exit, Judge, Observation, Program, Request};
use crate::languages::values;
use crate::messages::Message;
use crate::session::{Inspection, Place, Undecided, Variant};
use crate::{Case, Purpose};

/// The reference may be the slower of the two, so it may take this many times as long as it last did.
const SLOWDOWN: u32 = 5;

/// The program that is trusted.
pub(crate) struct Reference {
    pub program: Box<dyn Program>,
    /// What to call it in messages.
    pub name: String,
}

impl Reference {
    /// The variant of its runs and of its printed line. Only the line of the program under test is tried in several forms.
    pub(super) fn variant(of_subject: &Variant) -> Variant {
        let place = if matches!(of_subject.place, Place::Line(_)) { Place::Input } else { of_subject.place };
        Variant { place, ..of_subject.clone() }
    }

    pub(super) fn run(&self, case: &Case, request: Request<'_>) -> io::Result<Observation> {
        self.program.run(case, &request.in_variant(&Self::variant(request.demand.variant)))
    }

    /// The words that keep a run from counting, since the reference gave `objection`.
    ///
    /// # Errors
    /// If the run was on the input.
    pub(super) fn veto(&self, objection: &str, purpose: Purpose) -> io::Result<String> {
        let name = &self.name;
        if purpose == Purpose::Input {
            return Err(Undecided(format!("the reference must accept the input, but {name} gives {objection}")).into());
        }
        Ok(format!("the reference, {name}, gives {objection}"))
    }
}

fn is_difference(shown: &Signature) -> bool {
    shown.to_string().contains(FAILURE)
}

impl Judge {
    /// Runs the program under test, and the reference too if the verdict may depend on it.
    pub(super) fn run_against(
        &self,
        reference: &Reference,
        case: &Case,
        request: Request<'_>,
        purpose: Purpose,
    ) -> io::Result<Observation> {
        let mut seen = self.subject.run(case, &request)?;
        let profile = reference.program.profile();
        if request.demand.inspection == Some(Inspection::Snapshot) && profile.takes_snapshots {
            // The scripts may have built another page there.
            let theirs = reference.run(case, Request { limit: request.limit.max(profile.first_limit), ..request })?;
            let other = theirs.snapshots.into_iter().next().filter(|page| !seen.snapshots.contains(page));
            let second = seen.snapshots.len().min(1);
            seen.snapshots.splice(second..second, other);
        }
        let shown = self.state().memory.shown.clone();
        let wants_values = request.demand.inspection == Some(Inspection::Values);
        // A difference needs what ran on either side.
        let wants_marks = request.demand.inspection == Some(Inspection::Trace) && self.compares(&seen, shown.as_ref());
        if (wants_values || wants_marks) && self.profile.browser_name.is_none() && seen.exit != Exit::Cancelled {
            let theirs = reference.run(case, Request { limit: request.limit.max(profile.first_limit), ..request })?;
            if wants_values {
                let [our_values, their_values] = [&seen, &theirs].map(|it| String::from_utf8_lossy(&it.stderr));
                seen.disagreements = match shown.as_ref().is_some_and(is_difference) {
                    true => values::disagreements(&our_values, &their_values),
                    false => Vec::from_iter(values::first_unprinted(&our_values, &their_values)),
                };
            }
            seen.stderr.extend(theirs.stderr.into_iter().filter(|_| wants_marks));
        }
        // A snapshot or a trace is only read. What it suggests will be held against the reference.
        let is_reading = request.demand.inspection.is_some();
        if is_reading || !self.may_show_failure(&Evidence::new(&seen, case), shown.as_ref(), purpose) {
            return Ok(seen);
        }
        let usual_limit = self.state().memory.reference_time.map_or(profile.first_limit, |time| time * SLOWDOWN);
        let theirs = reference.run(case, Request { limit: request.limit.max(usual_limit), ..request })?;
        seen.is_warm |= theirs.is_warm;
        if theirs.exit == Exit::Cancelled {
            return Ok(Observation { exit: Exit::Cancelled, ..seen });
        } else if let Some(objection) = self.objection(&Evidence::new(&theirs, case), profile.may_be_script) {
            return Ok(Observation { veto: Some(reference.veto(&objection, purpose)?), ..seen });
        }
        if let Some(pattern) = self.lacked_by_reference(&theirs, purpose) {
            let objection = format!("no output that matches /{pattern}/ either");
            return Ok(Observation { veto: Some(reference.veto(&objection, purpose)?), ..seen });
        }
        self.state().memory.reference_time = Some(theirs.duration);
        if self.compares(&seen, shown.as_ref()) {
            self.compare(&mut seen, &theirs, case, purpose, request.demand.takes_any_difference)?;
        }
        Ok(seen)
    }

    /// A pattern of `--no-match` that the reference should have printed. Any text is missing from an empty output.
    fn lacked_by_reference(&self, theirs: &Observation, purpose: Purpose) -> Option<String> {
        let (conditions, state) = (self.conditions()?, &mut *self.state());
        let (printed, lacked): (Vec<_>, Vec<_>) = conditions.no_matches.iter().partition(|it| is_in_output(it, theirs));
        let mut lacked = lacked.into_iter().map(ToString::to_string);
        if purpose != Purpose::Input {
            return lacked.find(|pattern| state.memory.printed_by_reference.contains(pattern));
        }
        state.memory.printed_by_reference = printed.iter().map(ToString::to_string).collect();
        // Beside another condition, a pattern may only rule out some unwanted message.
        lacked.next().filter(|_| printed.is_empty() && conditions.names_only_a_lack())
    }

    /// Whether the verdict on this run hangs on a comparison of the two results.
    fn compares(&self, seen: &Observation, shown: Option<&Signature>) -> bool {
        self.comparing().is_some() && seen.is_clean() && shown.is_none_or(is_difference)
    }

    /// Most candidates lose the failure, and then the reference need not run.
    fn may_show_failure(&self, evidence: &Evidence<'_>, shown: Option<&Signature>, purpose: Purpose) -> bool {
        let seen = evidence.seen;
        match self.conditions() {
            _ if seen.exit == Exit::Cancelled || seen.veto.is_some() => false,
            Some(conditions) => conditions.hold_for(evidence),
            None if seen.is_clean() => self.compares(seen, shown),
            None => purpose == Purpose::Input || shown.is_some_and(|shown| shown.covers(evidence)),
        }
    }

    /// Why the reference's run is no acceptance.
    pub(super) fn objection(&self, evidence: &Evidence<'_>, is_command: bool) -> Option<String> {
        let theirs = evidence.seen;
        if !theirs.is_clean() {
            return Some(theirs.veto.clone().unwrap_or_else(|| Signature::of(evidence).to_string()));
        }
        // A built-in reference has told its errors from other messages already.
        if is_command && let Some(error) = evidence.first_error().map(Message::text) {
            return Some(format!("\"{error}\""));
        }
        self.conditions().filter(|it| !it.matches.is_empty() && it.hold_for(evidence)).map(ToString::to_string)
    }
}
