//! The language of each attribute of XSLT 1.0 to 3.0, and which of them are required.

use crate::syntax::Filler;

pub(super) enum Language {
    Expression(Filler),
    Pattern,
    /// A value template of free text.
    Template,
    /// A value template whose result is a name, a keyword or code, so it may not be empty or cut.
    NameTemplate,
    /// A name that other parts refer to, a type, or a keyword.
    Name,
    /// Prefixes or names, separated by white space.
    Words,
}

/// The language of an attribute of an element in the XSLT namespace. A literal result element's name is empty.
pub(super) fn language(element: &str, attribute: &str) -> Language {
    match (element, attribute) {
        // A shadow attribute gives the value of the one without the underscore, at compile time.
        _ if attribute.starts_with('_') => Language::NameTemplate,
        ("context-item" | "global-context-item", "use") => Language::Name,
        ("apply-templates", "select") => Language::Expression(Filler::Star),
        (_, "test" | "value" | "use-when") => Language::Expression(Filler::One),
        (_, "select" | "use" | "group-by" | "group-adjacent" | "initial-value" | "key")
        | ("evaluate", "xpath" | "context-item" | "namespace-context" | "with-params")
        | ("merge-source", "for-each-item" | "for-each-source") => Language::Expression(Filler::Dot),
        (_, "match" | "count" | "from" | "group-starting-with" | "group-ending-with") => Language::Pattern,
        (_, "exclude-result-prefixes" | "extension-element-prefixes" | "stylesheet-prefix" | "result-prefix")
        | (_, "elements" | "use-attribute-sets" | "use-character-maps" | "use-accumulators" | "names")
        | ("output", "cdata-section-elements" | "suppress-indentation") => Language::Words,
        ("element" | "attribute", "namespace")
        | ("value-of" | "attribute", "separator")
        | ("analyze-string", "regex" | "flags")
        | ("number", "format" | "grouping-separator" | "ordinal")
        | ("number" | "sort" | "merge-key", "lang")
        | ("result-document" | "source-document", "href")
        | ("result-document", "doctype-public" | "doctype-system" | "item-separator" | "media-type")
        | ("evaluate", "base-uri") => Language::Template,
        ("result-document", "validation" | "type") => Language::Name,
        ("element" | "attribute" | "processing-instruction" | "namespace", "name")
        | ("sort" | "merge-key", "order" | "data-type" | "case-order" | "collation" | "stable")
        | ("number", "letter-value" | "grouping-size" | "start-at")
        | ("for-each-group", "collation")
        | ("message" | "assert", "terminate" | "error-code")
        | ("evaluate", "schema-aware")
        | ("result-document", _) => Language::NameTemplate,
        _ => Language::Name,
    }
}

pub(super) fn is_required(element: &str, attribute: &str, is_version_1: bool) -> bool {
    match attribute {
        "version" => matches!(element, "stylesheet" | "transform" | "package"),
        "name" => !matches!(element, "template" | "decimal-format" | "output" | "mode" | "package" | "merge-source"),
        "select" => match element {
            "value-of" => is_version_1,
            "copy-of" | "for-each" | "for-each-group" | "iterate" | "analyze-string" | "merge-source" => true,
            _ => false,
        },
        "match" => element != "template",
        "use" => is_version_1,
        "href" => element != "result-document",
        "visibility" => matches!(element, "expose" | "accept"),
        "group-by" | "group-adjacent" | "group-starting-with" | "group-ending-with" => true,
        "test" | "elements" | "regex" | "xpath" | "stylesheet-prefix" | "result-prefix" | "character" | "string"
        | "initial-value" | "key" | "component" | "names" => true,
        _ => false,
    }
}

/// Whether an expression in it is evaluated at compile time, so that it may use only static variables.
pub(super) fn is_static(attribute: &str) -> bool {
    attribute == "use-when" || attribute.starts_with('_')
}
