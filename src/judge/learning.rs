//! Learns from the runs which failure is to be kept, and says how sure that is.

use regex::bytes::Regex;

use super::{Baseline, Conditions, Debugging, Judge, Memory, State, is_yes_of_a_script};
use crate::judge::signature::{Evidence, Signature};
use crate::judge::{Exit, Note, Observation, Refusal};
use crate::messages::Message;
use crate::session::Undecided;
use crate::{Case, Purpose};

impl Judge {
    /// Takes in a run, and says whether it overturns earlier verdicts.
    pub(super) fn learn(
        &self,
        state: &mut State,
        case: &Case,
        evidence: &Evidence<'_>,
        purpose: Purpose,
    ) -> Result<bool, Undecided> {
        let seen = evidence.seen;
        if purpose == Purpose::Input {
            state.input = Some(case.clone());
            return self.learn_from_input(&mut state.memory, case, evidence);
        }
        let lacks_failure = purpose == Purpose::Empty || (purpose == Purpose::Candidate && seen.is_clean());
        let Some(shown) = state.memory.shown.as_mut().filter(|_| lacks_failure && self.conditions().is_none()) else {
            return Ok(false);
        };
        let before = shown.to_string();
        let is_looser = shown.discount(evidence);
        if shown.to_string() != before {
            self.note(Note::Keeping(format!("{shown}, since a run without the failure prints the other message too")));
        }
        Ok(is_looser)
    }

    fn learn_from_input(&self, memory: &mut Memory, case: &Case, evidence: &Evidence<'_>) -> Result<bool, Undecided> {
        let seen = evidence.seen;
        memory.has_lost_output = seen.has_lost_output();
        let is_guessing = self.conditions().is_none();
        if memory.last_exit.is_none() {
            self.check_first_run(memory, evidence)?;
        }
        let is_failure = match self.conditions() {
            Some(conditions) => conditions.hold_for(evidence),
            None => self.profile.may_be_script || !seen.is_clean(),
        };
        if !is_failure || seen.veto.is_some() {
            return Ok(false);
        }
        if !self.new_errors(memory, evidence).is_empty()
            && let Some(baseline) = &mut memory.baseline
        {
            baseline.has_unsteady_errors = true;
        }
        let mut supersedes = false;
        if let Some(shown) = &mut memory.shown {
            let other = Signature::of(evidence);

            // A crash or an error that alternates with a silent exit 0 is a failure that comes and goes.
            let is_miss = shown.is_signal() || (shown.is_error() && is_yes_of_a_script(&other));
            if !is_guessing || shown.compare(evidence) || is_miss {
                return Ok(false);
            } else if !(other.is_signal() || (other.is_error() && is_yes_of_a_script(shown))) {
                return Err(Undecided(format!(
                    "runs on the input disagree: first {shown}, then {other}. Say which to keep with \
                     --exit-code, --signal or --match; for an interestingness script that is --exit-code 0"
                )));
            }
            supersedes = true;
        }
        let signature = Signature::of(evidence);
        match (self.conditions(), &seen.met) {
            (Some(conditions), _) => self.announce_conditions(conditions, seen, case),
            // The differences are listed once the noise among them is known.
            (None, Some(_)) if memory.choice.kept.is_some() => {}
            (None, Some(met)) => self.note(Note::Keeping(format!("{}, as in \"{}\"", met.condition, met.message))),
            (None, None) => self.announce_guess(memory, evidence, &signature),
        }
        memory.condition = seen.met.as_ref().map(|met| met.condition.clone());
        memory.baseline = Some(Baseline::of(evidence, &self.profile));
        memory.shown = Some(signature);
        Ok(supersedes)
    }

