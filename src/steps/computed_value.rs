//! Warns if the failure is about a value that the stylesheet works out, and the result may get that value more cheaply.

use super::{Findings, Step, unless_limited};
use crate::messages;
use crate::session::{Halt, Purpose, Question, Session};
use crate::{Case, File, Format, Outcome, Pass};

const STEP: &str = "checking the result's source";

pub(super) struct CheckComputedValue;

impl Step for CheckComputedValue {
    fn run(&self, session: &mut Session<'_>, _: &mut Findings) -> Result<(), Halt> {
        // An error that a reference does not have is the processor's, and any value that shows it will do.
        let shown = &session.input().run.shown;
        let is_unaided = shown.guessed && !shown.offers_values;
        let is_wanted = session.settings.finds_cause && session.settings.uses(Pass::Cause) && is_unaided;
        match mixed_case(session).filter(|_| is_wanted && is_about_a_computed_value(session)) {
            Some(case) => unless_limited(check(session, &case)),
            None => Ok(()),
        }
    }
}

fn is_stylesheet(file: &&File) -> bool {
    file.format() == Format::Xslt
}

/// Returns true if the input's message quotes the empty string, or a value that none of its stylesheets has.
fn is_about_a_computed_value(session: &Session<'_>) -> bool {
    let (all, input) = (&session.input().messages, &session.input().case);
    let Some(message) = messages::main_one(all, &session.settings.messages).map(|at| &all[at]) else { return false };
    let is_in = |file: &File, value: &str| memchr::memmem::find(file.bytes(), value.as_bytes()).is_some();
    let is_computed = |value: &&str| !input.files().iter().filter(is_stylesheet).any(|file| is_in(file, value));
    message.text().contains(" \"\"") || message.quoted_values().iter().any(is_computed)
}

/// The input's stylesheets with the result's other files. `None` unless there are both.
fn mixed_case(session: &Session<'_>) -> Option<Case> {
    let (input, result) = (&session.input().case, session.best().case());
    let reduced = |file: &File| result.file(file.path()).filter(|it| !is_stylesheet(it)).unwrap_or(file).clone();
    let mixed = Case::of_files(input.files().iter().map(reduced).collect());
    (mixed != *input && mixed != result && input.files().iter().any(|file| is_stylesheet(&file))).then_some(mixed)
}

fn check(session: &mut Session<'_>, mixed: &Case) -> Result<(), Halt> {
    let question = Question::new(mixed, Purpose::Cure, STEP, "run the unchanged stylesheet on it");
    let verdict = session.ask(question)?;
    if matches!(verdict.outcome, Outcome::Passes | Outcome::FailsOtherwise) && !verdict.shown.is_vetoed {
        session.notice(
            "The unchanged stylesheet does not show the failure on the result's source, so the result may have lost \
             the code that works out the bad value. To see what leads to it, reduce the source alone, with --stylesheet.",
        );
    }
    Ok(())
}
