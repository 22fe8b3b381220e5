//! Traces scripts in any engine: a copy calls a function that prints, before each statement and around each test.

mod reading;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::bounds;
use super::forms::Form;
use super::scripts::Scripts;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::languages::trace::{MARK_END, MARK_START, Tracer, insertion};
use crate::syntax::{Flags, Kind, Removal};

pub(crate) const TRACER: Tracer =
    Tracer { probes, facts: reading::facts, values: reading::values, cuts: reading::cuts, leftovers: |_| Vec::new() };

const FEWEST_STATEMENTS: usize = 40;

/// The name of the probe on a node.
fn probe_name(id: Id) -> String {
    format!("{}.{}", id.file, id.node)
}

fn probes(document: &Document) -> Vec<Op> {
    let scripts = &Scripts::new(document);
    let bounds = bounds::worked_out(scripts);
    if bounds.is_empty() && scripts.nodes(Kind::Statement).count() < FEWEST_STATEMENTS {
        return Vec::new();
    }
    let values: FxHashSet<Id> = calls_of_own_functions(scripts).into_iter().chain(bounds).collect();
    scripts.roots().flat_map(|script| probes_in(scripts, script, &values)).collect()
}

/// `values` are the expressions to watch besides the tests.
fn probes_in(scripts: &Scripts<'_>, script: Id, values: &FxHashSet<Id>) -> Vec<Op> {
    let (document, function) = (scripts.document, format!("xmlmin{}_{}", script.file, script.node));
    if !document.source(script.file).kept.is_empty() {
        return Vec::new();
    }
    // Outer nodes come first, and what ends at an offset comes before what starts there.
    let mut texts: BTreeMap<u32, String> = BTreeMap::new();
    let mut watched: FxHashSet<Id> = FxHashSet::default();
    for id in scripts.within(script).skip(1) {
        let (node, call) = (&document[id], format!(" {function}({}", id.node));
        watched.extend(Form::of(scripts, id).tests());
        if watched.contains(&id) || values.contains(&id) {
            *texts.entry(node.span.start).or_default() += &format!("{call},(");
            texts.entry(node.span.end).or_default().insert_str(0, "))");
        } else if let Some(offset) = place_of_probe(scripts, id) {
            *texts.entry(offset).or_default() += &format!("{call});");
        }
    }
    // A declaration at the end is in force from the start, and leaves `"use strict"` in first place.
    let declaration = include_str!("probe.js").replace("PROBE", &function).replace("MARK_END", MARK_END);
    let declaration = declaration.replace("MARK_START", &format!("{MARK_START}{}.", script.file));
    if !texts.is_empty() {
        *texts.entry(document[script].span.end).or_default() += &format!("\n{declaration}");
    }
    texts.into_iter().map(|(offset, text)| insertion(script.file, offset, &text)).collect()
}

/// Where a statement can be put that runs whenever the node starts.
fn place_of_probe(scripts: &Scripts<'_>, id: Id) -> Option<u32> {
    let (document, node) = (scripts.document, &scripts.document[id]);
    let is_directive = |statement: &Id| document.text(*statement).starts_with(['"', '\'']);
    match node.kind {
        Kind::Block if !node.inner.is_empty() || document.text(id) == "{}" => {
            let first = scripts.parts(id).into_iter().find(|it| !is_directive(it));
            let has_only_directives = first.is_none() && !scripts.parts(id).is_empty();
            (!has_only_directives).then(|| first.map_or(node.inner.start, |it| document[it].span.start))
        }
        // A function is there for those that call it, whether or not its declaration is reached.
        _ if scripts.rule(id).ends_with("function_declaration") => None,
        _ if matches!(scripts.rule(id), "import_statement" | "export_statement") => None,
        Kind::Statement => (node.removal == Removal::Cut && !is_directive(&id)).then_some(node.span.start),
        _ => None,
    }
}

/// The calls of the case's own functions whose results are used.
///
/// Those of the engine's functions are left out: a wrong result of theirs may be the very fault.
fn calls_of_own_functions(scripts: &Scripts<'_>) -> FxHashSet<Id> {
    let document = scripts.document;
    let functions = scripts.definitions().filter(|&(definition, _)| scripts.function_defined_by(definition).is_some());
    let calls = functions.flat_map(|(_, uses)| uses).filter_map(|&used| scripts.call_of(scripts.expression_at(used)?));
    let is_used = |&call: &Id| document[call].removal != Removal::Never && !document[call].is(Flags::VITAL);
    calls.map(|call| call.id).filter(is_used).collect()
}
