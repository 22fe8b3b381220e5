//! The simplest kind of pass: one that reads only the document, and not what the search has learnt.

use crate::document::{Document, Key};
use crate::edit::{Id, Op, Piece, Splice};
use crate::engine::{Context, Move, Pass, Phase, Spec};
use crate::syntax::Span;

pub(crate) struct Rewriter {
    pub spec: Spec,
    pub find: fn(&Document) -> Vec<Rewrite>,
}

pub(crate) struct Rewrite {
    /// The node that it is about.
    pub id: Id,
    /// Tells apart the rewrites that one pass has for one node.
    pub variant: Key,
    /// For people who watch the search. The node's text follows them.
    pub words: &'static str,
    pub ops: Vec<Op>,
    /// The chance that it is rejected.
    pub risk: f32,
    /// It does not combine with other rewrites.
    pub is_solo: bool,
}

impl Rewrite {
    pub fn new(id: Id, words: &'static str, risk: f32, ops: Vec<Op>) -> Self {
        Self { id, variant: 0, words, ops, risk, is_solo: false }
    }

    pub fn solo(self, variant: Key) -> Self {
        Self { variant, is_solo: true, ..self }
    }
}

impl Pass for Rewriter {
    fn spec(&self) -> Spec {
        self.spec
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let as_move = |Rewrite { id, variant, words, ops, risk, is_solo }| {
            Move::edit(cx, self.spec.name, id, ops, risk).described(words).variant(variant).solo_if(is_solo)
        };
        // Pruning may yet take away a node that is not known to be needed, and then the run would be wasted.
        let is_due = |rewrite: &Rewrite| self.spec.stage.phase >= Phase::Finish || cx.outline.is_needed(rewrite.id);
        (self.find)(cx.document).into_iter().filter(is_due).map(as_move).collect()
    }
}

pub(crate) fn replace(file: u32, span: Span, with: Vec<Piece>) -> Op {
    Op::splice(file, Splice::replace(span, with))
}