    /// What xmlmin itself did to a run is not the user's failure, and more tries would only waste their time.
    fn check_first_run(&self, memory: &mut Memory, evidence: &Evidence<'_>) -> Result<(), Undecided> {
        let seen = evidence.seen;
        let keeps_hang = self.states_hang() || (self.conditions().is_none() && !self.profile.may_be_script);
        if let Some(Refusal { what, advice, is_the_failure }) = &seen.refusal {
            // A pattern tells the user's failure from ours, and an exit code does not.
            let could_be_kept = self.conditions().is_none_or(|it| it.matches.is_empty() && it.hold_for(evidence));
            if *is_the_failure && could_be_kept {
                return Err(Undecided(format!("the input fails only because xmlmin refused {what}. {advice}")));
            }
            self.warn(memory, format!("xmlmin refused {what}. If the failure needs it: {advice}."));
        }
        match seen.exit {
            Exit::TimedOut if !keeps_hang => Err(Undecided(format!(
                "the run on the input did not end within {:.1} s. If that is the failure, add --hang; \
                 if it needs longer, raise --timeout{}",
                seen.duration.as_secs_f64(),
                seen.printed()
                    .lines()
                    .last()
                    .map(|line| format!(". Its last words were \"{line}\""))
                    .unwrap_or_default()
            ))),
            Exit::OutOfMemory if self.conditions().is_some() || !self.may_keep_memory_use => Err(Undecided(
                "xmlmin ended the run on the input for passing the memory limit. Raise --memory-limit; or, if that \
                 is the failure, set --memory-limit to what must be passed, and give no other condition"
                    .to_string(),
            )),
            _ => Ok(()),
        }
    }

    fn announce_conditions(&self, conditions: &Conditions, seen: &Observation, case: &Case) {
        self.note(Note::Keeping(conditions.to_string()));
        let is_in_input = |pattern: &Regex| case.files().iter().any(|file| pattern.is_match(file.bytes()));
        let is_copied = |pattern: &Regex| pattern.is_match(&seen.stdout) && is_in_input(pattern);
        let needs_only_words = !conditions.matches.is_empty() && conditions.matches.iter().all(is_copied);
        if seen.is_clean() && needs_only_words && self.reference.is_none() && self.profile.browser_name.is_none() {
            self.note(Note::Remark(
                "The input itself has the words of --match, so the result may be only those words. If another program \
                 or version gets it right, name that with --against."
                    .to_owned(),
            ));
        }
    }

    fn announce_guess(&self, memory: &mut Memory, evidence: &Evidence<'_>, signature: &Signature) {
        let is_script = evidence.seen.is_clean() && !signature.has_message();
        let reading = if is_script { ", as from an interestingness script" } else { "" };
        self.note(Note::Keeping(format!("{signature}{reading}")));
        let needs_debugger = signature.is_signal() && signature.lacks_place();
        let weakness = match (signature.exit(), self.profile.debugging) {
            _ if is_script => evidence.first_error().map(Message::text).map(|error| {
                format!(
                    "The command printed an error but exited 0. If \"{error}\" is the failure, name it with --match."
                )
            }),
            (Exit::OutOfMemory, _) => {
                Some("If the command simply needs more memory, raise --memory-limit.".to_string())
            }
            (Exit::TimedOut, _) => None,
            // The debugger will tell whether the result has the same crash.
            (_, Debugging::With(_)) if needs_debugger => None,
            (_, Debugging::NotInstalled) if needs_debugger => {
                Some(format!("{} Install gdb to have the backtraces compared.", unplaced_warning(signature)))
            }
            _ if signature.is_vague() => Some(
                "The message says so little that any other error may pass for this one. --match or --against can narrow it down."
                    .to_owned(),
            ),
            _ if !signature.has_message() || signature.lacks_place() => Some(unplaced_warning(signature)),
            _ => None,
        };
        if let Some(weakness) = weakness {
            self.warn(memory, weakness);
        }
    }
}

/// Says that a signature may let another failure through, and what helps.
pub(super) fn unplaced_warning(signature: &Signature) -> String {
    let lack = if signature.has_message() { "Nothing says where the program fails" } else { "There is no message" };
    format!(
        "{lack}, so any other cause of {} will pass for this one. --match or --against can narrow it down.",
        signature.exit()
    )
}
