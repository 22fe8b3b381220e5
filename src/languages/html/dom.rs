//! Whether two texts give a browser the same page.

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{NodeData, RcDom};

/// White space around text and between words counts for nothing, and none in a script or style.
pub(super) fn is_same_page(one: &str, other: &str) -> bool {
    outline(one) == outline(other)
}

fn outline(text: &str) -> Vec<(usize, String)> {
    let dom = html5ever::parse_document(RcDom::default(), Default::default()).one(text);
    let (mut lines, mut pending) = (Vec::new(), vec![(0, dom.document.clone())]);
    while let Some((depth, node)) = pending.pop() {
        let line = match &node.data {
            NodeData::Element { name, attrs, template_contents, .. } => {
                pending.extend(template_contents.borrow().clone().map(|contents| (depth + 1, contents)));
                format!("{name:?}{:?}", attrs.borrow().iter().map(|it| (&it.name, &*it.value)).collect::<Vec<_>>())
            }
            NodeData::Text { contents } => contents.borrow().split_ascii_whitespace().collect(),
            NodeData::Comment { contents } => format!("<!--{contents}"),
            _ => String::new(),
        };
        lines.extend((!line.is_empty()).then_some((depth, line)));
        pending.extend(node.children.borrow().iter().map(|child| (depth + 1, child.clone())));
    }
    lines
}
