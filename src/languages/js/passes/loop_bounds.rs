//! A script often works a loop's bound out from the page, and any large number would do as well.

use crate::document::{Document, key_of};
use crate::edit::Id;
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::inline;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Mention, Space};

/// Puts a number for the bound of a loop.
pub(super) const LOOP_BOUNDS: Rewriter = Rewriter {
    spec: Spec {
        name: "js-loop-bounds",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::Shortcuts,
        effect: Effect::Reroutes,
    },
    find: loop_bounds,
};

/// The small one comes first: a loop that doubles something would meet another limit long before the large one.
const BOUNDS: [&str; 2] = ["16", "999"];

/// A script with more such loops is a library, whose loops go over what its callers give it.
const MOST_LOOPS: usize = 4;

fn loop_bounds(document: &Document) -> Vec<Rewrite> {
    let (uses, mut rewrites) = (inline::uses(document), Vec::new());
    let is_bound = |(file, mention): &(u32, Mention)| {
        let site = document.source(*file);
        let after = site.text[mention.label.end as usize..].trim_start();
        let before = site.text[..mention.label.start as usize].trim_end();
        let is_loop = ["while", "for"].iter().any(|word| site.slice(site.tree[mention.node].span).starts_with(word));
        is_loop && (after.starts_with("--") || (before.ends_with(['<', '=']) && after.starts_with([';', ')'])))
    };
    for (file, source) in document.sources() {
        let variables = source.tree.definitions.iter().filter(|it| it.symbol.space == Space::Script);
        for definition in variables.filter(|it| uses.get(&it.symbol).is_some_and(|found| found.iter().any(is_bound))) {
            let id = Id { file, node: definition.node };
            let value = document
                .children(id)
                .last()
                .filter(|&it| document[it].kind == Kind::Expression && document[it].span.len() > 12);
            // It is tried once the block proves needed, which spares the search for all that the bound was made from.
            let block =
                source.tree.ancestors(id.node).find(|&it| matches!(source.tree[it].kind, Kind::Block | Kind::Code));
            let around = id.at(block.unwrap_or(0));
            for bound in BOUNDS {
                let ops = value.map(|value| vec![replace(file, document[value].span, vec![bound.into()])]);
                rewrites.extend(ops.map(|ops| {
                    Rewrite::new(around, "put a number for a loop's bound in", 0.5, ops)
                        .solo(key_of((document.key(id), bound)))
                }));
            }
        }
    }
    if rewrites.len() > MOST_LOOPS * BOUNDS.len() { Vec::new() } else { rewrites }
}
