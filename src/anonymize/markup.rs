//! Tells whether a word in a tag is the language's. That depends on the namespace of the name that it is part of.

use super::keywords::{self, List};
use crate::Format;
use crate::document::Source;
use crate::syntax::{Kind, NodeId, Span};

const XHTML: &str = "http://www.w3.org/1999/xhtml";
/// The values of these attributes are mostly words of the language.
const ENUMERATED: &[&str] =
    &["base", "charset", "data-type", "encoding", "itemType", "method", "order", "rel", "type", "use"];

/// Who has defined a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    User,
    /// Its users may add names of their own, with no namespace to tell them by.
    Html,
    /// Any other language of the W3C's.
    Standard,
}

/// The owner of the names that have `prefix` at `element`. The empty prefix gives the default namespace.
fn owner_of_prefix(source: &Source, element: NodeId, prefix: &str) -> Owner {
    if source.file.format() == Format::Html {
        return if matches!(prefix, "" | "xml" | "xlink") { Owner::Html } else { Owner::User };
    }
    let declaration = if prefix.is_empty() { "xmlns".to_owned() } else { format!("xmlns:{prefix}") };
    let mut elements = [element].into_iter().chain(source.tree.ancestors(element));
    match elements.find_map(|element| source.value(element, &declaration)) {
        Some(XHTML) => Owner::Html,
        Some(namespace) if namespace.starts_with("http://www.w3.org/") => Owner::Standard,
        _ if prefix == "xml" => Owner::Standard,
        _ => Owner::User,
    }
}

/// The owner of the name of an element or an attribute.
fn owner(source: &Source, node: NodeId) -> Owner {
    let is_element = source.tree[node].kind == Kind::Element;
    let element = if is_element { node } else { source.tree[node].parent };
    let prefix_of = |node| source.name(node).split_once(':').map(|(prefix, _)| prefix);
    owner_of_prefix(source, element, prefix_of(node).or(prefix_of(element)).unwrap_or_default())
}

/// For a word in the name of an element, an attribute or a namespace declaration.
pub(super) fn defines_name(source: &Source, node: NodeId, word: &str) -> bool {
    let (kind, name) = (source.tree[node].kind, source.name(node));
    if kind == Kind::Namespace || name.split(':').next() == Some("xmlns") {
        let prefix = name.split_once(':').map_or("", |(_, prefix)| prefix);
        let is_standard = owner_of_prefix(source, source.tree[node].parent, prefix) != Owner::User;
        return word == "xmlns" || (is_standard && keywords::is_in(&[List::Xml], word));
    }
    let is_prefix = name.split_once(':').is_some_and(|(prefix, _)| prefix.split('-').any(|part| part == word));
    match owner(source, node) {
        Owner::User => false,
        _ if is_prefix => keywords::is_in(&[List::Xml], word),
        Owner::Standard => keywords::is_any(word),
        Owner::Html if kind == Kind::Element => {
            !name.contains('-') && keywords::is_in(&[List::Element, List::Drawing], word)
        }
        Owner::Html if name.starts_with("data-") => word == "data",
        Owner::Html => keywords::is_in(&[List::Attribute, List::Drawing, List::Style], word),
    }
}

/// For the word at `span` in the value of `attribute`.
pub(super) fn defines_value(source: &Source, attribute: NodeId, span: Span) -> bool {
    let (name, word, element) = (source.name(attribute), source.slice(span), source.tree[attribute].parent);
    let owner = owner(source, attribute);
    if owner == Owner::User || !(ENUMERATED.contains(&name) || name == "version") {
        return false;
    } else if name == "version" {
        return word.len() == 1;
    } else if owner == Owner::Html || !["base", "itemType", "type"].contains(&name) {
        return keywords::is_in(&[List::Value], word);
    }
    // In a schema, these name a type by its namespace.
    let prefix = source.value(element, name).and_then(|value| value.split_once(':')).map_or("", |(prefix, _)| prefix);
    let list_has_word = if word == prefix { keywords::is_in(&[List::Xml], word) } else { keywords::is_any(word) };
    list_has_word && owner_of_prefix(source, element, prefix) != Owner::User
}
