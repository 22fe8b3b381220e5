//! Which namespace each prefix means at the current element.

use rustc_hash::FxHashMap;

use super::lexical::{is_name_char, is_name_start};
use crate::syntax::{Builder, NodeId, Space, Symbol};

pub(super) const XML: &str = "http://www.w3.org/XML/1998/namespace";
const XMLNS: &str = "http://www.w3.org/2000/xmlns/";

pub(super) struct Binding {
    pub uri: String,
    /// `None` where the DTD supplies the declaration.
    pub symbol: Option<Symbol>,
}

#[derive(Default)]
pub(crate) struct Namespaces {
    /// The innermost binding of a prefix is its last.
    bindings: FxHashMap<String, Vec<Binding>>,
    /// Each bound prefix, with the depth of the element that binds it.
    declared: Vec<(usize, String)>,
}

impl Namespaces {
    pub(super) fn bind(&mut self, depth: usize, prefix: &str, binding: Binding) {
        self.bindings.entry(prefix.to_owned()).or_default().push(binding);
        self.declared.push((depth, prefix.to_owned()));
    }

    pub(super) fn leave(&mut self, depth: usize) {
        while let Some((_, prefix)) = self.declared.pop_if(|(bound_at, _)| *bound_at >= depth) {
            self.bindings.get_mut(&prefix).and_then(Vec::pop);
        }
    }

    pub(super) fn binding(&self, prefix: &str) -> Option<&Binding> {
        self.bindings.get(prefix)?.last()
    }

    /// The empty prefix gives the default namespace.
    pub fn uri(&self, prefix: &str) -> Option<&str> {
        let bound = self.binding(prefix).map(|binding| binding.uri.as_str()).filter(|uri| !uri.is_empty());
        bound.or((prefix == "xml").then_some(XML))
    }

    pub fn symbol(&self, prefix: &str) -> Option<Symbol> {
        self.binding(prefix)?.symbol
    }

    /// Keeps each prefix that is bound here declared.
    pub(super) fn pin_all(&self, builder: &mut Builder) {
        let prefixes = self.declared.iter().map(|(_, prefix)| prefix).filter(|prefix| !prefix.is_empty());
        prefixes.filter_map(|prefix| self.symbol(prefix)).for_each(|symbol| builder.pin(symbol));
    }

    /// Records that `node` uses `prefix`, which starts at `start`. Tells whether it is bound.
    pub fn mention(&self, builder: &mut Builder, prefix: &str, node: NodeId, start: usize) -> bool {
        let Some(binding) = self.binding(prefix) else { return prefix == "xml" };
        if let Some(symbol) = binding.symbol {
            let length = if prefix.is_empty() { 0 } else { prefix.len() + ":".len() };
            builder.mention(symbol, node, start..start + length);
        }
        !binding.uri.is_empty()
    }

    /// Records what looks like a prefixed name in a value whose language is not known.
    pub fn mention_in_value(&self, builder: &mut Builder, value: &str, node: NodeId, start: usize) {
        let mut from = 0;
        for colon in memchr::memchr_iter(b':', value.as_bytes()) {
            let before = value[from..colon].trim_end_matches(is_name_char);
            let prefix = &value[from + before.len()..colon];
            if !prefix.is_empty() && value[colon + 1..].starts_with(|c| is_name_start(c) || c == '*') {
                self.mention(builder, prefix, node, start + colon - prefix.len());
            }
            from = colon + 1;
        }
    }
}

/// The prefix that an attribute of this name declares; empty for the default namespace.
pub(crate) fn declared_prefix(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("xmlns")?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(':') }
}

pub(super) fn symbol(builder: &Builder, prefix: &str, element: NodeId) -> Symbol {
    builder.local(Space::Prefix, prefix, element)
}

/// Namespace constraints: Reserved Prefixes and Namespace Names, and No Prefix Undeclaring.
pub(super) fn is_allowed(prefix: &str, uri: &str, xml11: bool) -> bool {
    (prefix == "xml") == (uri == XML)
        && prefix != "xmlns"
        && uri != XMLNS
        && (xml11 || prefix.is_empty() || !uri.is_empty())
}
