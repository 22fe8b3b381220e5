//! Rewrites a script to what a trace has seen it do: a test that always gave one answer goes, and so does a method
//! that was never called. A call of the case's own function that always gave one value makes way for that value.

use crate::edit::{Id, Op};
use crate::engine::{Context, Effect, Fact, Move, Pass, Phase, Price, Skip, Spec, Stage};
use crate::languages::js::forms::{self, Declarations, Form};
use crate::languages::js::scripts::Scripts;
use crate::syntax::{Kind, Removal};

const STAGE: Stage = Stage::new(Phase::Sweeps, 50, Price::ByGain).observed();

/// Even a plain test may work on the page, as reading a size does.
const RISK_OF_A_PLAIN_TEST: f32 = 0.002;
const RISK_OF_A_TEST_WITH_A_CALL: f32 = 0.03;
/// A method may only be looked at, or copied.
const RISK_OF_A_METHOD: f32 = 0.005;
const RISK_OF_A_VALUE: f32 = 0.05;

pub(super) struct Observed;

impl Pass for Observed {
    fn spec(&self) -> Spec {
        let step = "following a trace";
        Spec { name: "js-observed", step, skip: Some(Skip::Trace), stage: STAGE, effect: Effect::Removes }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        if cx.knowledge.facts.is_empty() || cx.outline.has_deferred_libraries() {
            return Vec::new();
        }
        let scripts = &Scripts::new(cx.document);
        let reader = Reader { cx, scripts, declarations: Declarations::new(scripts) };
        let nodes = scripts.roots().flat_map(|script| scripts.within(script).skip(1));
        let mut moves: Vec<Move> = nodes.flat_map(|id| reader.moves(id)).collect();
        moves.sort_by(|one, other| one.risk.total_cmp(&other.risk));
        moves
    }
}

struct Reader<'a> {
    cx: &'a Context<'a>,
    scripts: &'a Scripts<'a>,
    declarations: Declarations,
}

impl Reader<'_> {
    fn moves(&self, id: Id) -> Vec<Move> {
        let (cx, scripts) = (self.cx, self.scripts);
        let removal = |risk: f32, class: &str| Move::removal(cx, id, risk).in_class(class);
        let course = match Form::of(scripts, id) {
            Form::Choice { test, then, otherwise } => self.choice(id, test, [otherwise, Some(then)]),
            Form::Chain { operands, goes_on_if } => {
                let earlier = operands[..operands.len() - 1].iter().filter(|&&it| self.truth(it) == Some(goes_on_if));
                return earlier.filter_map(|&it| self.without_test(it, Move::removal(cx, it, 0.0))).collect();
            }
            Form::Loop { body } if self.never_ran(body) && !self.declarations.reach_out_of(scripts, id) => {
                Some(removal(RISK_OF_A_TEST_WITH_A_CALL, "idle loops"))
            }
            Form::Try { body, handler } if self.never_ran(handler) && !self.never_ran(body) => {
                Some(self.hoist(id, body, RISK_OF_A_PLAIN_TEST))
            }
            _ if self.is_method_never_called(id) => Some(removal(RISK_OF_A_METHOD, "idle methods")),
            _ => self.value(id),
        };
        Vec::from_iter(course)
    }

    fn fact(&self, id: Id) -> Option<&Fact> {
        self.cx.knowledge.facts.get(&self.cx.document.key(id))
    }

    fn never_ran(&self, id: Id) -> bool {
        self.fact(id) == Some(&Fact::NeverRan)
    }

    fn truth(&self, test: Id) -> Option<bool> {
        match (self.fact(test), self.cx.document.text(test)) {
            (Some(Fact::Always { truth, .. }), _) => Some(*truth),
            // Other passes put this for a test.
            (_, "0") => Some(false),
            _ => None,
        }
    }

    /// The branches are in the order false, true.
    fn choice(&self, id: Id, test: Id, branches: [Option<Id>; 2]) -> Option<Move> {
        let truth = self.truth(test)?;
        let (taken, other) = (branches[usize::from(truth)], branches[usize::from(!truth)]);
        let next = taken.map_or_else(|| Move::removal(self.cx, id, 0.0), |taken| self.hoist(id, taken, 0.0));
        self.without_test(test, next)
            .filter(|_| !other.is_some_and(|it| self.declarations.reach_out_of(self.scripts, it)))
    }

    /// Gives a move by which `test` goes the risk of that.
    fn without_test(&self, test: Id, next: Move) -> Option<Move> {
        match forms::effect(self.scripts, test) {
            forms::Effect::None => Some(Move { risk: RISK_OF_A_PLAIN_TEST, ..next.in_class("plain tests") }),
            forms::Effect::Calls => {
                Some(Move { risk: RISK_OF_A_TEST_WITH_A_CALL, ..next.in_class("tests with calls") })
            }
            forms::Effect::Assigns => None,
        }
    }

    /// A block loses its braces where that changes the reach of no name.
    fn hoist(&self, id: Id, part: Id, risk: f32) -> Move {
        let document = self.cx.document;
        let is_local = |it: Id| {
            matches!(
                self.scripts.rule(it),
                "lexical_declaration" | "class_declaration" | "function_declaration" | "generator_function_declaration"
            )
        };
        let is_listed = document[part].kind == Kind::Block && document[id].removal == Removal::Cut;
        let lifts = is_listed && !document.children(part).any(is_local);
        let op = if lifts { Op::Lift(id, part.node) } else { Op::Hoist(id, part.node) };
        Move::edit(self.cx, "keep only what ran of", id, [op], risk)
    }

    fn value(&self, id: Id) -> Option<Move> {
        let Fact::Always { literal: Some(literal), .. } = self.fact(id)? else { return None };
        let op = self.scripts.replace(id, vec![literal.as_str().into()]);
        Some(Move::edit(self.cx, "put its result for", id, [op], RISK_OF_A_VALUE))
    }

    fn is_method_never_called(&self, id: Id) -> bool {
        let store = forms::store(self.scripts, id).filter(|store| store.targets.iter().all(|it| it.is_property));
        let function = store.and_then(|store| self.scripts.function(store.value?));
        function.is_some_and(|function| self.never_ran(function.body))
    }
}
