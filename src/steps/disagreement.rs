//! Asks both processors what they computed, and goes on from the first expression on which they disagree.

use super::cause::verdict_on;
use super::{Findings, Step};
use crate::cause::{self, Cause};
use crate::document::{Care, Document};
use crate::edit::{Id, Op};
use crate::languages::values::{self, Disagreement, Site};
use crate::session::{Demand, Halt, Insight, Inspection, Purpose, Question, Session};
use crate::syntax::{Space, Spaces};
use crate::{Outcome, Pass};

const STEP: &str = "comparing the processors' values";
/// A stylesheet with fewer expressions is searched as quickly as it is traced.
const FEWEST_SITES: usize = 40;
/// The runs that may go on telling harmless disagreements from the one that matters.
const MOST_STAND_INS: usize = 6;
/// An expression may differ only because its input does, and then it shows nothing alone.
const MOST_LIFTED: usize = 2;

pub(super) struct LiftDisagreement;

impl Step for LiftDisagreement {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let is_wanted = session.input().run.shown.is_a_difference && session.settings.uses(Pass::Trace);
        if !is_wanted || session.twins().is_some() || session.failure_rate().is_some() {
            return Ok(());
        }
        let document = session.best().clone();
        let sites = values::sites(&document);
        if sites.len() < FEWEST_SITES {
            return Ok(());
        }
        let probes: Vec<Op> = sites.iter().map(|site| site.probe(false)).collect();
        let (mut stand_ins, mut lifted) = (Vec::new(), 0);
        for found in compare_values(session, &document, &probes)?.iter().take(MOST_STAND_INS) {
            let Some(site) = sites.iter().find(|site| site.name() == found.probe) else { continue };
            stand_ins.push(site.stand_in(&found.theirs[0]));
            if is_still_different(session, &document, &stand_ins)? {
                continue;
            }
            stand_ins.pop();
            lifted += 1;
            if lift(session, &document, site)? {
                tell(session, &document, site, found);
                findings.lifted = Some(site.expression);
            }
            if findings.lifted.is_some() || lifted == MOST_LIFTED {
                break;
            }
        }
        Ok(())
    }
}

fn compare_values(session: &mut Session<'_>, document: &Document, probes: &[Op]) -> Result<Vec<Disagreement>, Halt> {
    let Some(copy) = document.edit(probes, Care::None).map(|copy| copy.case()) else { return Ok(Vec::new()) };
    let demand = Demand { inspection: Some(Inspection::Values), ..Demand::PLAIN };
    let question = Question { demand, ..Question::new(&copy, Purpose::Trace, STEP, "see what each computes") };
    Ok(match session.ask(question)?.shown.insight {
        Some(Insight::Disagreements(found)) => found,
        _ => Vec::new(),
    })
}

/// Returns true if the kept difference stays with constants in the place of some expressions. Those are then harmless.
fn is_still_different(session: &mut Session<'_>, document: &Document, stand_ins: &[Op]) -> Result<bool, Halt> {
    let Some(edited) = document.edit(stand_ins, Care::None).map(|edited| edited.case()) else { return Ok(true) };
    let question = Question::new(&edited, Purpose::Cure, STEP, "put a constant for an expression that differs");
    Ok(session.ask(question)?.outcome == Outcome::Fails)
}

/// Makes a stylesheet with only this expression the best case, if the processors differ on that too.
fn lift(session: &mut Session<'_>, document: &Document, site: &Site<'_>) -> Result<bool, Halt> {
    let variables = match site.reads_variables() {
        true => compare_values(session, document, &[site.probe(true)])?.pop().map(|found| found.theirs),
        false => None,
    };
    let variables = variables.unwrap_or_default();
    for op in site.liftings(document, variables.get(1..).unwrap_or_default()) {
        let Some(alone) = document.edit(&[op], Care::References(Spaces::default().with(Space::File))) else { continue };
        if session.offer_with_any_difference(alone, STEP, "try that expression alone")? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn tell(session: &mut Session<'_>, document: &Document, site: &Site<'_>, found: &Disagreement) {
    let Some(Cause { file, line, text, .. }) = Cause::of_removing(document, &[site.expression]) else { return };
    let [ours, theirs] = [&found.ours, &found.theirs].map(|fields| site.in_words(&fields[0]));
    session.notice(&format!(
        "`{text}` ({}, line {line}) gives {ours} where the reference has {theirs}. With a constant in its place the \
         difference is gone, so the search goes on from that expression alone.",
        file.display()
    ));
}

/// The innermost part of the lifted `expression` that is left in the result, if the result passes without it.
pub(super) fn trigger(session: &mut Session<'_>, expression: Id) -> Result<Option<Cause>, Halt> {
    let Some((trigger, without_it)) =
        cause::remains_of_expression(&session.history().get(0), session.best(), expression)
    else {
        return Ok(None);
    };
    let verdict = verdict_on(session, without_it, "remove the expression in the result", false)?;
    Ok((verdict.outcome == Outcome::Passes).then_some(trigger))
}
