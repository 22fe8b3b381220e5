//! A move is one edit that a pass offers, with what is at stake.

use std::hash::Hash;
use std::sync::Arc;

use super::Context;
use crate::document::{Document, Key, key_of};
use crate::edit::{Id, Op, Piece};
use crate::syntax::Space;

#[derive(Clone)]
pub(crate) enum Action {
    Remove,
    /// The words are for people who watch the search.
    Edit(&'static str, Arc<[Op]>),
    /// Removes the definitions in this space that nothing mentions.
    Collect(Space),
}

#[derive(Clone)]
pub(crate) struct Move {
    /// Names the move from one version of the document to the next.
    pub key: Key,
    /// The node that it is about.
    pub id: Id,
    pub action: Action,
    /// The chance that it is rejected, before any experience with its class.
    pub risk: f32,
    /// Moves of a class share their experience.
    pub class: u32,
    /// The bytes that it saves.
    pub gain: u32,
    /// It does not combine with other moves.
    pub is_solo: bool,
}

impl Move {
    /// Removes a node. All passes that remove this node share what is learnt of that.
    pub fn removal(cx: &Context<'_>, id: Id, risk: f32) -> Self {
        let key = cx.knowledge.key(cx.document, id);
        Self { key, id, action: Action::Remove, risk, class: 0, gain: cx.document[id].span.len(), is_solo: false }
    }

    /// Any other edit of a node. `kind` tells it from the node's other edits, and is its class.
    pub fn edit(cx: &Context<'_>, kind: &'static str, id: Id, ops: impl Into<Arc<[Op]>>, risk: f32) -> Self {
        let (key, ops) = (key_of((kind, cx.document.key(id))), ops.into());
        let gain = ops.iter().map(|op| saving(cx.document, op)).sum::<i64>().clamp(1, u32::MAX.into()) as u32;
        Self { key, id, action: Action::Edit(kind, ops), risk, class: key_of(kind) as u32, gain, is_solo: false }
    }

    /// Gives an edit other words than its kind, for people who watch the search.
    pub fn described(mut self, words: &'static str) -> Self {
        if let Action::Edit(old, _) = &mut self.action {
            *old = words;
        }
        self
    }

    /// Tells it from the node's other edits of the same kind.
    pub fn variant(self, variant: impl Hash) -> Self {
        Self { key: key_of((self.key, variant)), ..self }
    }

    /// Names it by something other than its node.
    pub fn keyed(self, name: impl Hash) -> Self {
        Self { key: key_of(name), ..self }
    }

    pub fn in_class(self, class: impl Hash) -> Self {
        Self { class: key_of(class) as u32, ..self }
    }

    pub fn gaining(self, gain: u32) -> Self {
        Self { gain, ..self }
    }

    /// Makes it go in a run of its own.
    pub fn solo(self) -> Self {
        Self { is_solo: true, ..self }
    }

    pub fn solo_if(self, condition: bool) -> Self {
        Self { is_solo: condition, ..self }
    }
}

/// The bytes that an operation takes out, less those that it puts in.
fn saving(document: &Document, op: &Op) -> i64 {
    let length = |piece: &Piece| match piece {
        Piece::Text(text) => text.len() as i64,
        Piece::Copy(_, span) => span.len().into(),
    };
    match op {
        Op::Remove(id) => document[*id].span.len().into(),
        Op::Hoist(id, by) => (document[*id].span.len() - document[id.at(*by)].span.len()).into(),
        Op::Lift(id, of) => (document[*id].span.len() - document[id.at(*of)].inner.len()).into(),
        Op::Splice(_, splice) => i64::from(splice.span.len()) - splice.with.iter().map(length).sum::<i64>(),
    }
}
