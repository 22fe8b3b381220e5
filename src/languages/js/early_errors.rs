//! What tree-sitter's grammar accepts and an engine refuses.

use tree_sitter::Node;

/// Which jumps are allowed at a place.
#[derive(Clone, Copy)]
pub(super) struct Context {
    returns: bool,
    breaks: bool,
    continues: bool,
}

impl Context {
    pub fn outermost(is_handler: bool) -> Self {
        Self { returns: is_handler, breaks: false, continues: false }
    }

    pub fn inside(self, kind: &str) -> Self {
        match kind {
            "function_declaration"
            | "function_expression"
            | "generator_function"
            | "generator_function_declaration"
            | "arrow_function"
            | "method_definition" => Self::outermost(true),
            "for_statement" | "for_in_statement" | "while_statement" | "do_statement" => {
                Self { breaks: true, continues: true, ..self }
            }
            "switch_statement" | "labeled_statement" => Self { breaks: true, ..self },
            _ => self,
        }
    }
}

pub(super) fn is_error(node: Node<'_>, kind: &str, context: Context, text: &str) -> bool {
    let has = |field: &str| node.child_by_field_name(field).is_some();
    let source = |node: Node<'_>| text.get(node.byte_range()).unwrap_or("");
    let starts_with_word = |word: &str| {
        source(node)
            .strip_prefix(word)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "_$".contains(c)))
    };
    match kind {
        "return_statement" => !context.returns,
        "break_statement" => !context.breaks,
        "continue_statement" => !context.continues,
        "try_statement" => !has("handler") && !has("finalizer"),
        "expression_statement" => {
            starts_with_word("function") || starts_with_word("class") || source(node).starts_with('{')
        }
        "lexical_declaration" if starts_with_word("const") => node
            .named_children(&mut node.walk())
            .any(|child| child.kind() == "variable_declarator" && child.child_by_field_name("value").is_none()),
        "object" | "object_pattern" => source(node).get(1..).is_some_and(|rest| rest.trim_start().starts_with(',')),
        "update_expression" => node.child_by_field_name("argument").is_some_and(|target| {
            !matches!(
                target.kind(),
                "identifier" | "member_expression" | "subscript_expression" | "parenthesized_expression"
            )
        }),
        "regex" => node.child_by_field_name("pattern").is_some_and(|pattern| !is_pattern(source(pattern))),
        _ => false,
    }
}

/// Checks groups, ranges of plain characters, and that each quantifier has something to repeat.
fn is_pattern(pattern: &str) -> bool {
    let (mut rest, mut depth, mut can_repeat) = (pattern.as_bytes(), 0_usize, false);
    let mut in_class = false;
    loop {
        (rest, can_repeat) = match rest {
            [] => return depth == 0,
            [b'\\', _, rest @ ..] => (rest, true),
            [b']', rest @ ..] if in_class => {
                in_class = false;
                (rest, true)
            }
            [low, b'-', high, ..]
                if in_class && high < low && high.is_ascii_alphanumeric() && low.is_ascii_alphabetic() =>
            {
                return false;
            }
            [_, rest @ ..] if in_class => (rest, true),
            [b'[', rest @ ..] => {
                in_class = true;
                (rest, true)
            }
            [b'(', b'?', b':' | b'=' | b'!' | b'<', rest @ ..] | [b'(', rest @ ..] => {
                depth += 1;
                (rest, false)
            }
            [b')', rest @ ..] if depth > 0 => {
                depth -= 1;
                (rest, true)
            }
            [b'*' | b'+' | b'?', b'?', rest @ ..] | [b'*' | b'+' | b'?', rest @ ..] if can_repeat => (rest, false),
            [b')' | b'*' | b'+' | b'?', ..] => return false,
            [b'|' | b'^' | b'$', rest @ ..] => (rest, false),
            [_, rest @ ..] => (rest, true),
        };
    }
}
