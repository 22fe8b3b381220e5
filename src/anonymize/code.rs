//! Tells whether a word in a script, a style sheet or an XPath expression is the language's.

use super::keywords::{self, List};
use super::words::Role;
use crate::Format;
use crate::document::Source;
use crate::syntax::{Flags, Kind, NodeId, Span};

/// The values of these properties are names that the user has chosen.
const NAMING_PROPERTIES: [&str; 6] = ["--", "animation-name", "container-name", "counter-", "font-family", "grid-area"];
const GENERIC_NAMES: [&str; 6] = ["inherit", "monospace", "none", "sans", "serif", "var"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Script,
    Style,
    Path,
    /// JSON, or plain text.
    Data,
}

/// What the word at `span` in `node` is. `None` for a word of the language.
pub(super) fn role(source: &Source, node: NodeId, span: Span) -> Option<Role> {
    let (language, word) = (language_of(source, node), source.slice(span));
    let before = source.slice(Span::new(source.tree[node].span.start, span.start));
    if source.tree[node].is(Flags::TEXTUAL) || is_quoted(before, language) {
        return Some(Role::Data);
    }
    // Whatever it spells, a class, an id or a variable is the user's.
    let is_marked = before.starts_with(['.', '#', '$']) && !before.contains([' ', '/', '[', ':']);
    let is_defined = match language {
        _ if is_marked => false,
        Language::Script => !before.starts_with('/') && keywords::is_in(&[List::Script], word),
        Language::Style => is_defined_in_style(source, node, span),
        Language::Path => is_defined_in_path(source, node, span),
        Language::Data => matches!(word, "true" | "false" | "null"),
    };
    (!is_defined).then_some(Role::Name)
}

fn language_of(source: &Source, node: NodeId) -> Language {
    let is_markup = |&id: &NodeId| matches!(source.tree[id].kind, Kind::Element | Kind::Attribute);
    let Some(host) = source.tree.ancestors(node).find(is_markup) else {
        return match source.file.format() {
            Format::JavaScript => Language::Script,
            Format::Css => Language::Style,
            _ => Language::Data,
        };
    };
    let name = source.name(host).to_ascii_lowercase();
    match name.rsplit(':').next().unwrap_or_default() {
        "style" => Language::Style,
        "script" => Language::Script,
        _ if source.file.format() == Format::Html || name.starts_with("on") => Language::Script,
        _ => Language::Path,
    }
}

fn is_defined_in_style(source: &Source, node: NodeId, span: Span) -> bool {
    let word = source.slice(span);
    let statement = source.tree.around(span.start).find(|&id| source.tree[id].kind == Kind::Statement).unwrap_or(node);
    let before = source.slice(Span::new(source.tree[statement].span.start, span.start)).trim_start();
    let is_in_selector = source.slice(Span::new(span.end, source.tree[statement].span.end)).contains('{');
    let names_own = NAMING_PROPERTIES.iter().any(|property| before.starts_with(property));
    if name_around(source, span).starts_with("--") {
        false
    } else if names_own && before.contains(':') {
        GENERIC_NAMES.contains(&word)
    } else if is_in_selector {
        keywords::is_in(&[List::Style, List::Element, List::Drawing, List::Attribute], word)
    } else {
        keywords::is_in(&[List::Style], word)
    }
}

/// A name that stands by itself tests for the user's element, whatever it spells.
fn is_defined_in_path(source: &Source, node: NodeId, span: Span) -> bool {
    let word = source.slice(span);
    let after = source.text[span.end as usize..].trim_start_matches(is_name_character).trim_start();
    let is_called = after.starts_with('(') || after.starts_with("::");
    let is_prefix = after.starts_with(':') && keywords::is_in(&[List::Xml], word);
    let is_operator = !source.tree.is_leaf(node) && keywords::is_in(&[List::Operator], word);
    is_prefix || is_operator || (is_called && name_around(source, span).split('-').all(keywords::is_any))
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// The whole name, hyphens included, that the word at `span` is part of.
fn name_around(source: &Source, span: Span) -> &str {
    let start = source.text[..span.start as usize].trim_end_matches(is_name_character).len();
    let rest = source.text[span.end as usize..].trim_start_matches(is_name_character);
    &source.text[start..source.text.len() - rest.len()]
}

/// Whether the code that starts with `before` is then within a string or a URL.
fn is_quoted(before: &str, language: Language) -> bool {
    let (mut open, mut characters) = (None, before.chars());
    while let Some(c) = characters.next() {
        match open {
            _ if c == '\\' && language != Language::Path => _ = characters.next(),
            None if matches!(c, '"' | '\'' | '`') => open = Some(c),
            Some(quote) if quote == c => open = None,
            _ => {}
        }
    }
    open.is_some() || before.rsplit(')').next().is_some_and(|last| last.contains("url("))
}
