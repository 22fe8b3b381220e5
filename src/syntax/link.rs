//! Links from one file, the host, to another, the guest.

use super::{NodeId, Span};

/// The URL of another file.
#[derive(Debug)]
pub(crate) struct Link {
    pub node: NodeId,
    pub url: String,
    pub kind: LinkKind,
    /// What the guest is taken for, whatever its name is.
    pub media_type: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LinkKind {
    /// What becomes of the guest depends on the node that names it.
    Named,
    /// The guest's content takes the place of the node.
    Included,
    /// A browser loads it, so a data URL could stand in this span.
    Loaded(Span),
}

/// The changes to a host that make one of its links needless.
#[derive(Default)]
pub(crate) struct Inlining {
    pub replaced: Vec<(Span, Vec<Inlined>)>,
    pub removed: Vec<NodeId>,
}

#[derive(Clone)]
pub(crate) enum Inlined {
    Text(String),
    /// A part of the guest's text.
    Guest(Span),
}

impl Inlining {
    pub fn replacing(span: Span, with: Vec<Inlined>) -> Self {
        Self { replaced: vec![(span, with)], removed: Vec::new() }
    }
}
