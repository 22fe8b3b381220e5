//! Putting a function's body or a variable's value in the places of its uses.

use crate::document::Document;
use crate::edit::{Id, Op, Piece, Splice};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::inline;
use crate::passes::rewrite::{Rewriter, replace};
use crate::syntax::{Kind, Mention, Space, Span};

/// Inlines functions, methods and variables.
pub(super) const INLINE: Rewriter = Rewriter {
    spec: Spec {
        name: "js-inline",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::Simplify,
        effect: Effect::KeepsMeaning,
    },
    find: |document| inline::definitions(document, Space::Script, script),
};

fn script(document: &Document, id: Id, file: u32, mention: &Mention) -> Option<Op> {
    let (value, site) = (document.children(id).last()?, document.source(file));
    let statement = site.tree[mention.node].span;
    let (before, after) = (
        site.text.get(statement.start as usize..mention.label.start as usize)?,
        &site.text[mention.label.end as usize..],
    );
    let is_call = before.chars().all(|c| c.is_alphanumeric() || "._$".contains(c)) && after.starts_with('(');
    let is_assigned = after.trim_start().strip_prefix('=').is_some_and(|rest| !rest.starts_with('='));
    let is_variable = !before.ends_with('.') && !is_assigned && !document.text(id).split('=').next()?.contains(':');
    let body = [value].into_iter().chain(document.children(value).last()).find(|&it| document[it].kind == Kind::Block);
    match body {
        Some(body) if is_call => {
            Some(replace(file, statement, vec![Piece::Copy(id.file, document[body].inner), ";".into()]))
        }
        _ if !is_variable => None,
        // A function that is called where it stands is harder to read than one with a name.
        Some(_) if after.starts_with('(') => None,
        Some(body) if body == value => {
            let function = Span::new(
                document.children(id).next().map(|parameters| document[parameters].span.start)?,
                document[id].span.end,
            );
            Some(replace(file, mention.label, vec!["function".into(), Piece::Copy(id.file, function)]))
        }
        _ => Some(Op::splice(
            file,
            Splice::replace(mention.label, inline::operand(document, value, false)).between_tokens(true),
        )),
    }
}
