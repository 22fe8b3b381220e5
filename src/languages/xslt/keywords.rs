//! The words of XSLT itself, which no test lets change. Its prefix may.

use super::NAMESPACE;
use crate::languages::split_name;
use crate::syntax::{Kind, NodeId, Span, Tree};

/// The prefix of a stylesheet's instructions. The root of a simplified stylesheet is
/// no instruction, so the declaration tells.
pub(super) fn prefix<'a>(tree: &Tree, text: &'a str) -> Option<&'a str> {
    let is_ours = |&it: &NodeId| tree[it].kind == Kind::Namespace && text[tree[it].inner.range()] == *NAMESPACE;
    let declaration = tree.attributes(tree.root_element()?).find(is_ours)?;
    let (xmlns, prefix) = split_name(&text[tree.name(declaration, text).range()]);
    Some(if xmlns.is_empty() { "" } else { prefix })
}

pub(super) fn spans(tree: &Tree, text: &str) -> Vec<Span> {
    let Some(prefix) = prefix(tree, text) else { return Vec::new() };
    let mut spans = Vec::new();
    for id in tree
        .ids()
        .filter(|&id| tree[id].kind == Kind::Element && split_name(&text[tree.name(id, text).range()]).0 == prefix)
    {
        let skipped = if prefix.is_empty() { 0 } else { prefix.len() as u32 + 1 };
        let (name, node) = (tree.name(id, text), &tree[id]);
        spans.push(Span::new(name.start + skipped, name.end));
        spans.push(Span::new(node.span.end.min(node.inner.end + "</".len() as u32 + skipped), node.span.end));
        for attribute in tree.attributes(id) {
            let is_namespace = tree[attribute].kind == Kind::Namespace;
            spans.extend((!is_namespace).then(|| tree.name(attribute, text)));
            spans.extend((text[tree[attribute].inner.range()] == *NAMESPACE).then_some(tree[attribute].inner));
        }
    }
    spans
}
