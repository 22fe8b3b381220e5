//! A stylesheet's source is only data to it. So it need not keep the parts that another program would ask of its kind.

use super::stylesheets;
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::Id;
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Removal};

pub(super) const REQUIRED_PARTS: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-sources",
        step: "removing elements and statements",
        skip: Some(Skip::Prune),
        stage: Stage::LEFTOVERS,
        effect: Effect::Removes,
    },
    find: required_parts,
};

fn required_parts(document: &Document) -> Vec<Rewrite> {
    if stylesheets(document).next().is_none() {
        return Vec::new();
    }
    let is_required = |source: &Source, id: Id| {
        let node = &document[id];
        source.file.format() == Format::Xml
            && node.kind == Kind::Element
            && node.parent != 0
            && node.removal == Removal::Never
    };
    let removal = |id: Id| Rewrite::new(id, "remove", 0.3, vec![replace(id.file, document[id].span, Vec::new())]);
    document.ids().filter(|&id| is_required(document.source(id.file), id)).map(removal).collect()
}
