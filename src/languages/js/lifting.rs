//! Makes a script write a page that holds just the code that throws, with the values that this code used.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::{Node, Parser};

/// Defines the function that a watched piece of code calls as it throws.
const LIFT: &str = include_str!("lift.js");
/// In bytes. More code than this is not worth lifting.
const LONGEST_CODE: usize = 4000;
const FUNCTIONS: [&str; 4] = ["arrow_function", "function_declaration", "function_expression", "method_definition"];

/// `text` with a watch on the expression at a line and column, and on the function around it.
///
/// `None` if the code there throws on purpose: alone, that would show the message and not the bug.
pub(crate) fn watched(text: &str, is_page: bool, line: u32, column: u32) -> Option<String> {
    let line_start: usize = text.split_inclusive('\n').take(line.checked_sub(1)? as usize).map(str::len).sum();
    let offset = line_start + text[line_start..].char_indices().nth(column.checked_sub(1)? as usize)?.0;
    let range = if is_page { script_around(text, offset)? } else { 0..text.len() };
    let script = watched_script(&text[range.clone()], offset - range.start)?;
    Some([&text[..range.start], &script, &text[range.end..]].concat())
}

fn script_around(page: &str, offset: usize) -> Option<Range<usize>> {
    let page = page.to_ascii_lowercase();
    let tag = page[..offset].rfind("<script")?;
    let (start, end) = (tag + page[tag..].find('>')? + 1, tag + page[tag..].find("</script")?);
    (start..end).contains(&offset).then_some(start..end)
}

fn watched_script(script: &str, offset: usize) -> Option<String> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
    let tree = parser.parse(script, None)?;
    let upwards: Vec<Node<'_>> =
        std::iter::successors(tree.root_node().descendant_for_byte_range(offset, offset + 1), Node::parent).collect();
    let inside = &upwards[..upwards.iter().position(|node| FUNCTIONS.contains(&node.kind())).unwrap_or(upwards.len())];
    let makes_error = |node: &Node<'_>| {
        node.child(usize::from(node.kind() == "new_expression") as _)
            .is_some_and(|it| script[it.byte_range()].ends_with("Error"))
    };
    let expression = *inside.iter().find(|node| is_whole_step(node))?;
    if inside.iter().any(|node| node.kind() == "throw_statement") || makes_error(&expression) {
        return None;
    }
    let is_liftable = |node: &Node<'_>| {
        node.byte_range().len() <= LONGEST_CODE
            && !descendants(*node).any(|it| matches!(it.kind(), "await" | "yield" | "super" | "import"))
    };
    let body = upwards.get(inside.len()).and_then(|function| function.child_by_field_name("body"));
    let body = body.filter(|body| {
        body.kind() == "statement_block" && is_liftable(body) && body.byte_range().contains(&expression.start_byte())
    });
    // Each is put in at its offset, the last first, so that the earlier offsets hold.
    let mut insertions = Vec::new();
    if is_liftable(&expression) {
        insertions.push((expression.start_byte(), " (() => { try { return (".to_owned()));
        insertions.push((expression.end_byte(), format!(") }} {} }})()", on_error(script, expression, 0))));
    }
    if let Some(body) = body {
        insertions.insert(0, (body.start_byte(), "{ try ".to_owned()));
        insertions.push((body.end_byte(), format!(" {} }}", on_error(script, body, 1))));
    }
    let mut watched = format!("{script}\n;{LIFT}");
    insertions.iter().rev().for_each(|(offset, text)| watched.insert_str(*offset, text));
    (!insertions.is_empty()).then_some(watched)
}

/// Whether `node` is a call, an assignment or the reading of a member, and is not itself what is called or assigned to.
fn is_whole_step(node: &Node<'_>) -> bool {
    let is_used_by_parent = node.parent().is_some_and(|parent| {
        ["function", "constructor", "left", "object", "argument"]
            .iter()
            .any(|field| parent.child_by_field_name(field) == Some(*node))
            && !matches!(parent.kind(), "binary_expression" | "unary_expression")
    });
    let steps =
        ["call_expression", "new_expression", "member_expression", "subscript_expression", "assignment_expression"];
    steps.contains(&node.kind()) && !is_used_by_parent
}

fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut due = vec![node];
    std::iter::from_fn(move || {
        let next = due.pop()?;
        due.extend(next.children(&mut next.walk()));
        Some(next)
    })
}

/// A `catch` that hands the code of `node` and a way to read each name in it to [`LIFT`]. `rank` orders the pages.
fn on_error(script: &str, node: Node<'_>, rank: usize) -> String {
    let is_name = |it: &Node<'_>| matches!(it.kind(), "identifier" | "shorthand_property_identifier" | "this");
    let names: BTreeSet<&str> = descendants(node).filter(is_name).map(|it| &script[it.byte_range()]).collect();
    let readers: String = names.iter().map(|name| format!("[\"{name}\", () => {name}], ")).collect();
    // The code is text in a script, which may stand in a page.
    let escaped =
        |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\u{{{:x}}}", u32::from(c)) };
    let code: String = script[node.byte_range()].chars().map(escaped).collect();
    format!("catch (xmlminError) {{ xmlminLift({rank}, \"{code}\", [{readers}]); throw xmlminError }}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch_at(script: &str, mark: &str) -> Option<String> {
        let watched = watched(script, false, 1, script.find(mark).unwrap() as u32 + 1)?;
        Some(watched.strip_suffix(LIFT).unwrap().to_owned())
    }

    #[test]
    fn the_call_and_its_function_are_watched_and_a_throw_is_not() {
        let watched = watch_at("function f(a) { a && a.b.gone(1) }", "gone").unwrap();
        assert!(
            watched.starts_with("function f(a) { try { a &&  (() => { try { return (a.b.gone(1)) } catch"),
            "{watched}"
        );
        assert_eq!(watched.matches("[\"a\", () => a]").count(), 2);
        assert_eq!(watch_at("function f() { throw new Error('bad state') }", "new"), None);
        assert_eq!(watch_at("function f() { const e = TypeError('bad'); throw e }", "TypeError"), None);
    }
}
