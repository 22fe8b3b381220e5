//! Putting a function's expression in the places of its calls, with the arguments for its parameters.

use super::Instruction;
use crate::document::Document;
use crate::edit::{Id, Op, Piece, Splice};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::xslt::keywords::prefix;
use crate::passes::inline;
use crate::passes::rewrite::Rewriter;
use crate::syntax::{Kind, Mention, Space, Span};

/// With several calls the text may grow, until the copies have lost what they do not need.
pub(super) const INLINE: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-inline-functions",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::USES,
        effect: Effect::MayGrow,
    },
    find: |document| inline::definitions(document, Space::Declaration, inlined_call),
};

/// `None` unless the function is no more than its parameters and one instruction that selects.
fn inlined_call(document: &Document, id: Id, file: u32, call: &Mention) -> Option<Op> {
    let source = document.source(id.file);
    let function =
        Instruction::at(source, prefix(&source.tree, &source.text)?, id).filter(|it| it.name == "function")?;
    let parameters: Vec<&str> = function.children("param").filter_map(|it| it.get("name")).collect();
    let call = Id { file, node: call.node };
    let arguments: Vec<Id> = document.children(call).collect();
    let is_plain = function.content().count() == parameters.len() + 1 && arguments.len() == parameters.len();
    let result =
        function.other(function.content().last()?).filter(|_| is_plain && document.text(call).ends_with(')'))?;
    let expression = source.tree.descendants(source.attribute(result.id.node, "select")?).nth(1)?;
    let whole = source.tree[expression].span;

    let is_variable = |it: &&Mention| it.symbol.space == Space::Variable && whole.covers(it.label);
    let mut variables: Vec<Span> = source.tree.mentions.iter().filter(is_variable).map(|it| it.label).collect();
    variables.sort_unstable();
    let is_alone = document[call.at(document[call].parent)].kind == Kind::Value;
    let (open, close) = if is_alone { ("", "") } else { ("(", ")") };
    let (mut pieces, mut copied): (Vec<Piece>, u32) = (vec![open.into()], whole.start);
    for label in variables {
        let name = source.slice(label).trim_start_matches('$');
        if let Some(position) = parameters.iter().position(|parameter| *parameter == name) {
            pieces.push(result.copy(Span::new(copied, label.start)));
            pieces.extend(inline::operand(document, arguments[position], false));
            copied = label.end;
        }
    }
    pieces.extend([result.copy(Span::new(copied, whole.end)), close.into()]);
    Some(Op::splice(file, Splice::replace(document[call].span, pieces).between_tokens(true)))
}
