//! Removing items together with their separators.

use rustc_hash::FxHashSet;

use crate::syntax::{NodeId, Removal, Span, Tree};

/// The spans to cut, and whether no item is left.
pub(super) fn cuts(tree: &Tree, text: &str, list: NodeId, removed: &FxHashSet<NodeId>) -> (Vec<Span>, bool) {
    let is_member = |&id: &NodeId| matches!(tree[id].removal, Removal::Item | Removal::Fill(_));
    let (mut cuts, mut run, mut previous) = (Vec::new(), None::<Span>, None);
    for member in tree.children(list).filter(is_member) {
        let span = tree[member].span;
        if removed.contains(&member) {
            run = Some(Span::new(run.map_or(span.start, |run| run.start), span.end));
        } else {
            cuts.extend(run.take().map(|run| Span::new(run.start, span.start)));
            previous = Some(span);
        }
    }
    cuts.extend(run.map(|run| match previous {
        Some(previous) => Span::new(previous.end, run.end),
        None => {
            let rest = &text[run.end as usize..tree[list].span.end as usize];
            let after_separator =
                rest.trim_ascii_start().strip_prefix(tree.language.punctuation().separator).unwrap_or(rest);
            Span::new(run.start, run.end + (rest.len() - after_separator.len()) as u32)
        }
    }));
    (cuts, previous.is_none())
}
