//! CSS: rules, at-rules, selectors, declarations and values. Any block may hold any of them.

mod language;
mod tokens;

use std::ops::Range;

pub(super) use self::language::Css;
use self::tokens::{find, simple_selectors, split, token_end, trimmed};
use crate::syntax::{Builder, Coupling, Filler, Flags, Kind, NodeId, Removal, Shape, Symbol};

/// Elements that a page has without a tag.
const IMPLIED: [&str; 6] = ["html", "head", "body", "tbody", "tr", "colgroup"];

pub(super) fn parse(builder: &mut Builder, text: &str) {
    builder.couple(Coupling::Loose);
    // For each open block, whether it lies in `@keyframes`, where a prelude is no selector.
    let (mut blocks, mut at) = (Vec::<bool>::new(), 0);
    loop {
        at = text.len() - text[at..].trim_ascii_start().len();
        let rest = &text[at..];
        if rest.is_empty() || (rest.starts_with('}') && !blocks.is_empty()) {
            if blocks.pop().is_none() {
                return;
            }
            let end = text.len().min(at + 1);
            builder.close_with(at..end);
            builder.close_with(end..end);
            at = end;
        } else if rest.starts_with("/*") {
            let end = token_end(text, at);
            builder.leaf(Kind::Comment, at..end);
            at = end;
        } else {
            let stop = find(text, at, if rest.starts_with('}') { b";{" } else { b";{}" });
            let head = trimmed(text, at..stop);
            if text[stop..].starts_with('{') {
                let in_keyframes = blocks.last() == Some(&true);
                blocks.push(text[head.clone()].contains("keyframes") && rest.starts_with('@'));
                open_rule(builder, text, head, stop, in_keyframes);
                at = stop + 1;
            } else {
                let end = if text[stop..].starts_with(';') { stop + 1 } else { head.end };
                declaration(builder, text, head, at..end);
                at = end;
            }
        }
    }
}

fn open_rule(builder: &mut Builder, text: &str, head: Range<usize>, brace: usize, in_keyframes: bool) {
    let rule = builder.open(Kind::Statement, head.start..brace);
    builder[rule].shape = Shape::Statement;
    if text[head.clone()].starts_with('@') {
        let queries = split(text, find(&text[..head.end], head.start, b" \t\r\n(")..head.end, b",");
        list(builder, queries, Removal::Never);
        mention_custom_properties(builder, &text[head.clone()], rule);
    } else if !in_keyframes && !head.is_empty() {
        selectors(builder, text, head, rule);
    }
    let block = builder.open(Kind::Block, brace..brace + 1);
    builder[block].removal = Removal::Never;
}

/// Adds the items under a node of their own, if there is more than one.
fn list(builder: &mut Builder, items: Vec<Range<usize>>, removal: Removal) {
    if let [first, .., last] = &items[..] {
        open_list(builder, first.start..last.end, removal);
        for item in items {
            let node = builder.leaf(Kind::Part, item);
            builder[node].removal = Removal::Item;
        }
        builder.close();
    }
}

fn open_list(builder: &mut Builder, range: Range<usize>, removal: Removal) {
    let node = builder.open(Kind::Part, range);
    builder[node].set(Flags::NEEDS_ITEM).removal = removal;
}

fn selectors(builder: &mut Builder, text: &str, head: Range<usize>, rule: NodeId) {
    open_list(builder, head.clone(), Removal::Fill(Filler::Star));
    for selector in split(text, head, b",") {
        open_list(builder, selector.clone(), Removal::Item);
        let mut needed: Option<String> = None;
        for compound in split(text, selector, b" \t\r\n>+~") {
            let parts = simple_selectors(text, compound.clone());
            for part in parts.iter().map(|part| &text[part.clone()]) {
                let name = part.trim_start_matches(['.', '#']);
                // A class or ID rules out more pages than an element's name does.
                if name != part || (needed.is_none() && !IMPLIED.contains(&name)) {
                    needed = identifier(name).or(needed);
                }
            }
            if parts.len() > 1 {
                list(builder, parts, Removal::Item);
            } else {
                let node = builder.leaf(Kind::Part, compound);
                builder[node].removal = Removal::Item;
            }
        }
        builder.define(Symbol::selector(needed.as_deref().unwrap_or("")), rule, needed.is_none());
        builder.close();
    }
    builder.close();
}

/// The name that `text` spells, if it is one, with its escapes decoded.
fn identifier(text: &str) -> Option<String> {
    let (mut name, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        let digits = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
        let (meant, length) = match next {
            '\\' if digits > 0 => (char::from_u32(u32::from_str_radix(&rest[..digits], 16).ok()?)?, digits),
            '\\' => rest.chars().next().map(|escaped| (escaped, escaped.len_utf8()))?,
            _ => (Some(next).filter(|&c| c.is_alphanumeric() || c == '-' || c == '_')?, 0),
        };
        name.push(meant);
        rest = &rest[length..];
    }
    (!name.is_empty()).then_some(name)
}

/// The rest of `text`, if it starts with `keyword` in any letter case.
fn after_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

fn mention_custom_properties(builder: &mut Builder, text: &str, node: NodeId) {
    let words = text.split(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'));
    words.filter(|word| word.starts_with("--")).for_each(|name| builder.mention_selectors(name, node));
}

/// Also an at-rule without a block. `whole` includes the semicolon.
fn declaration(builder: &mut Builder, text: &str, head: Range<usize>, whole: Range<usize>) {
    let node = builder.open(Kind::Statement, whole);
    let body = &text[..head.end];
    let is_import = after_keyword(&text[head.clone()], "@import").is_some();
    let start = if is_import { head.start + "@import".len() } else { head.end.min(find(body, head.start, b":") + 1) };
    // A custom property does nothing unless something names it, just as a rule for a class does.
    if let Some(name) = text[head.start..start].strip_suffix(':').filter(|name| name.starts_with("--")) {
        builder.define(Symbol::selector(name.trim_ascii_end()), node, false);
    }
    mention_custom_properties(builder, &body[start..], node);
    let important = find(body, start, b"!");
    let values = split(text, start..important, b" \t\r\n,");
    for range in &values {
        let value = &text[range.clone()];
        let url = after_keyword(value, "url(").and_then(|url| url.strip_suffix(')'));
        if let Some(url) = url.or((is_import && value.starts_with(['"', '\''])).then_some(value)) {
            let url = url.trim().trim_matches(['"', '\'']);
            builder.resource(node, url, is_import.then_some("text/css"));
        }
    }
    list(builder, values, Removal::Never);
    if important < head.end {
        builder.leaf(Kind::Part, important..head.end);
    }
    builder.close();
}
