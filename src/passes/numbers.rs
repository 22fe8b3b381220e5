//! Rounds the long fractions that drawing programs write: `8.000000px` becomes `8px`.

use super::rewrite::{Rewrite, Rewriter, replace};
use crate::document::Document;
use crate::edit::Id;
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::syntax::Flags;

const RISK: f32 = 0.05;
/// People write fewer digits after the point than this.
const LONG_FRACTION: usize = 5;

pub(super) const ROUND: Rewriter = Rewriter {
    spec: Spec {
        name: "numbers",
        step: "tidying",
        skip: Some(Skip::Values),
        stage: Stage::TIDY,
        effect: Effect::KeepsMeaning,
    },
    find: |document| document.ids().filter_map(|id| rounded(document, id)).collect(),
};

fn rounded(document: &Document, id: Id) -> Option<Rewrite> {
    let (source, node) = (document.source(id.file), &document[id]);
    let text = source.slice(node.inner);
    if !node.is(Flags::TEXTUAL) || source.touches_kept(node.inner) {
        return None;
    }
    let (number, unit) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').len());
    let value: f64 =
        number.parse().ok().filter(|_| number.split_once('.').is_some_and(|it| it.1.len() >= LONG_FRACTION))?;
    let short = format!("{value:.2}");
    let short = format!("{}{unit}", short.trim_end_matches('0').trim_end_matches('.'));
    Some(Rewrite::new(id, "round", RISK, vec![replace(id.file, node.inner, vec![short.as_str().into()])]))
}
