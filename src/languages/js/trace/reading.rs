//! What the marks of a script say.

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::{calls_of_own_functions, place_of_probe, probe_name};
use crate::document::Document;
use crate::edit::{Id, Op, Splice};
use crate::engine::Fact;
use crate::languages::js::bounds;
use crate::languages::js::forms::{Declarations, Form};
use crate::languages::js::scripts::Scripts;
use crate::languages::trace::{Chance, Cut, Trace};
use crate::syntax::{Kind, Removal};

pub(super) fn facts(document: &Document, trace: &Trace) -> Vec<(Id, Fact)> {
    let scripts = &Scripts::new(document);
    let own_calls = calls_of_own_functions(scripts);
    let fact = |id: Id| match document[id].kind {
        Kind::Expression => Some(Fact::Always {
            truth: truth(trace, id)?,
            literal: literal(trace, id).filter(|_| own_calls.contains(&id)),
        }),
        Kind::Block if trace.count(&probe_name(id)) > 0 => Some(Fact::Ran),
        _ => is_idle(scripts, trace, id).then_some(Fact::NeverRan),
    };
    heard(scripts, trace).filter_map(|id| Some((id, fact(id)?))).collect()
}

pub(super) fn values(document: &Document, trace: &Trace) -> Vec<(Id, String)> {
    let bounds = bounds::worked_out(&Scripts::new(document));
    bounds.into_iter().filter_map(|id| Some((id, literal(trace, id)?))).collect()
}

pub(super) fn cuts(document: &Document, trace: &Trace) -> Vec<Cut> {
    let scripts = &Scripts::new(document);
    let declarations = Declarations::new(scripts);
    let (mut unreached, mut removed) = (FxHashSet::<Id>::default(), Vec::<Id>::new());
    for id in heard(scripts, trace) {
        if removed.last().is_some_and(|&outer| scripts.holds(outer, id)) {
            continue;
        }
        let never_ran = unreached.contains(&id) || is_idle(scripts, trace, id);
        if never_ran && document.can_remove(id) && !declarations.reach_out_of(scripts, id) {
            removed.push(id);
            continue;
        }
        match Form::of(scripts, id) {
            Form::Choice { test, then, otherwise } => {
                unreached.extend(truth(trace, test).and_then(|truth| if truth { otherwise } else { Some(then) }));
            }
            // An operand that throws has no mark either, so one is unreached only after one that always ended the chain.
            Form::Chain { operands, goes_on_if } => {
                unreached.extend(operands.into_iter().skip_while(|&it| truth(trace, it) != Some(!goes_on_if)).skip(1));
            }
            _ => {}
        }
    }
    // A block keeps its braces, by which its fact is found again.
    let removal = |id: Id| match document[id].kind {
        Kind::Block if document[id].removal != Removal::Cut => Op::splice(id.file, Splice::cut(document[id].inner)),
        _ => Op::Remove(id),
    };
    let edits = removed.into_iter().map(|id| vec![removal(id)]);
    vec![Cut::new("remove the script that never ran", Chance::Sure, edits.collect())]
}

/// The nodes of the scripts that printed a mark. Another may have run where nobody hears it, or may fail before it runs.
fn heard<'a>(scripts: &'a Scripts<'_>, trace: &'a Trace) -> impl Iterator<Item = Id> {
    let is_heard = |&script: &Id| scripts.within(script).any(|id| trace.count(&probe_name(id)) > 0);
    scripts.roots().filter(is_heard).flat_map(|script| scripts.within(script).skip(1))
}

/// Whether it is a statement or block whose probe was never reached.
fn is_idle(scripts: &Scripts<'_>, trace: &Trace, id: Id) -> bool {
    place_of_probe(scripts, id).is_some() && trace.count(&probe_name(id)) == 0
}

/// The truth of an expression, if it ran and always had the same.
fn truth(trace: &Trace, id: Id) -> Option<bool> {
    let mut truths = trace.values(&probe_name(id)).map(|value| value.starts_with('t'));
    truths.next().filter(|&first| truths.all(|truth| truth == first))
}

/// The only value that an expression had, if that is no object and needs no escapes in any document.
fn literal(trace: &Trace, id: Id) -> Option<String> {
    let [only] = trace.values(&probe_name(id)).collect::<Vec<_>>()[..] else { return None };
    let text = percent_decode_str(only.get(2..)?).decode_utf8().ok()?;
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || " _.-#:/".contains(c));
    match only.get(1..2).filter(|_| is_plain)? {
        "s" => Some(format!("\"{text}\"")),
        _ => Some(if text.starts_with('-') { format!("({text})") } else { text.into_owned() }),
    }
}
