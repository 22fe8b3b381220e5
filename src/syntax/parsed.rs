//! A parsed file, as a language sees it.

use super::{Codec, NodeId, Span, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Parsed<'a> {
    /// The content in the file's own encoding.
    pub bytes: &'a [u8],
    pub codec: &'a Codec,
    pub text: &'a str,
    pub tree: &'a Tree,
}

impl<'a> Parsed<'a> {
    pub fn slice(self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn name(self, node: NodeId) -> &'a str {
        self.slice(self.tree.name(node, self.text))
    }

    pub fn attribute(self, element: NodeId, name: &str) -> Option<NodeId> {
        self.tree.attributes(element).find(|&attribute| self.name(attribute) == name)
    }

    /// An attribute's value as it is written.
    pub fn value(self, element: NodeId, name: &str) -> Option<&'a str> {
        let attribute = self.attribute(element, name)?;
        Some(if self.tree.is_leaf(attribute) { "" } else { self.slice(self.tree[attribute].inner) })
    }

    /// Whether the text means the same when it is copied to another file.
    pub fn is_portable(self) -> bool {
        self.codec.is_portable(self.text)
    }
}
