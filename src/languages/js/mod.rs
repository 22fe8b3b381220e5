//! JavaScript, from tree-sitter's syntax tree.

mod bounds;
mod early_errors;
mod forms;
mod language;
pub(crate) mod lifting;
mod loops;
pub(super) mod passes;
mod recent;
mod roles;
mod scopes;
mod scripts;
pub(super) mod trace;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use self::early_errors::Context;
pub(super) use self::language::JavaScript;
use self::scopes::{Place, Scope, Scopes};
use super::text::Text;
use crate::Cancel;
use crate::syntax::{Builder, Coupling, Flags, Kind, Language, NodeId, Removal, Space, Symbol};

/// Longer strings are data, not class names.
const LONGEST_SELECTOR_STRING: usize = 200;
/// Judging a loop reads its body again, so loops within more loops than this are not judged.
const DEEPEST_JUDGED_LOOP: usize = 8;

struct Open<'t> {
    syntax: Node<'t>,
    kind: &'t str,
    context: Context,
    /// Whether it has a node in our tree.
    is_emitted: bool,
    statement: NodeId,
    /// How many loops lie around its children.
    loops: usize,
    /// The scopes of its children.
    place: Place,
    /// The scope that it declares its names in, if it does.
    binding: Option<Scope>,
    /// It is the block of a `try`.
    is_tried: bool,
}

/// What the grammar calls a node of a script, such as `if_statement`.
fn rule(node: &crate::syntax::Node) -> &'static str {
    static GRAMMAR: LazyLock<tree_sitter::Language> = LazyLock::new(|| tree_sitter_javascript::LANGUAGE.into());
    GRAMMAR.node_kind_for_id(node.rule).unwrap_or_default()
}

pub(super) fn parse(builder: &mut Builder, text: &str, is_handler: bool) {
    if !is_handler && recent::LENGTHS.contains(&text.len()) {
        recent::add(builder, text, |apart| parse_afresh(apart, text, false));
    } else {
        parse_afresh(builder, text, is_handler);
    }
}

fn parse_afresh(builder: &mut Builder, text: &str, is_handler: bool) {
    thread_local! {
        static PARSER: RefCell<Option<Parser>> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok().map(|()| parser)
        });
    }
    builder.couple(Coupling::Tight);
    let parse = |parser: &mut Parser| {
        let mut heed =
            |_: &ParseState| if Cancel::is_heeded_now() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let options = ParseOptions::new().progress_callback(&mut heed);
        // A parse that was stopped would otherwise go on with the next text.
        parser.reset();
        parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    };
    let Some(tree) = PARSER.with_borrow_mut(|parser| parse(parser.as_mut()?)) else {
        // The guard refuses a candidate with a new fault, so one whose parse was stopped is never tested.
        builder.faults().syntax += 1;
        return Text.parse(builder, text);
    };
    let (root, mut cursor) = (tree.root_node(), tree.walk());
    let (mut is_broken, statement) = (root.has_error(), builder.current());
    let context = Context::outermost(is_handler);
    let (mut scopes, place) = (Scopes::new(text), Place { block: Scope::GLOBAL, function: Scope::GLOBAL });
    let mut open = vec![Open {
        syntax: root,
        kind: "program",
        context,
        is_emitted: false,
        statement,
        loops: 0,
        place,
        binding: None,
        is_tried: false,
    }];
    let mut has_next = cursor.goto_first_child();
    while let Some(parent) = open.last() {
        if !has_next {
            if open.pop().is_some_and(|closed| closed.is_emitted) {
                builder.close();
            }
            has_next = cursor.goto_parent() && cursor.goto_next_sibling();
            continue;
        }
        let syntax = cursor.node();
        if syntax.is_missing() || !(syntax.is_named() || parent.syntax.is_error()) {
            has_next = cursor.goto_next_sibling();
            continue;
        }
        let entered = enter(builder, &mut scopes, text, syntax, cursor.field_name().unwrap_or(""), parent);
        if loops::is_loop(entered.kind) && parent.loops < DEEPEST_JUDGED_LOOP {
            builder.add_loop(syntax.start_byte(), loops::termination(syntax, text));
        }
        is_broken |= early_errors::is_error(syntax, entered.kind, parent.context, text);
        if !matches!(entered.kind, "string" | "regex") && cursor.goto_first_child() {
            open.push(entered);
        } else {
            if entered.is_emitted {
                builder.close();
            }
            has_next = cursor.goto_next_sibling();
        }
    }
    scopes.resolve(builder);
    builder.faults().syntax += u32::from(is_broken);
}

