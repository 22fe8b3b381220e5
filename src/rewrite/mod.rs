//! Edits that take knowledge of a language: the rewrites that an expert would make by hand.

mod files;
mod layout;
mod names;
mod rename;
mod tidy;
mod xslt;

pub(crate) use self::layout::laid_out;
use crate::document::{Document, Key};
use crate::edit::{Id, Op, Piece, Splice};
use crate::syntax::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Makes fewer files. The shortcuts include these.
    Files,
    /// Reaches the failure by a shorter way, which makes whole parts needless.
    Shortcut,
    /// Says the same in fewer bytes.
    Simplify,
    /// Puts a result for a calculation, which makes what it read needless.
    Evaluate,
    /// Changes only the layout.
    Tidy,
    Rename,
}

pub(crate) struct Rewrite {
    /// The node that it is about.
    pub id: Id,
    /// Tells apart the rewrites of one node that have the same words.
    pub variant: Key,
    pub words: &'static str,
    pub ops: Vec<Op>,
    /// The chance that the failure does not survive it.
    pub risk: f32,
    /// It does not combine with other rewrites.
    pub is_solo: bool,
}

impl Rewrite {
    fn new(id: Id, words: &'static str, risk: f32, ops: Vec<Op>) -> Self {
        Self { id, variant: 0, words, ops, risk, is_solo: false }
    }

    fn solo(self, variant: Key) -> Self {
        Self { variant, is_solo: true, ..self }
    }
}

pub(crate) fn find(document: &Document, purpose: Purpose) -> Vec<Rewrite> {
    let finders: &[fn(&Document) -> Vec<Rewrite>] = match purpose {
        Purpose::Files => &[files::inlined],
        Purpose::Shortcut => &[files::inlined, xslt::shortcuts, names::loop_bounds],
        Purpose::Simplify => &[names::inlined, xslt::stand_ins, xslt::shorter_forms],
        Purpose::Evaluate => &[xslt::folded],
        Purpose::Tidy => &[tidy::all],
        Purpose::Rename => &[rename::all],
    };
    finders.iter().flat_map(|finder| finder(document)).collect()
}

fn replace(file: u32, span: Span, with: Vec<Piece>) -> Op {
    Op::splice(file, Splice::replace(span, with))
}
