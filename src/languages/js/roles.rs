//! What may be done to each kind of syntax, in the place where it stands.

use tree_sitter::Node;

use crate::syntax::{Filler, Kind, Removal, Shape};

pub(super) struct Role {
    pub kind: Kind,
    pub removal: Removal,
    pub shape: Shape,
}

fn is_expression(kind: &str) -> bool {
    kind.ends_with("_expression")
        || matches!(
            kind,
            "identifier"
                | "this"
                | "number"
                | "string"
                | "template_string"
                | "regex"
                | "true"
                | "false"
                | "null"
                | "undefined"
                | "array"
                | "object"
                | "arrow_function"
                | "generator_function"
                | "class"
                | "meta_property"
        )
}

/// `None` for syntax that needs no node of its own, such as a name.
pub(super) fn role(kind: &str, parent: &str, field: &str) -> Option<Role> {
    let role = |kind, removal, shape| Some(Role { kind, removal, shape });
    if matches!(kind, "comment" | "html_comment" | "hash_bang_line") {
        return role(Kind::Comment, Removal::Cut, Shape::Unique);
    }
    if kind == "statement_block" || kind.ends_with("_statement") || kind.ends_with("_declaration") {
        let own = if kind == "statement_block" { Kind::Block } else { Kind::Statement };
        return match parent {
            "program" | "statement_block" | "switch_case" | "switch_default" | "ERROR" => {
                role(own, Removal::Cut, Shape::Statement)
            }
            "for_statement" if field != "body" => role(own, Removal::Fill(Filler::Semicolon), Shape::Unique),
            "export_statement" => role(own, Removal::Never, Shape::Unique),
            "if_statement" | "else_clause" | "for_statement" | "for_in_statement" | "while_statement"
            | "do_statement" | "with_statement" | "labeled_statement" => {
                role(own, Removal::Fill(Filler::Semicolon), Shape::Statement)
            }
            _ => role(own, Removal::Fill(Filler::Braces), Shape::Unique),
        };
    }
    let is_listed = match parent {
        "arguments"
        | "array"
        | "object"
        | "formal_parameters"
        | "array_pattern"
        | "object_pattern"
        | "named_imports"
        | "export_clause"
        | "variable_declaration"
        | "lexical_declaration"
        | "sequence_expression"
        | "binary_expression" => Some(Removal::Item),
        "switch_body" | "class_body" | "template_string" | "ERROR" => Some(Removal::Cut),
        _ => None,
    };
    let is_header = kind == "parenthesized_expression" && matches!(field, "condition" | "value" | "object");
    if matches!(field, "name" | "key" | "label" | "parameter" | "alias" | "source")
        || (is_header && parent.ends_with("_statement"))
    {
        return None;
    }
    if field == "increment" || parent == "update_expression" {
        // Without its step a loop would not end, and such a run costs a whole time limit.
        return role(Kind::Part, Removal::Never, Shape::Unique);
    }
    if is_expression(kind) {
        let removal = match (parent, field) {
            ("expression_statement", _) | (_, "function" | "constructor") => Removal::Never,
            ("member_expression" | "subscript_expression", "object") => Removal::Never,
            ("return_statement", _) => Removal::Cut,
            (_, "left") if parent != "binary_expression" => Removal::Never,
            ("variable_declarator", _) => Removal::Fill(Filler::One),
            _ => Removal::Fill(Filler::Zero),
        };
        return role(Kind::Expression, is_listed.unwrap_or(removal), Shape::Expression);
    }
    let removal = match kind {
        "else_clause" | "catch_clause" | "finally_clause" | "class_heritage" | "decorator" | "ERROR" => Removal::Cut,
        "arguments" | "formal_parameters" | "array_pattern" | "object_pattern" | "named_imports" | "export_clause" => {
            Removal::Never
        }
        _ => is_listed?,
    };
    role(Kind::Part, is_listed.unwrap_or(removal), Shape::Unique)
}

/// Whether evaluating it surely does nothing.
pub(super) fn is_inert(value: Node<'_>) -> bool {
    match value.kind() {
        "array" | "object" => value.named_child_count() == 0,
        kind => matches!(
            kind,
            "function_expression" | "arrow_function" | "number" | "string" | "true" | "false" | "null" | "identifier"
        ),
    }
}

pub(super) fn is_function(value: Node<'_>) -> bool {
    matches!(value.kind(), "function_expression" | "arrow_function")
}
