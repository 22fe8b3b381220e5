//! A node that is presumed to be needed. What holds it stays, even if nothing refers to that.

use super::Document;
use crate::edit::Id;
use crate::syntax::Kind;

impl Document {
    /// Whether the node is one that can be pinned.
    pub fn is_whole(&self, id: Id) -> bool {
        matches!(self[id].kind, Kind::Element | Kind::Statement)
    }

    pub fn pin(&mut self, id: Id) {
        self.is_pin_lifted = false;
        self.pin = Some((id.file, self.source(id.file).origin(self[id].span.start)));
    }

    /// Tells whether there was a pin.
    pub fn unpin(&mut self) -> bool {
        self.pin.is_some() && !std::mem::replace(&mut self.is_pin_lifted, true)
    }

    pub fn pinned(&self) -> Option<Id> {
        self.once_pinned().filter(|_| !self.is_pin_lifted)
    }

    /// The node that is pinned, or was.
    pub(super) fn once_pinned(&self) -> Option<Id> {
        let (file, origin) = self.pin.filter(|&(file, _)| self.has_file(file))?;
        let (source, root) = (self.source(file), Id::root(file));
        let start = source.origins.offset_of(origin)?;
        source.tree.ids().map(|node| root.at(node)).find(|&id| self[id].span.start == start && self.is_whole(id))
    }
}
