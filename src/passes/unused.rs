//! Definitions that nothing uses, and uses that only seemed needed.

use crate::Outcome;
use crate::document::Document;
use crate::edit::{Id, Op};
use crate::engine::{Action, Context, Effect, Knowledge, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Kind, Space, Spaces};

/// The risk of removing the unused definitions of each space. Unused prefixes go with the other attributes.
const RISKS: [(Space, f32); 11] = [
    (Space::Argument, 0.03),
    (Space::Entity, 0.03),
    (Space::File, 0.05),
    (Space::Selector, 0.05),
    (Space::Declaration, 0.05),
    (Space::Mode, 0.05),
    (Space::Variable, 0.08),
    (Space::Template, 0.08),
    (Space::Markup, 0.1),
    (Space::Component, 0.15),
    (Space::Script, 0.25),
];
const RISK_OF_REMOVING_A_USE: f32 = 0.8;

/// Removes all that nothing refers to. Once that is accepted, each definition goes with its last use.
pub(super) struct Unused;

impl Pass for Unused {
    fn spec(&self) -> Spec {
        let step = "removing comments and what is unused";
        Spec { name: "unused", step, skip: Some(Skip::Unused), stage: Stage::CLUTTER, effect: Effect::RemovesOnly }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        sweeps(cx.document, cx.knowledge)
    }
}

/// A move for each space that has unused definitions.
fn sweeps(document: &Document, knowledge: &Knowledge) -> Vec<Move> {
    let (unused, mut found) = (document.unused(knowledge.collected_spaces()), Spaces::default());
    for (file, source) in document.sources().filter(|_| !unused.is_empty()) {
        for definition in &source.tree.definitions {
            if unused.binary_search(&Id { file, node: definition.node }).is_ok() {
                found = found.with(definition.symbol.space);
            }
        }
    }
    let sweep = |(space, risk)| {
        let (key, action) = (Knowledge::key_of_collecting(space), Action::Collect(space));
        Move { key, id: Id::root(0), action, risk, class: 0, gain: 1, is_solo: false }.in_class("unused")
    };
    RISKS.into_iter().filter(|&(space, _)| found.contains(space)).map(sweep).collect()
}

/// Removes a use and keeps its definition, since the failure may lie in one that is compiled and never run.
pub(super) struct Uses;

impl Pass for Uses {
    fn spec(&self) -> Spec {
        let step = "checking what is left";
        Spec { name: "uses", step, skip: Some(Skip::Prune), stage: Stage::USES, effect: Effect::RemovesOnly }
    }

    /// Only the first use in a chain of definitions is tried: if that one is needed, the chain does run.
    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let is_first_and_bare = |&user: &Id| {
            let tree = &cx.document.source(user.file).tree;
            let mut around = std::iter::once(user.node).chain(tree.ancestors(user.node));
            cx.document.can_remove(user)
                && !around.any(|node| node != 0 && cx.outline.goes_with_last_use(user.at(node)))
                && tree.content(user.node).all(|child| tree[child].kind != Kind::Element)
        };
        let remove = |user: Id| {
            let removal = Move::edit(cx, "use", user, [Op::Remove(user)], RISK_OF_REMOVING_A_USE);
            removal.described("keep what is used by, and remove").solo()
        };
        cx.outline.users().filter(is_first_and_bare).map(remove).collect()
    }

    /// The failure has shown that it needs the definitions that are unused now.
    fn learn(&self, _: &[Move], outcome: Outcome, document: &Document, knowledge: &mut Knowledge) {
        if outcome == Outcome::Fails {
            for sweep in sweeps(document, knowledge) {
                knowledge.reject(document, &sweep, None);
            }
        }
    }
}
