//! Sees that the result fails where the user will run it. Every run so far had it in the input's place.

use super::{Findings, Step, holds_in, unless_limited};
use crate::Case;
use crate::session::{Halt, LineForm, Place, Session, Variant};

const STEP: &str = "checking the printed command";

pub(super) struct PrintedCommand;

impl Step for PrintedCommand {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        // With a flaky test, a run that does not fail would mean nothing.
        if session.failure_rate().is_some() {
            return Ok(());
        }
        let result = findings.result(session);
        unless_limited(match session.settings.line_forms {
            [] => check_folder(session, findings, &result),
            forms => choose_form(session, findings, &result, forms),
        })
    }
}

/// The test may find the input by its name, so this runs the lines that could be printed until one shows the failure.
fn choose_form(
    session: &mut Session<'_>,
    findings: &mut Findings,
    result: &Case,
    forms: &[LineForm],
) -> Result<(), Halt> {
    for &form in forms {
        let variant = Variant { left_out: Vec::new(), place: Place::Line(form) };
        if holds_in(session, result, &variant, STEP, "run the line")? {
            findings.printed = variant;
            return Ok(());
        } else if form == LineForm::Plain {
            // The later forms find the input's neighbours, and would hide that the result needs one.
            check_folder(session, findings, result)?;
        }
    }
    findings.is_line_in_doubt = true;
    Ok(())
}

fn check_folder(session: &mut Session<'_>, findings: &mut Findings, result: &Case) -> Result<(), Halt> {
    if (session.settings.is_tested_in_output)(result) {
        let variant = Variant { left_out: Vec::new(), place: Place::Output };
        findings.needs_neighbour = !holds_in(session, result, &variant, STEP, "run it in the output folder")?;
    }
    Ok(())
}
