//! Putting a variable's value in the places of its uses.

use crate::document::Document;
use crate::edit::{Id, Op, Piece, Splice};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::inline;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Flags, Kind, Mention, Space};

/// Inlines variables, and parameters that nothing passes a value to.
pub(super) const INLINE: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-inline-variables",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SIMPLIFY,
        effect: Effect::KeepsMeaning,
    },
    find: inlined,
};

fn inlined(document: &Document) -> Vec<Rewrite> {
    let uses = inline::uses(document);
    let definitions = document.sources().flat_map(|(_, source)| &source.tree.definitions);
    let arguments = definitions.filter(|it| it.symbol.space == Space::Argument).filter_map(|it| uses.get(&it.symbol));
    let passed: rustc_hash::FxHashSet<Id> =
        arguments.flatten().map(|(file, parameter)| Id { file: *file, node: parameter.node }).collect();
    let mut rewrites = inline::definitions(document, Space::Variable, variable);
    rewrites.retain(|rewrite| !passed.contains(&rewrite.id));
    rewrites
}

fn variable(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let (source, site) = (document.source(id.file), document.source(file));
    let parent = site.tree[mention.node].parent;
    let is_whole = site.tree[parent].kind == Kind::Value;
    let with = match source.attribute(id.node, "select") {
        _ if document[id].kind != Kind::Element => return None,
        Some(select) => {
            let is_alone = is_whole
                || site.tree[parent].kind == Kind::Part
                || site.slice(site.tree[parent].span).ends_with(')') && !site.tree[parent].is(Flags::NEEDS_ITEM);
            inline::operand(document, id.at(source.tree.descendants(select).nth(1)?), is_alone)
        }
        None if source.slice(document[id].inner).trim_ascii().is_empty() => vec!["''".into()],
        None => {
            let element = site.tree.ancestors(mention.node).find(|&it| site.tree[it].kind == Kind::Element)?;
            let content = vec![Piece::Copy(id.file, document[id].inner)];
            return (is_whole && site.name(element).ends_with("-of"))
                .then(|| replace(file, site.tree[element].span, content));
        }
    };
    Some(Op::splice(file, Splice::replace(mention.label, with).between_tokens(true)))
}
