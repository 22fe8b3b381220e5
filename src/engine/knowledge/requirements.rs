//! What the program has shown that it requires of a document, so that the same mistake is not made twice.

use super::Knowledge;
use crate::document::{Document, Key};
use crate::edit::Id;
use crate::engine::outline::role;
use crate::engine::{Action, Move};
use crate::messages::Message;
use crate::syntax::Kind;

/// How the program treats a document that breaks its rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    /// No run has shown that it has any.
    #[default]
    Unknown,
    /// It rejects such a document with another failure.
    Strict,
    /// The user's failure is such a rejection, and its message is so vague that a new fault could give it too.
    Vague,
}

impl Knowledge {
    /// False if the program reports errors, and none was about a reference.
    pub fn may_check_references(&self) -> bool {
        self.strictness() == Strictness::Unknown || self.has_complained_of_references
    }

    pub fn strictness(&self) -> Strictness {
        self.strictness.max(if self.has_seen_other_failure { Strictness::Strict } else { Strictness::Unknown })
    }

    pub fn is_presumed_required(&self, role: Key) -> bool {
        self.required.contains_key(&role)
    }

    /// Whether the program has said in so many words that it requires this attribute of such an element.
    pub fn is_said_to_be_required(&self, document: &Document, id: Id) -> bool {
        document[id].kind == Kind::Attribute && self.required.get(&role(document, id)) == Some(&true)
    }

    /// Takes in what the program printed as it rejected `moves`. Says whether that names one of them for the first time.
    pub(in crate::engine) fn hear_complaint(
        &mut self,
        document: &Document,
        moves: &[Move],
        complaint: &[Message],
    ) -> bool {
        self.has_complained_of_references |=
            complaint.is_empty() || complaint.iter().any(Message::may_be_about_reference);
        let removed: Vec<Id> = moves.iter().filter(|it| matches!(it.action, Action::Remove)).map(|it| it.id).collect();
        let mut is_news = false;
        for &id in removed.iter().filter(|&&id| matches!(document[id].kind, Kind::Attribute | Kind::Element)) {
            let (source, parent) = (document.source(id.file), id.at(document[id].parent));
            let [own, outer] = [id, parent].map(|it| source.name(it.node).rsplit(':').next().unwrap_or_default());
            let naming: Vec<&Message> =
                complaint.iter().filter(|it| own != outer && it.names_both(outer, own)).collect();
            let is_alone =
                || document.children(parent).filter(|&it| role(document, it) == role(document, id)).count() == 1;
            if (moves.len() == 1 || !naming.is_empty()) && !removed.contains(&parent) && is_alone() {
                let is_demanded = naming.iter().any(|message| message.is_demand());
                let earlier = self.required.get(&role(document, id)).copied();
                is_news |= earlier.is_none()
                    || (is_demanded && earlier == Some(false) && document[id].kind == Kind::Attribute);
                self.required.insert(role(document, id), is_demanded || earlier == Some(true));
            }
        }
        is_news
    }
}
