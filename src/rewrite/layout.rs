//! Lays a result out for reading. Only white space is added.

use super::replace;
use crate::Format;
use crate::document::{Care, Document, Source};
use crate::edit::{Op, Piece};
use crate::languages::is_same_page;
use crate::syntax::{Flags, Kind, NodeId, Span};

/// What is shorter than this stays on one line.
const LONGEST_LINE: u32 = 60;
/// The most levels of indentation. The second is used if the first would make the result larger than the input.
const DEEPEST_INDENTS: [usize; 2] = [16, 2];
/// Nobody reads a larger result, and comparing pages is slow where they nest deeply.
const LARGEST: usize = 64 * 1024;

/// `None` if there is nothing to change.
pub(crate) fn laid_out(document: &Document) -> Option<Document> {
    let is_readable = |source: &Source| source.text.len() <= LARGEST && source.file.format() != Format::Text;
    let mut result = document.clone();
    for (file, source) in
        document.sources().filter(|(_, source)| is_readable(source) && source.tree.faults.ill_formed.is_none())
    {
        let is_faithful = |edited: &Document| {
            source.file.format() != Format::Html || is_same_page(&source.text, &edited.source(file).text)
        };
        let edited =
            DEEPEST_INDENTS.iter().find_map(|&deepest| result.edit(&breaks(source, file, deepest), Care::Syntax));
        result = edited.filter(is_faithful).unwrap_or(result);
    }
    (result.case() != document.case()).then_some(result)
}

/// Whether each child of the node gets a line of its own.
fn is_spread(source: &Source, id: NodeId) -> bool {
    let (tree, node) = (&source.tree, &source.tree[id]);
    let is_text = |child: NodeId| matches!(tree[child].kind, Kind::Text | Kind::Reference | Kind::Cdata | Kind::Space);
    let keeps_space = || ["pre", "textarea"].contains(&source.name(id)) || source.attribute(id, "xml:space").is_some();
    let can_spread = match node.kind {
        Kind::Element => !keeps_space(),
        kind => matches!(kind, Kind::File | Kind::Code | Kind::Block),
    };
    let is_long = node.span.len() > LONGEST_LINE || source.slice(node.span).contains('\n');
    can_spread && is_long && tree.content(id).next().is_some() && !tree.content(id).any(is_text)
}

/// Such as `else` or `catch`, with its body.
fn is_clause(source: &Source, id: NodeId) -> bool {
    let tree = &source.tree;
    tree[id].kind == Kind::Part && tree.children(id).any(|it| matches!(tree[it].kind, Kind::Statement | Kind::Block))
}

/// Where code goes on after a line break between its parts, and the part that starts there, if one does.
fn continued_lines(source: &Source, id: NodeId) -> Vec<(u32, Option<NodeId>)> {
    let (tree, node) = (&source.tree, &source.tree[id]);
    // A line break in a token is part of its value.
    let is_token = node.is(Flags::TEXTUAL) || tree.is_leaf(id) && node.kind != Kind::Block;
    if is_token || !node.kind.is_code() {
        return Vec::new();
    }
    let (mut lines, mut at) = (Vec::new(), node.span.start);
    for child in tree.children(id).map(Some).chain([None]) {
        let span = child.map_or(Span::at(node.span.end), |child| tree[child].span);
        let gap = source.slice(Span::new(at.min(span.start), span.start));
        for (offset, _) in gap.match_indices('\n') {
            lines.push((at + offset as u32, child.filter(|_| gap[offset..].trim_ascii().is_empty())));
        }
        at = span.end;
    }
    lines
}

fn breaks(source: &Source, file: u32, deepest_indent: usize) -> Vec<Op> {
    let (tree, text) = (&source.tree, source.text.as_str());
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut wanted: Vec<(u32, usize)> = Vec::new();
    // For each node, the indent of the line that it starts on. `None` within text that must stay.
    let mut indents: Vec<Option<usize>> = vec![Some(0); tree.len() as usize];
    for id in tree.ids() {
        let (node, indent) = (&tree[id], indents[id as usize]);
        let spread = indent.filter(|_| is_spread(source, id));
        let inner = spread.map(|indent| indent + usize::from(matches!(node.kind, Kind::Element | Kind::Block)));
        for child in tree.children(id) {
            let is_inline = tree[child].kind.is_attribute() || (node.kind == Kind::Element && spread.is_none());
            indents[child as usize] = if is_inline { None } else { inner.or(indent) };
            wanted.extend(inner.filter(|_| !is_inline).map(|inner| (tree[child].span.start, inner)));
        }
        if let Some(indent) = indent.filter(|_| spread.is_none()) {
            for (at, child) in continued_lines(source, id) {
                let body = child.filter(|&child| tree[child].kind != Kind::Block && !is_clause(source, child));
                body.into_iter().for_each(|body| indents[body as usize] = Some(indent + 1));
                wanted.push((at, indent + usize::from(body.is_some())));
            }
        }
        wanted.extend(spread.filter(|_| node.inner.end < node.span.end).map(|indent| (node.inner.end, indent)));
    }
    wanted.retain(|&(at, _)| at > 0);
    if !wanted.is_empty() {
        wanted.push((text.len() as u32, 0));
    }
    let with_space = |at: u32| {
        let (before, after) = text.split_at(at as usize);
        Span::from(before.trim_ascii_end().len()..text.len() - after.trim_ascii_start().len())
    };
    let mut lines: Vec<(Span, usize)> = wanted.into_iter().map(|(at, indent)| (with_space(at), indent)).collect();
    lines.sort_unstable();
    lines.dedup_by_key(|line| line.0);
    lines.retain(|&(span, _)| {
        !source.touches_kept(span) && !source.is_kept(Span::new(span.start.saturating_sub(1), span.end + 1))
    });
    let line = |(span, indent): (Span, usize)| {
        replace(file, span, vec![Piece::Text(line_end.to_owned() + &"  ".repeat(indent.min(deepest_indent)))])
    };
    lines.into_iter().map(line).collect()
}
