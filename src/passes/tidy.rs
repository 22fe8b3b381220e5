//! White space that is left over, and parentheses and end tags that say nothing.

use super::rewrite::{Rewrite, Rewriter, replace};
use crate::engine::{Effect, Skip, Spec, Stage};

use crate::document::{Document, Source};
use crate::edit::{Id, Op};
use crate::syntax::{Flags, Kind, Span};

/// The chance that the failure needs any of it.
const RISK: f32 = 0.1;

/// Tidies at the end.
pub(super) const TIDY: Rewriter = Rewriter {
    spec: Spec {
        name: "tidy",
        step: "tidying",
        skip: Some(Skip::Tidy),
        stage: Stage::TIDY,
        effect: Effect::KeepsMeaning,
    },
    find: all,
};

fn all(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for id in document.ids() {
        let (source, node) = (document.source(id.file), &document[id]);
        let mut offer = |variant, changes: Vec<(Span, &str)>| {
            let allowed = changes
                .into_iter()
                .filter(|&(span, with)| span.len() as usize > with.len() && !source.touches_kept(span));
            let ops: Vec<Op> = allowed.map(|(span, with)| replace(id.file, span, vec![with.into()])).collect();
            rewrites.extend((!ops.is_empty()).then(|| Rewrite { variant, ..Rewrite::new(id, "tidy", 0.0, ops) }));
        };
        let around = |span: Span| {
            let text = source.slice(span);
            let (start, end) =
                (span.end - text.trim_ascii_start().len() as u32, span.start + text.trim_ascii_end().len() as u32);
            [Span::new(span.start, start), Span::new(end.max(start), span.end)]
        };
        match node.kind {
            Kind::Space => offer(0, vec![(node.span, "")]),
            Kind::Text | Kind::Code => {
                (0..).zip(around(node.span)).for_each(|(end, space)| offer(end, vec![(space, "")]))
            }
            Kind::Attribute | Kind::Namespace => offer(0, vec![(around(node.span)[0], " ")]),
            Kind::Element => offer(0, tag_end(source, id).into_iter().collect()),
            Kind::Statement | Kind::Block | Kind::Expression | Kind::Part => offer(0, gaps(source, id)),
            _ => {}
        }
        offer(3, needless_parentheses(source, id));
        if node.kind == Kind::Code || (node.kind == Kind::File && !source.language().requires_well_formedness()) {
            offer(2, gaps(source, id));
        }
    }
    let risk = RISK / rewrites.len().max(3) as f32;
    rewrites.iter_mut().for_each(|rewrite| rewrite.risk = risk);
    rewrites
}

/// Those around a whole XPath expression, or around a path that nothing filters.
fn needless_parentheses(source: &Source, id: Id) -> Vec<(Span, &'static str)> {
    let (tree, node) = (&source.tree, &source.tree[id.node]);
    let text = source.slice(node.span);
    let inner =
        text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|_| node.kind == Kind::Expression);
    let is_only_child = |inner: &&str| tree.children(id.node).any(|it| source.slice(tree[it].span) == inner.trim());
    let Some(inner) = inner.filter(is_only_child).filter(|_| !node.is_script()) else { return Vec::new() };
    let is_path = !inner.contains([' ', '|', ',', '+', '=', '<', '>', '&'])
        && !source.text[node.span.end as usize..].starts_with(['[', '/']);
    let ends = [node.span.start, node.span.end - 1].map(|at| (Span::new(at, at + 1), ""));
    if tree[node.parent].kind == Kind::Value || is_path { ends.to_vec() } else { Vec::new() }
}

/// From after the last attribute: `<a ></a>` becomes `<a/>` in XML, and `<a></a>` in HTML.
fn tag_end(source: &Source, id: Id) -> Option<(Span, &'static str)> {
    let (tree, node) = (&source.tree, &source.tree[id.node]);
    let start = tree
        .attributes(id.node)
        .last()
        .map_or_else(|| tree.name(id.node, &source.text).end, |last| tree[last].span.end);
    let rest = source.slice(Span::new(start, node.inner.start));
    let is_closed = node.inner.end < node.span.end;
    match rest.trim_ascii_start() {
        ">" if node.is(Flags::XML) && is_closed && source.slice(node.inner).trim_ascii().is_empty() => {
            Some((Span::new(start, node.span.end), "/>"))
        }
        ">" => Some((Span::new(start, node.inner.start), ">")),
        // In HTML the slash could become part of an unquoted value.
        "/>" if node.is(Flags::XML) => Some((Span::new(start, node.inner.start), "/>")),
        _ => None,
    }
}

/// The runs of white space between a piece of code's children, each cut down to one character.
fn gaps(source: &Source, id: Id) -> Vec<(Span, &'static str)> {
    let (tree, node) = (&source.tree, &source.tree[id.node]);
    if node.is(Flags::TEXTUAL) || tree.is_leaf(id.node) && node.kind != Kind::Block {
        return Vec::new();
    }
    let (mut changes, mut at) = (Vec::new(), node.span.start);
    for child in tree.children(id.node).map(|child| tree[child].span).chain([Span::at(node.span.end)]) {
        let gap = source.slice(Span::new(at, child.start.max(at))).as_bytes();
        for run in gap.chunk_by(|one, other| one.is_ascii_whitespace() == other.is_ascii_whitespace()) {
            if run[0].is_ascii_whitespace() {
                // A line break can end a statement.
                let is_break = run.contains(&b'\n') && node.kind != Kind::Expression;
                changes.push((Span::new(at, at + run.len() as u32), if is_break { "\n" } else { " " }));
            }
            at += run.len() as u32;
        }
        at = child.end.max(at);
    }
    changes
}
