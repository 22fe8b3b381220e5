//! Where each element of XSLT 1.0 to 3.0 may stand, and what it must hold.

use crate::languages::xml::tag::Tag;

const ROOTS: &[&str] = &["stylesheet", "transform", "package"];

/// Whether the children of this element are declarations.
pub(super) fn holds_declarations(element: &str) -> bool {
    ROOTS.contains(&element) || element == "override"
}

/// The parents of an element that is no instruction. Empty for an instruction.
pub(super) fn parents(element: &str) -> &'static [&'static str] {
    match element {
        "when" | "otherwise" => &["choose"],
        "with-param" => {
            &["call-template", "apply-templates", "apply-imports", "next-match", "next-iteration", "evaluate"]
        }
        "sort" => &["apply-templates", "for-each", "for-each-group", "perform-sort"],
        "param" => &["template", "function", "iterate", "stylesheet", "transform", "package", "override"],
        "context-item" => &["template"],
        "matching-substring" | "non-matching-substring" => &["analyze-string"],
        "catch" => &["try"],
        "on-completion" => &["iterate"],
        "merge-source" | "merge-action" => &["merge"],
        "merge-key" => &["merge-source"],
        "accumulator-rule" => &["accumulator"],
        "output-character" => &["character-map"],
        "accept" | "override" => &["use-package"],
        _ => &[],
    }
}

/// The element that an instruction must be somewhere within.
pub(super) fn required_ancestor(element: &str) -> Option<&'static str> {
    matches!(element, "break" | "next-iteration").then_some("iterate")
}

/// The only children that an element may have. Empty if it holds instructions.
pub(super) fn only_children(element: &str) -> &'static [&'static str] {
    match element {
        "choose" => &["when", "otherwise"],
        "call-template" | "apply-imports" | "next-iteration" => &["with-param"],
        "apply-templates" => &["with-param", "sort"],
        "next-match" | "evaluate" => &["with-param", "fallback"],
        "analyze-string" => &["matching-substring", "non-matching-substring", "fallback"],
        "merge" => &["merge-source", "merge-action", "fallback"],
        "fork" => &["sequence", "for-each-group", "fallback"],
        "attribute-set" => &["attribute"],
        _ => &[],
    }
}

/// An element needs a child from each of these lists.
pub(super) fn required_children(element: &str) -> &'static [&'static [&'static str]] {
    match element {
        "choose" => &[&["when"]],
        "try" => &[&["catch"]],
        "analyze-string" => &[&["matching-substring", "non-matching-substring"]],
        "merge" => &[&["merge-source"], &["merge-action"]],
        "merge-source" => &[&["merge-key"]],
        "perform-sort" => &[&["sort"]],
        "accumulator" => &[&["accumulator-rule"]],
        _ => &[],
    }
}

/// An attribute that an empty element needs.
pub(super) fn attribute_in_place_of_content(element: &str) -> Option<&'static str> {
    match element {
        "key" => Some("use"),
        "namespace" => Some("select"),
        _ => None,
    }
}

/// Whether `tag` has this attribute or its shadow.
pub(super) fn has(tag: &Tag<'_>, name: &str) -> bool {
    tag.attributes.iter().any(|attribute| attribute.name.strip_prefix('_').unwrap_or(attribute.name) == name)
}

pub(super) fn is_yes(value: &str) -> bool {
    matches!(value.trim(), "yes" | "true" | "1")
}

/// Whether an attribute lacks another that must go with it.
pub(super) fn lacks_attribute(element: &str, tag: &Tag<'_>) -> bool {
    let has = |name| has(tag, name);
    match element {
        "template" => !has("match") && (!has("name") || has("mode") || has("priority")),
        "merge-source" => !has("for-each-source") && (has("use-accumulators") || has("validation")),
        "function" => tag.get("name").is_some_and(|name| !name.contains([':', '}'])),
        _ => false,
    }
}
