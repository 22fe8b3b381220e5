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
/// Each harmless disagreement calls for a new trace, since later ones may only follow from it.
const MOST_TRACES: usize = 10;
/// So many disagreements of one trace are tried. An expression may differ only because its input does.
const MOST_TRIED: usize = 3;

pub(super) struct LiftDisagreement;

impl Step for LiftDisagreement {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        let is_wanted = session.input().run.shown.offers_values && session.settings.uses(Pass::Trace);
        if !is_wanted || session.twins().is_some() || session.failure_rate().is_some() {
            return Ok(());
        }
        let mut document = session.best().clone();
        // The node that the message blames would hold its whole file in the lifted case.
        document.unpin();
        let mut tried = Vec::new();
        for _ in 0..MOST_TRACES {
            match follow_trace(session, &document, &mut tried)? {
                Finding::Harmless(without_it) => document = without_it,
                Finding::Lifted(expression) => {
                    findings.lifted = expression;
                    break;
                }
                Finding::Nothing => break,
            }
        }
        Ok(())
    }
}

/// What has come of one trace.
enum Finding {
    /// The kept difference stays with a constant in the place of an expression that differs. This is that document.
    Harmless(Document),
    /// The best case now has only this expression of the original.
    Lifted(Option<Id>),
    Nothing,
}

/// `tried` has the text of each expression that an earlier trace has led to. A like one would most likely fare alike.
fn follow_trace(session: &mut Session<'_>, document: &Document, tried: &mut Vec<String>) -> Result<Finding, Halt> {
    let sites = values::sites(document);
    if sites.len() < FEWEST_SITES {
        return Ok(Finding::Nothing);
    }
    let probes: Vec<Op> = sites.iter().map(|site| site.probe(false)).collect();
    let enough = tried.len() + MOST_TRIED;
    for found in &compare_values(session, document, &probes)? {
        let Some(site) = sites.iter().find(|site| site.name() == found.probe) else { continue };
        if tried.len() == enough || tried.iter().any(|text| text == site.text()) {
            continue;
        }
        if !found.ours.is_empty() {
            match with_constant(session, document, site, &found.theirs[0])? {
                Some((Outcome::Fails, edited)) => return Ok(Finding::Harmless(edited)),
                Some(_) => {}
                None => {
                    tried.push(site.text().to_owned());
                    continue;
                }
            }
        }
        tried.push(site.text().to_owned());
        if lift(session, document, site)? {
            let original = session.history().get(0);
            let expression = cause::expression_in_original(&original, document, site.expression);
            let place = expression.and_then(|expression| Cause::of_removing(&original, &[expression]));
            place.into_iter().for_each(|place| tell(session, &place, site, found));
            return Ok(Finding::Lifted(expression));
        }
    }
    Ok(Finding::Nothing)
}

/// The document with a constant for the expression, and whether it then fails or passes. `None` if it does neither.
fn with_constant(
    session: &mut Session<'_>,
    document: &Document,
    site: &Site<'_>,
    value: &str,
) -> Result<Option<(Outcome, Document)>, Halt> {
    // The reference's value may keep a recursion from ending, which an empty one seldom does.
    for value in [value, ""] {
        let Some(edited) = document.edit(&[site.stand_in(value)], Care::None) else { continue };
        let edit = "put a constant for an expression that differs";
        let outcome = session.ask(Question::new(&edited.case(), Purpose::Cure, STEP, edit))?.outcome;
        if matches!(outcome, Outcome::Fails | Outcome::Passes) {
            return Ok(Some((outcome, edited)));
        }
    }
    Ok(None)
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

/// Makes a stylesheet with only this expression the best case, if the failure shows in that too.
fn lift(session: &mut Session<'_>, document: &Document, site: &Site<'_>) -> Result<bool, Halt> {
    let variables = match site.reads_variables() {
        true => compare_values(session, document, &[site.probe(true)])?.pop().map(|found| found.theirs),
        false => None,
    };
    let variables = variables.unwrap_or_default();
    for op in site.liftings(document, variables.get(1..).unwrap_or_default()) {
        let Some(alone) = document.edit(&[op], Care::References(Spaces::default().with(Space::File))) else { continue };
        let edit = "try that expression alone";
        let is_adopted = match session.input().run.shown.is_a_difference {
            true => session.offer_with_any_difference(alone, STEP, edit)?,
            false => session.offer(alone, Purpose::Candidate, STEP, edit)?,
        };
        if is_adopted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn tell(session: &mut Session<'_>, Cause { file, line, text, .. }: &Cause, site: &Site<'_>, found: &Disagreement) {
    let (place, theirs) = (format!("`{text}` ({}, line {line})", file.display()), site.in_words(&found.theirs[0]));
    let finding = match found.ours.first() {
        Some(ours) => format!(
            "{place} gives {} where the reference has {theirs}. With a constant in its place, the difference is gone.",
            site.in_words(ours)
        ),
        None => format!("{place} fails where the reference has {theirs}."),
    };
    session.notice(&format!("{finding} The search goes on from that expression alone."));
}

/// The first expression of the result on which the processors disagree, as a node of the original.
pub(super) fn first_in_result(session: &mut Session<'_>) -> Result<Option<Id>, Halt> {
    let result = session.best().clone();
    let sites = values::sites(&result);
    if sites.is_empty() || !session.settings.uses(Pass::Trace) {
        return Ok(None);
    }
    let probes: Vec<Op> = sites.iter().map(|site| site.probe(false)).collect();
    let found = compare_values(session, &result, &probes)?;
    let site = found.first().and_then(|first| sites.iter().find(|site| site.name() == first.probe));
    Ok(site.and_then(|site| cause::expression_in_original(&session.history().get(0), &result, site.expression)))
}

/// The innermost part of the original's `expression` that is left in the result, if the result passes without it.
pub(super) fn trigger(session: &mut Session<'_>, expression: Id) -> Result<Option<Cause>, Halt> {
    let Some((trigger, without_it)) =
        cause::remains_of_expression(&session.history().get(0), session.best(), expression)
    else {
        return Ok(None);
    };
    let verdict = verdict_on(session, without_it, "remove the expression in the result", false)?;
    Ok((verdict.outcome == Outcome::Passes).then_some(trigger))
}
