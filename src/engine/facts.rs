//! What a trace has shown. A fact only suggests moves, and the test decides.

use rustc_hash::FxHashMap;

use crate::document::{Document, Key};

/// What one node did in the traced run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    NeverRan,
    /// A block was entered.
    Ran,
    /// An expression was always true, or always false. `literal` is its only value, if that can be written.
    Always {
        truth: bool,
        literal: Option<String>,
    },
}

pub(crate) type Facts = FxHashMap<Key, Fact>;

/// The text of the one value that an expression had, where a pass would otherwise have to guess it.
pub(crate) type Values = FxHashMap<Key, String>;

pub(crate) struct Traced {
    /// The document without what never ran, if that reproduces the failure.
    pub smaller: Option<Document>,
    /// `None` if the trace is not to be trusted.
    pub facts: Option<Facts>,
    /// These need no trust, since a wrong one costs no more than a wrong guess.
    pub values: Values,
}
