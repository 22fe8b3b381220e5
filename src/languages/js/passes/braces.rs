//! `if (a) { b(); }` becomes `if (a) b();`.

use super::inlining;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stage;
use crate::languages::js::scripts::Scripts;
use crate::passes::rewrite::{Rewrite, Rewriter};
use crate::syntax::{Kind, Shape};

const RISK: f32 = 0.005;

pub(super) const DROP: Rewriter = Rewriter { spec: inlining("js-braces", Stage::EVALUATE), find: around_one_statement };

fn around_one_statement(document: &Document) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let rewrite = |block: Id| {
        let [only] = document.children(block).collect::<Vec<_>>()[..] else { return None };
        // An `else` after the block would pass to an `if` within it.
        let may_take_else = scripts.after(block.file, document[block].span).starts_with("else")
            && scripts.within(only).any(|it| scripts.rule(it) == "if_statement");
        let is_plain = document[block].shape == Shape::Statement && document[only].shape == Shape::Statement;
        (is_plain && !may_take_else).then(|| Rewrite::new(block, "unwrap", RISK, vec![Op::Hoist(block, only.node)]))
    };
    scripts.nodes(Kind::Block).filter_map(rewrite).collect()
}
