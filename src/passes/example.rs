//! The pass that `CONTRIBUTING.md` walks through. It puts `0` for each number in an attribute.

use crate::edit::{Id, Op, Splice};
use crate::engine::testing::reduce_with;
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage};
use crate::syntax::Kind;

/// The chance that the failure needs a number as it is.
const RISK: f32 = 0.1;

struct Zeros;

impl Pass for Zeros {
    fn spec(&self) -> Spec {
        let step = "putting zeros for numbers";
        Spec { name: "zeros", step, skip: Some(Skip::Values), stage: Stage::TEXT, effect: Effect::Respells }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let document = cx.document;
        let is_number = |&id: &Id| document[id].kind == Kind::Value && document.text(id).parse::<u64>().is_ok();
        let to_zero = |id: Id| {
            let splice = Splice::replace(document[id].span, vec!["0".into()]);
            Move::edit(cx, "put 0 for", id, [Op::splice(id.file, splice)], RISK)
        };
        document.ids().filter(is_number).map(to_zero).collect()
    }
}

#[test]
fn the_engine_finds_the_one_number_that_matters() {
    let xml = r#"<a p="10" q="20" r="30" s="40" t="50" u="60" v="70" w="80"/>"#;
    let (result, runs) = reduce_with(&[&Zeros], xml, |text| text.contains("30"));
    assert_eq!(result, r#"<a p="0" q="0" r="30" s="0" t="0" u="0" v="0" w="0"/>"#);
    assert_eq!(runs, 5);
}
