//! Working out what literals add up to: `"a" + "b"` becomes `"ab"`, and `2 * 8` becomes `16`.

use super::inlining;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stage;
use crate::languages::js::scripts::Scripts;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Flags, Kind, Span};

const RISK: f32 = 0.02;

pub(super) const FOLD: Rewriter = Rewriter { spec: inlining("js-constants", Stage::EVALUATE), find: folded };

fn folded(document: &Document) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let rewrite = |id: Id| {
        let operands = scripts.parts(id);
        let ops = match calculated(document, &operands) {
            Some(number) => vec![scripts.replace(id, vec![number.to_string().as_str().into()])],
            None => operands.windows(2).filter_map(|pair| joined(document, pair[0], pair[1])).collect(),
        };
        (!ops.is_empty()).then(|| Rewrite::new(id, "work out", RISK, ops))
    };
    scripts.nodes(Kind::Expression).filter(|&id| document[id].is(Flags::NEEDS_ITEM)).filter_map(rewrite).collect()
}

fn operator(document: &Document, left: Id, right: Id) -> &str {
    document.source(left.file).slice(Span::new(document[left].span.end, document[right].span.start)).trim_ascii()
}

/// Whole numbers of 32 bits are exact in JavaScript too. A leading zero would make one octal.
fn calculated(document: &Document, operands: &[Id]) -> Option<u32> {
    let number = |id: Id| document.text(id).parse::<u32>().ok().filter(|it| it.to_string() == document.text(id));
    operands.windows(2).try_fold(number(*operands.first()?)?, |left, pair| match operator(document, pair[0], pair[1]) {
        "+" => left.checked_add(number(pair[1])?),
        "-" => left.checked_sub(number(pair[1])?),
        "*" => left.checked_mul(number(pair[1])?),
        _ => None,
    })
}

/// Cuts what stands between the contents of two strings with the same quotes.
fn joined(document: &Document, left: Id, right: Id) -> Option<Op> {
    let quote =
        |id: Id| document.text(id).chars().next().filter(|it| document[id].is(Flags::TEXTUAL) && "\"'".contains(*it));
    let between = Span::new(document[left].inner.end, document[right].inner.start);
    (quote(left)? == quote(right)? && operator(document, left, right) == "+")
        .then(|| replace(left.file, between, Vec::new()))
}
