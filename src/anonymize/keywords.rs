//! The words that languages define, in lower case and split at their hyphens.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The first lists of `keywords.txt`, in its order. Those for XSLT, XPath and schemas follow, and only [`is_any`] reads them.
#[derive(Clone, Copy)]
pub(super) enum List {
    /// XML's own words, the usual prefixes, and the schemes of addresses.
    Xml,
    /// The elements of HTML.
    Element,
    /// The attributes of HTML.
    Attribute,
    /// The elements and attributes of SVG and MathML.
    Drawing,
    /// The values of attributes that allow only a few.
    Value,
    /// CSS.
    Style,
    /// JavaScript and the DOM.
    Script,
    /// The operators of XPath.
    Operator,
    /// Extensions, and the names of the parts that packages must have.
    File,
}

static LISTS: LazyLock<Vec<FxHashSet<&str>>> = LazyLock::new(|| {
    let lists = include_str!("keywords.txt").split('[').filter_map(|list| list.split_once(']'));
    lists.map(|(_, words)| words.split_ascii_whitespace().collect()).collect()
});

pub(super) fn is_in(lists: &[List], word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    lists.iter().any(|&list| LISTS[list as usize].contains(word.as_str()))
}

/// Whether any language defines `word`.
pub(super) fn is_any(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    LISTS.iter().any(|list| list.contains(word.as_str()))
}
