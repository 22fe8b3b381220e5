//! Makes a script write a page that holds just the code that throws, with the values that this code used.
//!
//! That keeps the fault only if it is in the code: a method that does not exist, or a call that the browser refuses.
//! Code that is handed a bad value would throw in any browser, and so would show the message and nothing else.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::{Node, Parser};

/// Defines the functions that a watched piece of code calls.
const LIFT: &str = include_str!("lift.js");
/// In bytes. More code than this is not worth lifting.
const LONGEST_CODE: usize = 4000;
const FUNCTIONS: [&str; 4] = ["arrow_function", "function_declaration", "function_expression", "method_definition"];

regex!(NOT_A_FUNCTION, r"\.([A-Za-z_$][A-Za-z0-9_$]*) is not a function");

regex!(OF_THE_LANGUAGE, r"\b(?:Type|Range|Reference|Syntax|URI)Error: ");

/// An exception, as its message and its stack tell of it.
pub(crate) struct Throw<'a> {
    pub line: u32,
    pub column: u32,
    /// The method that was called, if no script defines it.
    pub missing_method: Option<&'a str>,
    /// Another browser does not throw, so whatever makes this one throw is worth lifting.
    pub is_of_one_browser: bool,
}

/// Returns true if the script engine, and no part of the browser, has raised the error. Unless a method is missing, that
/// tells of a bad value.
pub(crate) fn is_of_the_language(message: &str) -> bool {
    OF_THE_LANGUAGE.is_match(message)
}

/// The method that `message` says is no function, if the scripts only ever read it from an object.
pub(crate) fn undefined_method<'a>(message: &'a str, scripts: &[&str]) -> Option<&'a str> {
    let name = NOT_A_FUNCTION.captures(message)?.get(1)?.as_str();
    let is_in_name = |c: char| c.is_alphanumeric() || "_$".contains(c);
    let defines = |script: &&str| {
        script.match_indices(name).any(|(at, _)| {
            let (before, after) = (&script[..at], &script[at + name.len()..]);
            let is_assigned = after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
            !before.ends_with(is_in_name) && !after.starts_with(is_in_name) && (!before.ends_with('.') || is_assigned)
        })
    };
    (!scripts.iter().any(defines)).then_some(name)
}

/// `text` with a watch on the code that throws, and the bytes of `text` that stand for that code.
///
/// `None` if the code there throws on purpose: alone, that would show the message and not the bug.
pub(crate) fn watched(text: &str, is_page: bool, throw: &Throw<'_>) -> Option<(String, Range<usize>)> {
    let line_start: usize = text.split_inclusive('\n').take(throw.line.checked_sub(1)? as usize).map(str::len).sum();
    let offset = line_start + offset_of_column(&text[line_start..], throw.column)?;
    let range = if is_page { script_around(text, offset)? } else { 0..text.len() };
    let script = &text[range.clone()];
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
    let (tree, offset) = (parser.parse(script, None)?, offset - range.start);
    let upwards: Vec<Node<'_>> =
        std::iter::successors(tree.root_node().descendant_for_byte_range(offset, offset + 1), Node::parent).collect();
    let (insertions, code) = match throw.missing_method {
        Some(name) => watch_on_method(script, &upwards, name, throw.is_of_one_browser)?,
        None => watch_on_code(script, &upwards, throw.is_of_one_browser)?,
    };
    let mut watched = format!("{script}\n;{LIFT}");
    // The last is put in first, so that the earlier offsets hold.
    insertions.iter().rev().for_each(|(offset, text)| watched.insert_str(*offset, text));
    let page = [&text[..range.start], &watched, &text[range.end..]].concat();
    Some((page, range.start + code.start..range.start + code.end))
}

/// A browser counts columns from 1, in units of UTF-16.
fn offset_of_column(line: &str, column: u32) -> Option<usize> {
    let mut units = 0;
    let is_reached = |(_, character): &(usize, char)| {
        units += character.len_utf16();
        units >= column as usize
    };
    line.char_indices().find(is_reached).map(|(offset, _)| offset)
}

