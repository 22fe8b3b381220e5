//! Putting what an entity or a schema's group stands for in the places of its uses.

use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::inline;
use crate::passes::rewrite::{Rewriter, replace};
use crate::syntax::{Kind, Mention, Space};

/// Expands entities.
pub(super) const ENTITIES: Rewriter = Rewriter {
    spec: Spec {
        name: "xml-entities",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SIMPLIFY,
        effect: Effect::KeepsMeaning,
    },
    find: |document| inline::definitions(document, Space::Entity, entity),
};

/// Inlines a schema's groups.
pub(super) const GROUPS: Rewriter = Rewriter {
    spec: Spec {
        name: "xsd-groups",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SIMPLIFY,
        effect: Effect::KeepsMeaning,
    },
    find: |document| inline::definitions(document, Space::Component, group),
};

fn entity(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let value = document.children(id).next()?;
    Some(replace(file, mention.label, vec![Piece::Text(document.text(value).to_owned())]))
}

/// A schema's named group of particles, attributes or patterns.
fn group(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let is_group = document[id].kind == Kind::Element
        && matches!(
            document.source(id.file).name(id.node).rsplit(':').next(),
            Some("group" | "attributeGroup" | "define")
        )
        && document.source(id.file).attribute(id.node, "combine").is_none();
    let site = document.source(file).tree[mention.node].span;
    is_group.then(|| replace(file, site, vec![Piece::Copy(id.file, document[id].inner)]))
}
