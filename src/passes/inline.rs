//! Putting what a name stands for in the places of its uses. Each language says how.

use rustc_hash::FxHashMap;

use super::rewrite::Rewrite;
use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::syntax::{Flags, Mention, Space, Symbol};

/// With more uses than this, the name is the shorter form.
pub(crate) const MOST_USES: usize = 4;

const RISK: f32 = 0.12;

/// Puts what a definition stands for in the place of one mention, in the given file.
pub(crate) type Inliner = fn(&Document, Id, u32, &Mention) -> Option<Op>;

pub(crate) fn uses(document: &Document) -> FxHashMap<Symbol, Vec<(u32, Mention)>> {
    let mut uses: FxHashMap<Symbol, Vec<_>> = FxHashMap::default();
    for (file, source) in document.sources() {
        let named =
            source.tree.mentions.iter().filter(|it| !matches!(it.symbol.space, Space::Prefix | Space::Selector));
        named.for_each(|mention| uses.entry(mention.symbol).or_default().push((file, *mention)));
    }
    uses
}

/// A rewrite for each definition in `space` that has few uses, all of which `inline` can replace.
pub(crate) fn definitions(document: &Document, space: Space, inline: Inliner) -> Vec<Rewrite> {
    let (uses, mut rewrites) = (std::cell::LazyCell::new(|| uses(document)), Vec::new());
    for (file, source) in document.sources() {
        for definition in source.tree.definitions.iter().filter(|it| it.symbol.space == space) {
            let id = Id { file, node: definition.node };
            let Some(found) = uses.get(&definition.symbol).filter(|found| found.len() <= MOST_USES) else { continue };
            let is_recursive = found.iter().any(|(at, it)| *at == file && source.tree.holds(id.node, it.node));
            let ops: Option<Vec<Op>> = found.iter().map(|(at, mention)| inline(document, id, *at, mention)).collect();
            if let Some(ops) = ops.filter(|_| !is_recursive) {
                // A copy would miss the edits that another of these makes within it, so each goes alone.
                rewrites.push(Rewrite::new(id, "inline", RISK, [ops, vec![Op::Remove(id)]].concat()).solo(0));
            }
        }
    }
    rewrites
}

/// An expression's text, in parentheses if an operator could take it apart where it goes.
pub(crate) fn operand(document: &Document, value: Id, is_alone: bool) -> Vec<Piece> {
    let text = document.text(value);
    let is_compound = !document.source(value.file).tree.is_leaf(value.node)
        && (document[value].is(Flags::NEEDS_ITEM) || !text.ends_with([')', ']']));
    let copy = Piece::Copy(value.file, document[value].span);
    if is_compound && !is_alone { vec!["(".into(), copy, ")".into()] } else { vec![copy] }
}
