//! Finds the values that a script works out to say how often a loop goes round.

use super::scripts::{Scripts, Use};
use crate::edit::Id;
use crate::syntax::Kind;

/// A script with more such loops is a library, whose loops go over what its callers give it.
const MOST_LOOPS: usize = 4;
/// In bytes. A number in the place of a shorter value would gain little.
const SHORTEST_VALUE: u32 = 13;

/// The first value of each variable that a loop counts down, or counts up to.
pub(super) fn worked_out(scripts: &Scripts<'_>) -> Vec<Id> {
    let document = scripts.document;
    let variables = scripts.definitions().filter(|(_, uses)| uses.iter().any(|used| is_bound(scripts, used)));
    let is_worked_out = |&it: &Id| document[it].kind == Kind::Expression && document[it].span.len() >= SHORTEST_VALUE;
    let values: Vec<Id> = variables.filter_map(|(id, _)| document.children(id).last()).filter(is_worked_out).collect();
    if values.len() > MOST_LOOPS { Vec::new() } else { values }
}

fn is_bound(scripts: &Scripts<'_>, used: &Use) -> bool {
    let (document, file) = (scripts.document, used.statement.file);
    let before = document.source(file).text[..used.label.start as usize].trim_end();
    let after = scripts.after(file, used.label);
    let is_loop = matches!(scripts.rule(used.statement), "while_statement" | "for_statement");
    is_loop && (after.starts_with("--") || (before.ends_with(['<', '=']) && after.starts_with([';', ')'])))
}
