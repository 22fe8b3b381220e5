//! Putting one of its pages in the place of an XSL-FO sequence of pages.

use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::split_name;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::Space;

const RISK: f32 = 0.2;

pub(super) const PAGE_SEQUENCES: Rewriter = Rewriter {
    spec: Spec {
        name: "fo-page-sequences",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Removes,
    },
    find: first_pages,
};

fn first_pages(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    for (file, source) in document.sources() {
        let tree = &source.tree;
        let reference = |element| Some(tree[source.attribute(element, "master-reference")?].inner);
        for master in tree.definitions.iter().filter(|it| it.symbol.space == Space::Component) {
            if split_name(source.name(master.node)).1 != "page-sequence-master" {
                continue;
            }
            let Some(page) = tree.descendants(master.node).find_map(reference) else { continue };
            let uses = tree.mentions.iter().filter(|it| it.symbol == master.symbol).filter_map(|it| reference(it.node));
            let mut ops: Vec<Op> = uses.map(|span| replace(file, span, vec![Piece::Copy(file, page)])).collect();
            if !ops.is_empty() {
                let id = Id { file, node: master.node };
                ops.push(Op::Remove(id));
                rewrites.push(Rewrite::new(id, "use the first page in place of", RISK, ops));
            }
        }
    }
    rewrites
}
