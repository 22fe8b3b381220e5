//! Where lines start in markup and code that is laid out for reading.

use crate::syntax::{Flags, Kind, LineBreak, NodeId, Parsed, Span};

/// What is shorter than this stays on one line.
pub const LONGEST_LINE: u32 = 60;

pub fn line_breaks(source: Parsed<'_>) -> Vec<LineBreak> {
    let (tree, mut wanted) = (source.tree, Vec::new());
    // For each node, the indent of the line that it starts on. `None` within text that must stay.
    let mut indents: Vec<Option<usize>> = vec![Some(0); tree.len() as usize];
    for id in tree.ids() {
        let (node, indent) = (&tree[id], indents[id as usize]);
        let spread = indent.filter(|_| is_spread(source, id));
        let inner = spread
            .map(|indent| indent + usize::from(matches!(node.kind, Kind::Element | Kind::Block | Kind::Declaration)));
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
        wanted.push((source.text.len() as u32, 0));
    }
    wanted.into_iter().map(|(offset, indent)| LineBreak { offset, indent }).collect()
}

/// Whether each child of the node gets a line of its own.
fn is_spread(source: Parsed<'_>, id: NodeId) -> bool {
    let (tree, node) = (source.tree, &source.tree[id]);
    let is_text = |child: NodeId| matches!(tree[child].kind, Kind::Text | Kind::Reference | Kind::Cdata | Kind::Space);
    let keeps_space = || ["pre", "textarea"].contains(&source.name(id)) || source.attribute(id, "xml:space").is_some();
    let can_spread = match node.kind {
        Kind::Element => !keeps_space(),
        // This is the internal subset of a DOCTYPE.
        Kind::Declaration => source.slice(node.span).ends_with(']'),
        kind => matches!(kind, Kind::File | Kind::Code | Kind::Block),
    };
    let is_long = node.span.len() > LONGEST_LINE || source.slice(node.span).contains('\n');
    can_spread && is_long && tree.content(id).next().is_some() && !tree.content(id).any(is_text)
}

/// Such as `else` or `catch`, with its body.
fn is_clause(source: Parsed<'_>, id: NodeId) -> bool {
    let tree = source.tree;
    tree[id].kind == Kind::Part && tree.children(id).any(|it| matches!(tree[it].kind, Kind::Statement | Kind::Block))
}

/// Where code goes on after a line break between its parts, and the part that starts there, if one does.
fn continued_lines(source: Parsed<'_>, id: NodeId) -> Vec<(u32, Option<NodeId>)> {
    let (tree, node) = (source.tree, &source.tree[id]);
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
