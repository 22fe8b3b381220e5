//! Putting what an assignment stores in the places that read it: `t["k"] = f(); g(t["k"])` becomes `g(f())`.
//!
//! Once their helpers are inlined, this takes away the tables through which fuzzers hand objects on.

use super::{RISK_IF_MOVED, inlining};
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stage;
use crate::languages::js::scripts::Scripts;
use crate::passes::inline::MOST_USES;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Kind, Removal, Span};

/// A property of an object that the script did not make may do more than hold a value.
const RISK_FOR_A_HOST_OBJECT: f32 = 0.7;
/// A variable with more mentions than this is hardly a mere go-between, and looking at them all takes long.
const MOST_MENTIONS: usize = 32;

pub(super) const FORWARD: Rewriter = Rewriter { spec: inlining("js-stores", Stage::SIMPLIFY), find: forwarded };

fn forwarded(document: &Document) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let is_table = |definition: Id| {
        document.children(definition).last().is_some_and(|value| matches!(scripts.rule(value), "object" | "array"))
    };
    let tables = scripts.definitions().filter(|&(definition, _)| is_table(definition));
    let in_tables: rustc_hash::FxHashSet<_> =
        tables.flat_map(|(_, uses)| uses).map(|used| (used.statement.file, used.label.start)).collect();
    let rewrite = |statement: Id| {
        let (target, value) = assignment(scripts, statement)?;
        let reads = reads(scripts, statement, target)?;
        if reads.is_empty() || reads.len() > MOST_USES || (reads.len() > 1 && !scripts.may_repeat(value)) {
            return None;
        }
        let is_own = scripts.is_leaf(target) || in_tables.contains(&(target.file, document[target].span.start));
        let ops = reads.into_iter().map(|read| scripts.put(value, read)).chain([Op::Remove(statement)]).collect();
        let risk = if is_own { RISK_IF_MOVED } else { RISK_FOR_A_HOST_OBJECT };
        Some(Rewrite::new(statement, "hand on the value of", risk, ops).solo(0))
    };
    scripts.nodes(Kind::Statement).filter(|&id| document[id].removal == Removal::Cut).filter_map(rewrite).collect()
}

/// The two sides, if the statement is `target = value`.
fn assignment(scripts: &Scripts<'_>, statement: Id) -> Option<(Id, Id)> {
    let document = scripts.document;
    let [whole] = scripts.parts(statement)[..] else { return None };
    let [target, value] = scripts.parts(whole)[..] else { return None };
    let operator = document.source(whole.file).slice(Span::new(document[target].span.end, document[value].span.start));
    let is_plain = operator.trim_ascii() == "=" && document[target].span.start == document[statement].span.start;
    (is_plain && scripts.function(value).is_none()).then_some((target, value))
}

/// The later places that have the same text as `target`, up to the next that writes it.
fn reads(scripts: &Scripts<'_>, statement: Id, target: Id) -> Option<Vec<Id>> {
    let document = scripts.document;
    let uses = Some(scripts.uses_of(scripts.symbol_at(target)?)).filter(|uses| uses.len() <= MOST_MENTIONS)?;
    let later =
        uses.iter().filter(|it| it.statement.file == target.file && it.label.start >= document[statement].span.end);
    let same = later.filter_map(|used| {
        let around = document.source(target.file).tree.around(used.label.start).map(|node| target.at(node));
        let mut starting_there = around.take_while(|&id| document[id].span.start == used.label.start);
        starting_there.find(|&id| document[id].kind == Kind::Expression && document.text(id) == document.text(target))
    });
    Some(same.take_while(|&id| !scripts.is_written(id.file, document[id].span)).collect())
}
