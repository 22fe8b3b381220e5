//! Reads from what the test prints how its program treats an invalid document.

use rustc_hash::FxHashSet;

use crate::cause::words;
use crate::document::Document;
use crate::edit::Id;
use crate::messages::Message;
use crate::syntax::Kind;

/// In bytes. A shorter value stands in any message by chance.
const SHORTEST_VALUE: usize = 3;

/// Whether the input's failure is a complaint about its validity that names none of its values.
/// Removing a required part could then give the same message.
pub(super) fn is_vague_complaint(messages: &[Message], document: &Document) -> bool {
    let Some(message) = messages.iter().find_map(Message::line_about_validity) else { return false };
    let mut said: FxHashSet<&str> = message.split([' ', '"', '\'', ',', '(', ')']).collect();
    said.retain(|word| word.len() >= SHORTEST_VALUE);
    let is_named_attribute =
        |id: Id| document[id].kind == Kind::Attribute && said.contains(document.source(id.file).name(id.node));
    // No cut can make an attribute that is not allowed.
    if !messages.iter().any(Message::is_demand)
        && message.contains("attribute")
        && document.ids().any(is_named_attribute)
    {
        return false;
    }
    let of_kind = |kinds: [Kind; 2]| document.ids().filter(move |&id| kinds.contains(&document[id].kind));
    for id in of_kind([Kind::Element, Kind::Attribute]) {
        words(document.source(id.file).name(id.node)).for_each(|name| _ = said.remove(name));
    }
    !of_kind([Kind::Value, Kind::Text]).any(|id| said.contains(document.text(id).trim()))
}
