//! Shorter ways to write an instruction.

use super::{Instruction, instructions};
use crate::document::Document;
use crate::edit::{Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Span};

/// Writes an instruction in a shorter way.
pub(super) const SHORTER_FORMS: Rewriter = Rewriter {
    spec: Spec {
        name: "xslt-forms",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SIMPLIFY,
        effect: Effect::KeepsMeaning,
    },
    find: shorter_forms,
};

fn shorter_forms(document: &Document) -> Vec<Rewrite> {
    let shorter = |it: Instruction<'_>| Some(Rewrite::new(it.id, "shorten", 0.1, shorter_form(it)?).solo(0));
    instructions(document).into_iter().filter_map(shorter).collect()
}

fn shorter_form(it: Instruction<'_>) -> Option<Vec<Op>> {
    let tree = &it.source.tree;
    let is_plain = |name: &&str| !name.contains('{') && tree.attributes(it.id.node).count() == 1;
    let select = |value_of: Instruction<'_>| it.source.attribute(value_of.id.node, "select");
    let with = match it.name {
        "choose" => it.only_child("when")?.renamed("if"),
        "element" => {
            let name = it.get("name").filter(is_plain)?;
            vec![Piece::Text(format!("<{name}>")), it.copy(it.inner()), Piece::Text(format!("</{name}>"))]
        }
        // Nothing can use it, so the failure needs only that its value is worked out.
        "variable" if it.content().next().is_none() && is_last_in_body(it) => {
            vec![Piece::Text(format!("<{}value-of", it.prefix)), it.copy(tree[select(it)?].span), "/>".into()]
        }
        "variable" | "param" | "with-param" => {
            let select = select(it.only_child("value-of").or_else(|| it.only_child("copy-of"))?)?;
            vec![it.copy(Span::new(it.span().start, it.inner().start - 1)), it.copy(tree[select].span), "/>".into()]
        }
        "attribute" => {
            let (name, parent) = (it.get("name").filter(is_plain)?, it.id.at(tree[it.id.node].parent));
            let value = match it.only_child("value-of").and_then(select) {
                Some(select) => vec!["{".into(), it.copy(tree[select].inner), "}".into()],
                None => vec![it.copy(it.inner())],
            };
            let attribute = [vec![Piece::Text(format!(" {name}=\""))], value, vec!["\"".into()]].concat();
            let add = replace(parent.file, Span::at(tree[parent.node].inner.start - 1), attribute);
            return it.other(parent.node).is_none().then(|| vec![add, Op::Remove(it.id)]);
        }
        _ => return None,
    };
    Some(vec![it.becomes(with)])
}

fn is_last_in_body(it: Instruction<'_>) -> bool {
    let tree = &it.source.tree;
    let parent = tree[it.id.node].parent;
    let last = tree.content(parent).filter(|&sibling| tree[sibling].kind != Kind::Space).last();
    last == Some(it.id.node) && Some(parent) != tree.root_element()
}
