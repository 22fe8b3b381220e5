//! Edits: what to do to nodes, and the cuts in the text that follow from it.

mod compile;
mod lists;
mod prefixes;
mod splice;

pub(crate) use compile::{Completion, compile};
pub(crate) use splice::{Piece, Splice};

use crate::syntax::NodeId;

/// A node of one of a case's files. A file keeps its number when others are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id {
    pub file: u32,
    pub node: NodeId,
}

impl Id {
    pub fn root(file: u32) -> Self {
        Self { file, node: 0 }
    }

    /// Another node of the same file.
    pub fn at(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

/// Operations on one tree combine freely: one within a part that another removes has no effect.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Removes the node, or puts its smallest valid form in its place. For a root, drops the file.
    Remove(Id),
    /// Replaces the node by this descendant.
    Hoist(Id, NodeId),
    /// Replaces the node by the content of this node, which is itself or a descendant.
    Lift(Id, NodeId),
    Splice(u32, Box<Splice>),
}

impl Op {
    pub fn splice(file: u32, splice: Splice) -> Self {
        Self::Splice(file, Box::new(splice))
    }

    pub fn file(&self) -> u32 {
        match self {
            Self::Remove(id) | Self::Hoist(id, _) | Self::Lift(id, _) => id.file,
            Self::Splice(file, _) => *file,
        }
    }
}
