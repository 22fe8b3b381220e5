//! Shorter stand-ins for parts of an expression that may not go.

use super::stylesheets;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Splice};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::is_name_char;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Flags, Kind, NodeId, Removal, Shape, Space, Span};

const RISK: f32 = 0.6;

/// In bytes. A shorter operand is not worth a run.
const SHORTEST_OPERAND: u32 = 13;

/// Puts a number or a wildcard for a part of an expression.
pub(super) const STAND_INS: Rewriter = Rewriter {
    spec: Spec {
        name: "xpath-operands",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SIMPLIFY,
        effect: Effect::KeepsMeaning,
    },
    find: stand_ins,
};

fn stand_ins(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for (file, source) in stylesheets(document) {
        rewrites.extend(source.tree.ids().filter_map(|node| number(source, Id { file, node })));
        rewrites.extend(wildcards(source, file));
    }
    rewrites
}

fn put(file: u32, span: Span, text: &str) -> Op {
    Op::splice(file, Splice::replace(span, vec![text.into()]).between_tokens(true))
}

/// Replaces a long operand with `1`, or a subtraction with `-1`.
fn number(source: &Source, id: Id) -> Option<Rewrite> {
    let (tree, node) = (&source.tree, &source.tree[id.node]);
    if node.shape != Shape::Expression || node.span.len() < SHORTEST_OPERAND {
        return None;
    }
    let follows = |node: NodeId| source.text[tree[node].span.end as usize..].trim_start();
    let is_step = source.text[..node.span.start as usize].trim_end().ends_with(['/', '|'])
        || follows(id.node).starts_with(['/', '|']);
    let (words, number) = match node.removal {
        _ if node.is(Flags::NEEDS_ITEM) && follows(id.node + 1).starts_with('-') => ("put -1 for", "-1"),
        Removal::Item if !is_step && tree[node.parent].kind.is_code() => ("put 1 for", "1"),
        _ => return None,
    };
    Some(Rewrite::new(id, words, RISK, vec![put(id.file, node.span, number)]).solo(0))
}

/// A namespace that serves only to name elements in paths can go, with `*` for those names.
fn wildcards(source: &Source, file: u32) -> impl Iterator<Item = Rewrite> {
    let tree = &source.tree;
    let is_element_test =
        |node: NodeId| tree[node].kind == Kind::Expression && source.slice(tree[node].span).chars().all(is_name_char);
    tree.definitions.iter().filter(|it| it.symbol.space == Space::Prefix).filter_map(move |prefix| {
        let uses = tree.mentions.iter().filter(|it| it.symbol == prefix.symbol);
        let mut ops: Vec<Op> = uses
            .map(|it| is_element_test(it.node).then(|| put(file, tree[it.node].span, "*")))
            .collect::<Option<_>>()?;
        let id = Id { file, node: prefix.node };
        ops.push(Op::Remove(id));
        (ops.len() > 1).then(|| Rewrite::new(id, "put * for the names of", 0.5, ops).solo(0))
    })
}
