//! Removing a parameter that nothing reads together with its arguments, so that the later ones keep their places.

use super::{RISK_IF_MOVED, RISK_IF_SAFE, inlining};
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::Stage;
use crate::languages::js::scripts::{Scripts, Use};
use crate::passes::rewrite::{Rewrite, Rewriter};

pub(super) const UNUSED: Rewriter = Rewriter { spec: inlining("js-parameters", Stage::EVALUATE), find: unused };

fn unused(document: &Document) -> Vec<Rewrite> {
    let scripts = &Scripts::new(document);
    let of_function = |(definition, uses): (Id, &[Use])| {
        let (calls, function) = (scripts.calls(uses)?, scripts.function_defined_by(definition)?);
        let is_unread =
            |&(_, parameter): &(usize, Id)| scripts.uses_of_parameter(parameter).is_some_and(|it| it.is_empty());
        let removal = move |(at, parameter): (usize, Id)| {
            let arguments: Vec<Id> = calls.iter().filter_map(|call| call.arguments.get(at).copied()).collect();
            let risk = if arguments.iter().all(|&it| scripts.may_repeat(it)) { RISK_IF_SAFE } else { RISK_IF_MOVED };
            let ops = arguments.into_iter().chain([parameter]).map(Op::Remove).collect();
            Rewrite::new(parameter, "remove with its arguments", risk, ops)
        };
        Some(function.parameters.into_iter().enumerate().filter(is_unread).map(removal).collect::<Vec<_>>())
    };
    scripts.sole_definitions().filter_map(of_function).flatten().collect()
}