fn enter<'t>(
    builder: &mut Builder,
    scopes: &mut Scopes<'t>,
    text: &'t str,
    syntax: Node<'t>,
    field: &str,
    parent: &Open<'t>,
) -> Open<'t> {
    let (kind, range) = (syntax.kind(), syntax.byte_range());
    let context = parent.context.inside(kind);
    let loops = parent.loops + usize::from(loops::is_loop(kind));
    let (place, binding) =
        (scopes.enter(kind, parent.place), scopes::binding(parent.syntax, field, parent.place, parent.binding));
    let mut entered = Open {
        syntax,
        kind,
        context,
        is_emitted: false,
        statement: parent.statement,
        loops,
        place,
        binding,
        is_tried: parent.kind == "try_statement" && field == "body",
    };
    let Some(source) = text.get(range.clone()) else { return entered };
    // A method is known by its name alone, whatever object it is called on.
    let is_method = kind == "property_identifier" && field == "property" && text[range.end..].starts_with('(');
    if is_method {
        builder.mention(Symbol::global(Space::Script, source), parent.statement, range.clone());
    }
    if matches!(kind, "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern") {
        binding.into_iter().for_each(|scope| _ = scopes.declare(source, scope));
        if field != "name" {
            scopes.mention(source, place, parent.statement, range.clone());
        }
        let starts_statement = || builder[parent.statement].span.start == builder.span(range.clone()).start;
        if parent.kind == "assignment_expression" && field == "left" && starts_statement() {
            scopes.mark_assigned();
        }
    }
    let operator = |node: Node<'_>| node.child_by_field_name("operator").map(|operator| operator.kind_id());
    let is_chain = kind == "binary_expression" && parent.kind == kind && field == "left";
    if is_chain && builder.flattens() && operator(syntax) == operator(parent.syntax) {
        return entered;
    }
    let Some(role) = roles::role(kind, parent.kind, field) else { return entered };
    let node = builder.open(role.kind, range.clone());
    entered.is_emitted = true;
    builder[node].rule = syntax.kind_id();
    (builder[node].removal, builder[node].shape) = (role.removal, role.shape);
    if role.kind == Kind::Statement {
        entered.statement = node;
        // The `try` stands for its only statement: without that, it does nothing.
        if parent.is_tried && parent.syntax.named_child_count() == 1 {
            builder[node].removal = Removal::Never;
        }
    }
    let is_closed = source.len() >= 2 && !syntax.has_error() && source.ends_with(['}', '"', '\'']);
    match kind {
        "statement_block" if is_closed => {
            builder[node].inner = builder.span(range.start + 1..range.end - 1);
            if role.removal == Removal::Cut {
                builder[node].set(Flags::UNWRAPS);
            }
        }
        "string" if is_closed => {
            builder.set_text(node, range.start + 1..range.end - 1);
            if source.len() < LONGEST_SELECTOR_STRING {
                builder.mention_selectors(source, parent.statement);
            }
        }
        "pair" | "method_definition" => {
            let name = syntax.child_by_field_name(if kind == "pair" { "key" } else { "name" });
            if let Some(name) = name.and_then(|name| text.get(name.byte_range())) {
                builder.define(Symbol::global(Space::Script, name), node, true);
            }
        }
        "assignment_expression" if syntax.child_by_field_name("right").is_some_and(roles::is_function) => {
            let name = syntax.child_by_field_name("left").and_then(|left| left.child_by_field_name("property"));
            if let Some(name) = name.and_then(|name| text.get(name.byte_range())) {
                builder.define(Symbol::global(Space::Script, name), node, true);
            }
        }
        "string_fragment" => builder.set_text(node, range),
        "regex" => {
            let pattern = syntax.child_by_field_name("pattern").map(|pattern| pattern.byte_range());
            pattern.into_iter().for_each(|pattern| builder.set_text(node, pattern));
        }
        "variable_declaration" | "lexical_declaration" | "sequence_expression" | "binary_expression" => {
            builder[node].set(Flags::NEEDS_ITEM);
        }
        "function_declaration" | "generator_function_declaration" | "class_declaration" | "variable_declarator" => {
            let name = syntax.child_by_field_name("name").filter(|name| name.kind() == "identifier");
            let has_effect = syntax.child_by_field_name("value").is_some_and(|value| !roles::is_inert(value));
            if let Some(name) = name.and_then(|name| text.get(name.byte_range())) {
                let home =
                    if kind == "class_declaration" { place.block } else { binding.unwrap_or(parent.place.function) };
                builder.define(scopes.declare(name, home), node, has_effect || role.removal == Removal::Never);
            }
        }
        _ => {}
    }
    if matches!(field, "function" | "constructor" | "object") {
        builder[node].set(Flags::VITAL);
    }
    entered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Embedded;

    #[test]
    fn a_remembered_script_gives_the_tree_of_a_fresh_one() {
        let script = "function f(a) { while (a &lt; 2) g('b c', a + 1 + 2) } for (;;) f(;\n".repeat(40);
        let page = format!("<s>{script}</s>");
        let tree = |parse: fn(&mut Builder, &str, bool)| {
            let mut builder = Builder::new(&JavaScript, page.len(), 7, true);
            builder.open(Kind::Element, 0..page.len());
            let decode = |text: &str| text.starts_with("&lt;").then_some(('<', 4));
            let embedded = Embedded::unescaped(&page, 3..3 + script.len(), decode);
            assert!(recent::LENGTHS.contains(&embedded.text.len()));
            builder.embed(&embedded, |builder, text| parse(builder, text, false));
            builder.close();
            format!("{:?}", builder.finish())
        };
        assert_eq!([tree(parse), tree(parse)], [tree(parse_afresh), tree(parse_afresh)]);
    }
}
