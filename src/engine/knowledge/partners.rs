//! In plain data, an element may be needed only because another one names it by a value that both hold.

use std::sync::Arc;

use super::{Knowledge, texts};
use crate::document::{Document, Key};
use crate::edit::Id;
use crate::engine::Move;
use crate::syntax::Kind;

/// A value that stands in more places than this is a keyword, and names no partner.
const MOST_SHARED: usize = 12;

impl Knowledge {
    /// Whether an element may have been needed only by another that named it, and is gone.
    pub fn has_lost_partner(&self, document: &Document, id: Id, key: Key) -> bool {
        let values = self.shared_values.get(&key).map_or(&[][..], |values| values);
        values.iter().any(|(value, count)| elsewhere(&texts(document), document.text(id), value) < *count)
    }

    /// Counts where else the values of a needed element stood when its removal was tried.
    pub(super) fn note_partners(&mut self, document: &Document, tried: &Move, tried_on: &[Arc<String>]) {
        let (source, own) = (document.source(tried.id.file), document.text(tried.id));
        let values = source.tree.descendants(tried.id.node).filter(|&it| source.tree[it].kind == Kind::Value);
        let values: Vec<&str> = values.map(|it| source.slice(source.tree[it].span)).take(MOST_SHARED + 1).collect();
        let is_telling = |value: &&&str| !value.is_empty() && values.len() <= MOST_SHARED;
        let counted =
            values.iter().filter(is_telling).map(|&value| (value.to_owned(), elsewhere(tried_on, own, value)));
        self.shared_values.insert(tried.key, counted.filter(|(_, count)| (1..=MOST_SHARED).contains(count)).collect());
    }
}

/// How often `value` stands in the texts outside `own`, and not as part of a longer word.
fn elsewhere(texts: &[Arc<String>], own: &str, value: &str) -> usize {
    let within = |text: &str| {
        let is_alone = |&at: &usize| {
            !text[..at].ends_with(char::is_alphanumeric) && !text[at + value.len()..].starts_with(char::is_alphanumeric)
        };
        memchr::memmem::find_iter(text.as_bytes(), value).filter(is_alone).count()
    };
    texts.iter().map(|text| within(text)).sum::<usize>().saturating_sub(within(own))
}
