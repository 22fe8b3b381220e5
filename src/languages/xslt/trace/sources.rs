//! Which elements of a source document a template rule was applied to. In the traced copy each
//! carries its mark in an attribute, which every rule prints.

use super::bodies::Body;
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::{Id, Op};
use crate::languages::trace::{Edit, Trace, insertion, mark};
use crate::syntax::Kind;

const ATTRIBUTE: &str = "xmlmin-mark";

fn visited(id: Id) -> String {
    format!("{}.{}v", id.file, id.node)
}

/// Those that a stylesheet links to are tables, which it reads without visiting them.
fn sources(document: &Document) -> impl Iterator<Item = (u32, &Source)> {
    document.sources().filter(move |(_, source)| source.file.format() == Format::Xml && !document.links_to(source))
}

fn elements(file: u32, source: &Source) -> impl DoubleEndedIterator<Item = Id> {
    source.tree.ids().filter(|&node| source.tree[node].kind == Kind::Element).map(move |node| Id { file, node })
}

pub(super) fn probes(document: &Document) -> Vec<Op> {
    let mut ops = Vec::new();
    for (file, source) in sources(document) {
        for id in elements(file, source) {
            let attribute = format!(" {ATTRIBUTE}=\"{}\"", mark(&visited(id)));
            ops.push(insertion(file, source.tree.name(id.node, &source.text).end, &attribute));
        }
    }
    ops
}

/// The instruction by which a rule prints the mark of its node. A pattern that starts with a dot may match a mere value.
pub(super) fn mark_of_context(source: &Source, body: &Body<'_>) -> String {
    match source.value(body.id.node, "match") {
        Some(pattern)
            if body.name == "template" && !pattern.starts_with('.') && source.value(body.id.node, "name").is_none() =>
        {
            format!("<{}value-of select=\"@{ATTRIBUTE}\"/>", body.prefix)
        }
        _ => String::new(),
    }
}

/// Removes the outermost elements in which nothing was visited.
pub(super) fn never_visited(document: &Document, trace: &Trace) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (file, source) in sources(document) {
        let tree = &source.tree;
        let mut has_visit = vec![false; tree.len() as usize];
        for id in elements(file, source).rev() {
            has_visit[id.node as usize] |= trace.count(&visited(id)) > 0;
            has_visit[tree[id.node].parent as usize] |= has_visit[id.node as usize];
        }
        let is_outermost = |id: &Id| !has_visit[id.node as usize] && has_visit[tree[id.node].parent as usize];
        let removable = elements(file, source).filter(is_outermost).filter(|&id| document.can_remove(id));
        edits.extend(removable.map(|id| vec![Op::Remove(id)]));
    }
    edits
}
