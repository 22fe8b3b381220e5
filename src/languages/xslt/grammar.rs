//! What XSLT requires of each element, and the language of each attribute.

use crate::syntax::Filler;

pub(super) enum Language {
    Expression(Filler),
    Pattern,
    Template,
    /// A name that other parts refer to, or a keyword.
    Name,
    /// Prefixes, separated by white space.
    Prefixes,
    Words,
}

/// The language of an attribute of an element in the XSLT namespace.
pub(super) fn language(element: &str, attribute: &str) -> Language {
    match (element, attribute) {
        ("apply-templates", "select") => Language::Expression(Filler::Star),
        (_, "test" | "value" | "use-when") => Language::Expression(Filler::One),
        (_, "select" | "use" | "group-by" | "group-adjacent" | "xpath" | "initial-value" | "context-item" | "key") => {
            Language::Expression(Filler::Dot)
        }
        (_, "match" | "count" | "from" | "group-starting-with" | "group-ending-with") => Language::Pattern,
        ("element" | "attribute" | "processing-instruction" | "namespace", "name" | "namespace")
        | ("result-document", "href")
        | (_, "regex" | "separator" | "format" | "flags" | "grouping-separator" | "lang") => Language::Template,
        (_, "exclude-result-prefixes" | "extension-element-prefixes" | "stylesheet-prefix" | "result-prefix") => {
            Language::Prefixes
        }
        (_, "elements" | "cdata-section-elements" | "use-attribute-sets" | "use-character-maps") => Language::Words,
        _ => Language::Name,
    }
}

pub(super) fn is_required(element: &str, attribute: &str, is_version_1: bool) -> bool {
    match attribute {
        "version" => matches!(element, "stylesheet" | "transform" | "package"),
        "name" => !matches!(element, "template" | "decimal-format" | "output" | "mode" | "package"),
        "select" => match element {
            "value-of" => is_version_1,
            _ => matches!(element, "copy-of" | "for-each" | "for-each-group" | "iterate" | "analyze-string"),
        },
        "match" => element != "template",
        "use" => is_version_1,
        "href" => element != "result-document",
        "test" | "elements" | "regex" | "xpath" | "stylesheet-prefix" | "result-prefix" | "character" | "string"
        | "initial-value" | "key" => true,
        _ => false,
    }
}

/// The parents of an element that is no instruction. Empty for an instruction.
pub(super) fn parents(element: &str) -> &'static [&'static str] {
    match element {
        "when" | "otherwise" => &["choose"],
        "with-param" => {
            &["call-template", "apply-templates", "apply-imports", "next-match", "next-iteration", "evaluate"]
        }
        "sort" => &["apply-templates", "for-each", "for-each-group", "perform-sort"],
        "param" => &["template", "function", "iterate", "stylesheet", "transform", "package"],
        "matching-substring" | "non-matching-substring" => &["analyze-string"],
        "catch" => &["try"],
        "on-completion" => &["iterate"],
        "merge-source" | "merge-action" => &["merge"],
        _ => &[],
    }
}

/// Whether an instruction's children could stand in its place.
pub(super) fn holds_instructions(element: &str) -> bool {
    !matches!(
        element,
        "choose" | "call-template" | "apply-templates" | "apply-imports" | "next-match" | "analyze-string" | "merge"
    )
}
