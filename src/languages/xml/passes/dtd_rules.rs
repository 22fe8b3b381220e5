//! Loosens the rules of a DTD, so that later cuts leave the document valid.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Move, Pass, Phase, Price, Skip, Spec, Stage, Strictness};
use crate::passes::rewrite::replace;
use crate::syntax::{Coupling, Kind, Space, Span, fixed_pattern};

/// The chance that the failure is a breach of one of these rules.
const RISK: f32 = 0.3;

/// The chance that the program reads the declarations.
const RISK_OF_ALL: f32 = 0.5;

pub(super) struct DtdRules;

impl Pass for DtdRules {
    fn spec(&self) -> Spec {
        let stage = Stage::new(Phase::Sweeps, 25, Price::Free);
        Spec {
            name: "dtd-rules",
            step: "loosening the DTD",
            skip: Some(Skip::Prune),
            stage,
            effect: Effect::RemovesOnly,
        }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let document = cx.document;
        if cx.knowledge.strictness() == Strictness::Unknown || document.coupling() != Coupling::Tight {
            return Vec::new();
        }
        let mut moves = Vec::from_iter(removal_of_all(cx));
        let loosenings: Vec<(Id, Op)> = document.ids().filter_map(|id| Some((id, loosening(document, id)?))).collect();
        let risk = RISK / cx.starting_size("dtd-rules", loosenings.len() as f32);
        moves.extend(loosenings.into_iter().map(|(id, op)| Move::edit(cx, "loosen", id, [op], risk)));
        moves
    }
}

/// The search leaves a declaration alone while it is in use, so this finds out whether the program reads any.
fn removal_of_all(cx: &Context<'_>) -> Option<Move> {
    let declarations = cx.document.sources().flat_map(|(file, source)| {
        let of_markup = source.tree.definitions.iter().filter(|it| it.symbol.space == Space::Markup);
        of_markup.map(move |definition| Id { file, node: definition.node })
    });
    let mut whole: Vec<Id> = declarations.filter(|&id| cx.document.text(id).starts_with("<!")).collect();
    whole.dedup();
    let ops: Vec<Op> = whole.iter().copied().map(Op::Remove).collect();
    let removal = Move::edit(cx, "remove all declarations like", *whole.first()?, ops, RISK_OF_ALL);
    Some(removal.keyed("dtd-rules").solo())
}

/// Lets an element hold anything, or makes an attribute optional and takes its default away.
fn loosening(document: &Document, id: Id) -> Option<Op> {
    static RULES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        [
            (fixed_pattern(r"^<!ELEMENT\s+\S+\s+(\([^>]*[^>\s])\s*>$"), "ANY"),
            (fixed_pattern(r"\s(#REQUIRED)$"), "#IMPLIED"),
            (fixed_pattern(r#"(?s)^\s+\S+\s+(.*["'])$"#), "CDATA #IMPLIED"),
        ]
    });
    let tree = &document.source(id.file).tree;
    let is_in_doctype = || tree.ancestors(id.node).nth(2).is_some();
    if document[id].kind != Kind::Declaration || !tree.is_leaf(id.node) || !is_in_doctype() {
        return None;
    }
    let text = document.text(id);
    let (rule, looser) = RULES.iter().find_map(|(rule, looser)| Some((rule.captures(text)?.get(1)?, *looser)))?;
    let start = document[id].span.start as usize;
    let span = Span::from(start + rule.start()..start + rule.end());
    (rule.len() > looser.len()).then(|| replace(id.file, span, vec![looser.into()]))
}
