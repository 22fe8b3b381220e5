//! Links from one file, the host, to another, the guest.

use std::path::{Path, PathBuf};

use super::{NodeId, Span, url};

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
    /// A browser loads it.
    Loaded,
    /// A package needs the guest. A URL that starts with `/` starts from the root of the case.
    Part,
    /// The same, but the node only lists the guest, and does not need it.
    Listed,
}

impl Link {
    /// Where it leads within the case, if it stands in the file at `host`.
    pub fn target(&self, host: &Path) -> Option<PathBuf> {
        match (self.kind, self.url.strip_prefix('/')) {
            (LinkKind::Part | LinkKind::Listed, Some(from_root)) => url::local_path(from_root),
            _ => url::resolve(host, &self.url),
        }
    }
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