fn script_around(page: &str, offset: usize) -> Option<Range<usize>> {
    let page = page.to_ascii_lowercase();
    let tag = page[..offset].rfind("<script")?;
    let (start, end) = (tag + page[tag..].find('>')? + 1, tag + page[tag..].find("</script")?);
    (start..end).contains(&offset).then_some(start..end)
}

/// Texts to put into a script, each at its offset, in order.
type Insertions = Vec<(usize, String)>;

/// Hands the object on which the method is called to [`LIFT`]. `upwards` are the nodes around the place of the throw.
fn watch_on_method(
    script: &str,
    upwards: &[Node<'_>],
    name: &str,
    takes_any: bool,
) -> Option<(Insertions, Range<usize>)> {
    let (object, method) = upwards.iter().find_map(|node| {
        let callee = node.child_by_field_name("function")?;
        let (object, method) = (callee.child_by_field_name("object")?, callee.child_by_field_name("property")?);
        (&script[method.byte_range()] == name && object.kind() != "super").then_some((object, method))
    })?;
    let path = &script[object.byte_range()];
    let is_path = path.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    let opening = format!(" xmlminLiftCall(\"{}\", \"{name}\", {takes_any}, ", if is_path { path } else { "" });
    Some((vec![(object.start_byte(), opening), (object.end_byte(), ")".to_owned())], method.byte_range()))
}

/// Hands the expression that throws, and the function around it, to [`LIFT`].
fn watch_on_code(script: &str, upwards: &[Node<'_>], takes_any: bool) -> Option<(Insertions, Range<usize>)> {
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

    let mut insertions = Vec::new();
    if is_liftable(&expression) {
        insertions.push((expression.start_byte(), " (() => { try { return (".to_owned()));
        insertions.push((expression.end_byte(), format!(") }} {} }})()", on_error(script, expression, 0, takes_any))));
    }
    if let Some(body) = body {
        insertions.insert(0, (body.start_byte(), "{ try ".to_owned()));
        insertions.push((body.end_byte(), format!(" {} }}", on_error(script, body, 1, takes_any))));
    }
    (!insertions.is_empty()).then(|| (insertions, expression.byte_range()))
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
fn on_error(script: &str, node: Node<'_>, rank: usize, takes_any: bool) -> String {
    let is_name = |it: &Node<'_>| matches!(it.kind(), "identifier" | "shorthand_property_identifier" | "this");
    let names: BTreeSet<&str> = descendants(node).filter(is_name).map(|it| &script[it.byte_range()]).collect();
    let readers: String = names.iter().map(|name| format!("[\"{name}\", () => {name}], ")).collect();
    // The code is text in a script, which may stand in a page.
    let escaped =
        |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\u{{{:x}}}", u32::from(c)) };
    let code: String = script[node.byte_range()].chars().map(escaped).collect();
    let lift = format!("if ({takes_any} || xmlminIsRefusal(xmlminError)) xmlminLift({rank}, \"{code}\", [{readers}])");
    format!("catch (xmlminError) {{ {lift}; throw xmlminError }}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch_at(script: &str, mark: &str) -> Option<String> {
        let column = script.find(mark).unwrap() as u32 + 1;
        let (watched, _) =
            watched(script, false, &Throw { line: 1, column, missing_method: None, is_of_one_browser: false })?;
        Some(watched.strip_suffix(LIFT).unwrap().to_owned())
    }

    #[test]
    fn a_method_is_undefined_only_if_no_script_gives_it_to_any_object() {
        let is_undefined = |script| undefined_method("TypeError: a.size is not a function", &[script]).is_some();
        assert!(is_undefined("a.size(); b.size == 1; sizes = 1"));
        assert!(["b.size = f", "b = {size: f}", "class B { size() {} }"].into_iter().all(|it| !is_undefined(it)));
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
