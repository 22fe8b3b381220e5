//! Finds the trigger of a result that came from a snapshot of the page, and its place in the user's own files.

use super::Findings;
use super::cause::{Effect, verdict_on};
use crate::Outcome;
use crate::cause::{Cause, Sequel};
use crate::document::{Care, Document};
use crate::edit::{Id, Op, Splice};
use crate::session::{Halt, Session, clue};
use crate::syntax::{Kind, Span};

const MOST_SUSPECTS: usize = 3;

/// A part of the result, and the same bytes in a file of the input.
struct Suspect {
    id: Id,
    file: u32,
    span: Span,
}

/// For a page with no scripts. The first removal that cures the result is the trigger, unless a later one cures the
/// original too.
pub(super) fn of_page(session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
    let (original, result) = (session.history().get(0), session.best().clone());
    for Suspect { id, file, span } in suspects(&original, &result).into_iter().take(MOST_SUSPECTS) {
        let Some(cause) = Cause::of_cutting(&original, file, span) else { continue };
        if !passes_without(session, &result, id, &cause)? {
            continue;
        }
        let Some(edited) = original.edit(&[Op::splice(file, Splice::cut(span))], Care::None) else { continue };
        let verdict = verdict_on(session, edited, &format!("remove {} in the original", cause.text), true)?;
        if Effect::on_original(&verdict) == Effect::Cured {
            (findings.trigger, findings.sequel, findings.cause) = (Some(cause.clone()), None, Some(cause));
            break;
        } else if findings.trigger.is_none() {
            findings.sequel = (verdict.outcome == Outcome::Fails).then_some(Sequel::SameFailure);
            findings.trigger = Some(cause);
        }
    }
    Ok(())
}

/// For a page with only the code that throws. `span` is where a file of the input has that code.
pub(super) fn of_lifted_code(session: &mut Session<'_>, file: u32, span: Span) -> Result<Option<Cause>, Halt> {
    let result = session.best().clone();
    let statement = clue::find(&result, &session.messages(), &session.settings.messages);
    let statement = statement.filter(|&id| result[id].kind == Kind::Statement);
    let Some((id, cause)) = statement.zip(Cause::of_cutting(&session.history().get(0), file, span)) else {
        return Ok(None);
    };
    Ok(passes_without(session, &result, id, &cause)?.then_some(Cause { holder: "statement", ..cause }))
}

fn passes_without(session: &mut Session<'_>, result: &Document, id: Id, cause: &Cause) -> Result<bool, Halt> {
    let Some(edited) = result.edit(&[Op::Remove(id)], Care::Syntax) else { return Ok(false) };
    let verdict = verdict_on(session, edited, &format!("remove {} in the result", cause.text), false)?;
    Ok(verdict.outcome == Outcome::Passes)
}

/// The properties and attributes of the result that the input has as they are. Properties come first, and then the rarest.
fn suspects(original: &Document, result: &Document) -> Vec<Suspect> {
    let suspect = |id: Id| {
        let (source, node) = (result.source(id.file), &result[id]);
        let is_property = node.kind == Kind::Statement && !result.text(id).contains('{');
        if !(is_property || node.kind == Kind::Attribute) || !result.can_remove(id) {
            return None;
        }
        let text = result.text(id).trim_ascii_start();
        let start = node.span.end - text.len() as u32;
        let length = text.trim_ascii_end().trim_end_matches(';').len() as u32;
        let ((file, first), last) = (source.place_in_input(start)?, source.place_in_input(start + length - 1)?);
        (last.0 == file && last.1 >= first).then_some(Suspect { id, file, span: Span::new(first, last.1 + 1) })
    };
    let mut suspects: Vec<Suspect> = result.ids().filter_map(suspect).collect();
    let count = |it: &Suspect| original.occurrences(original.source(it.file).slice(it.span));
    suspects.sort_by_cached_key(|it| (result[it.id].kind == Kind::Attribute, count(it)));
    suspects
}
