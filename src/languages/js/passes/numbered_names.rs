//! Counts a generator's variables afresh, so that `var00317` and `var02280` become `var1` and `var2`.

use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::js::scripts::Scripts;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Span};

const RISK: f32 = 0.05;
/// A shorter number may mean something to a reader, as in `md5` or `utf16`.
const FEWEST_DIGITS: usize = 4;
/// In bytes. Finding a free name takes a search of the text, and nobody reads a larger result.
const LARGEST_CASE: usize = 16 * 1024;

pub(super) const RENUMBER: Rewriter = Rewriter {
    spec: Spec {
        name: "js-numbered-names",
        step: "tidying",
        skip: Some(Skip::Tidy),
        stage: Stage::EVALUATE,
        effect: Effect::KeepsMeaning,
    },
    find: renumbered,
};

fn renumbered(document: &Document) -> Vec<Rewrite> {
    if document.size().bytes > LARGEST_CASE {
        return Vec::new();
    }
    let (scripts, mut ops, mut number) = (Scripts::new(document), Vec::<Op>::new(), 0);
    for (definition, uses) in scripts.definitions().filter(|&(id, _)| document[id].kind == Kind::Part) {
        let (file, label) = (uses[0].statement.file, uses[0].label);
        let name = document.source(file).slice(label);
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_variable = document.text(definition).split('=').next().is_some_and(|it| it.trim_ascii() == name);
        if !is_variable || name.len() - stem.len() < FEWEST_DIGITS {
            continue;
        }
        let is_free = |short: &String| document.sources().all(|(_, source)| !has_word(&source.text, short));
        let mut names = std::iter::repeat_with(|| {
            number += 1;
            format!("{stem}{number}")
        });
        let Some(short) = names.find(is_free) else { continue };
        let start = document[definition].span.start;
        let declared = (definition.file, Span::new(start, start + label.len()));
        let places = uses.iter().map(|used| (used.statement.file, used.label)).chain([declared]);
        ops.extend(places.map(|(file, span)| replace(file, span, vec![Piece::Text(short.clone())])));
    }
    Vec::from_iter((!ops.is_empty()).then(|| Rewrite::new(Id::root(0), "number the variables afresh", RISK, ops)))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !crate::languages::shared::is_in_identifier(c)).any(|it| it == word)
}
