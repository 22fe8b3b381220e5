//! Shorter names and numbers, changed in the same way wherever they stand.

use std::collections::BTreeMap;

use super::rewrite::{Rewrite, Rewriter, replace};
use crate::engine::{Effect, Spec, Stage};

use crate::document::{Document, key_of};
use crate::edit::{Id, Piece};
use crate::syntax::Span;

pub(super) const RENAME: Rewriter = Rewriter {
    spec: Spec {
        name: "rename",
        step: "shortening names",
        skip: None,
        stage: Stage::RENAME,
        effect: Effect::Normalizes,
    },
    find: all,
};

fn all(document: &Document) -> Vec<Rewrite> {
    let mut words: BTreeMap<&str, Vec<(u32, Span)>> = BTreeMap::new();
    for (file, source) in document.sources() {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte) || !byte.is_ascii();
        let (fixed, mut at) = (source.language().keywords(&source.tree, &source.text), 0);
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
        // Any digit above 1 gives way too, so that two reports of one bug read the same.
        let is_simpler = word.len() > short.len() || (short == "1" && *word > "1");
        (is_simpler && *word != "xmlns")
            .then(|| Rewrite::new(Id::root(0), "shorten a name", 0.6, ops).solo(key_of(word)))
    };
    words.iter().filter_map(rename).collect()
}
