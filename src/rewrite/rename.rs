//! Shorter names and numbers, changed in the same way wherever they stand.

use std::collections::BTreeMap;

use super::{Rewrite, replace, xslt};
use crate::document::{Document, Source, key_of};
use crate::edit::{Id, Piece};
use crate::languages::{XSLT_NAMESPACE, split_name};
use crate::syntax::{Kind, Span};

pub(super) fn all(document: &Document) -> Vec<Rewrite> {
    let mut words: BTreeMap<&str, Vec<(u32, Span)>> = BTreeMap::new();
    for (file, source) in document.sources() {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte) || !byte.is_ascii();
        let (fixed, mut at) = (language(source), 0);
        for run in source.text.as_bytes().chunk_by(|one, other| is_word(one) == is_word(other)) {
            let span = Span::from(at..at + run.len());
            at += run.len();
            let is_reference =
                source.text[..span.start as usize].ends_with(['&', '#']) && source.text[at..].starts_with(';');
            if is_word(&run[0]) && !is_reference && !fixed.iter().any(|it| it.covers(span)) {
                words.entry(source.slice(span)).or_default().push((file, span));
            }
        }
    }
    let letter = ('a'..='z').map(String::from).find(|letter| !words.contains_key(letter.as_str()));
    let rename = |(word, places): (&&str, &Vec<(u32, Span)>)| {
        let short = if word.bytes().all(|byte| byte.is_ascii_digit()) { "1".to_owned() } else { letter.clone()? };
        let ops = places.iter().map(|&(file, span)| replace(file, span, vec![Piece::Text(short.clone())])).collect();
        (word.len() > 1 && *word != "xmlns")
            .then(|| Rewrite::new(Id::root(0), "shorten a name", 0.6, ops).solo(key_of(word)))
    };
    words.iter().filter_map(rename).collect()
}

/// The words of XSLT itself, which no test lets change. Its prefix may.
fn language(source: &Source) -> Vec<Span> {
    let tree = &source.tree;
    let Some(prefix) = xslt::prefix(source) else { return Vec::new() };
    let mut spans = Vec::new();
    for id in tree.ids().filter(|&id| tree[id].kind == Kind::Element && split_name(source.name(id)).0 == prefix) {
        let skipped = if prefix.is_empty() { 0 } else { prefix.len() as u32 + 1 };
        let (name, node) = (tree.name(id, &source.text), &tree[id]);
        spans.push(Span::new(name.start + skipped, name.end));
        spans.push(Span::new(node.span.end.min(node.inner.end + "</".len() as u32 + skipped), node.span.end));
        for attribute in tree.attributes(id) {
            let is_namespace = tree[attribute].kind == Kind::Namespace;
            spans.extend((!is_namespace).then(|| tree.name(attribute, &source.text)));
            spans.extend((source.slice(tree[attribute].inner) == XSLT_NAMESPACE).then_some(tree[attribute].inner));
        }
    }
    spans
}
