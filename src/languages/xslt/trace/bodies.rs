//! The places in a stylesheet where an `xsl:message` may stand and changes nothing.

use crate::document::Source;
use crate::edit::Id;
use crate::languages::split_name;
use crate::languages::xslt::instruction::Instruction;
use crate::languages::xslt::keywords::prefix;
use crate::syntax::{Kind, NodeId};

/// An element whose content is a sequence of instructions.
pub(super) struct Body<'a> {
    pub id: Id,
    /// Empty for a literal result element.
    pub name: &'a str,
    /// That of XSLT's elements, with its colon.
    pub prefix: &'a str,
    /// The offset after its parameters and sort keys.
    pub start: u32,
    /// The elements after that.
    pub instructions: Vec<Id>,
}

impl Body<'_> {
    pub fn message(&self, content: &str) -> String {
        format!("<{0}message>{content}</{0}message>", self.prefix)
    }
}

/// In document order.
pub(super) fn of(file: u32, source: &Source) -> Vec<Body<'_>> {
    let tree = &source.tree;
    let root = tree.root_element().zip(prefix(tree, &source.text));
    let Some(root) = root.and_then(|(node, prefix)| Instruction::at(source, prefix, Id { file, node })) else {
        return Vec::new();
    };
    let extensions: Vec<&str> = root.get("extension-element-prefixes").unwrap_or("").split_whitespace().collect();
    let (mut bodies, mut node) = (Vec::new(), root.id.node + 1);
    while node < tree[root.id.node].after {
        let name = root.other(node).map_or("", |it| it.name);
        let is_code = match name {
            _ if tree[node].kind != Kind::Element => false,
            // At the top it is data. What an extension element may hold is not known.
            "" => tree[node].parent != root.id.node && !extensions.contains(&split_name(source.name(node)).0),
            // Nothing may follow an `xsl:break`, and the others give a message another meaning.
            "iterate" | "message" | "assert" | "fallback" | "where-populated" | "fork" => false,
            _ => true,
        };
        if is_code {
            bodies.extend(body(root, node, name));
        }
        node = if is_code { node + 1 } else { tree[node].after };
    }
    bodies
}

fn body<'a>(root: Instruction<'a>, node: NodeId, name: &'a str) -> Option<Body<'a>> {
    let (source, tree) = (root.source, &root.source.tree);
    let name_of = |child: NodeId| root.other(child).map_or("", |it| it.name);
    let children: Vec<NodeId> = tree.content(node).filter(|&child| tree[child].kind == Kind::Element).collect();
    let heads = children.iter().take_while(|&&child| matches!(name_of(child), "param" | "sort" | "context-item"));
    let (heads, instructions) = children.split_at(heads.count());
    let is_body = match name {
        "template" | "function" | "when" | "otherwise" | "if" | "for-each" | "for-each-group" => true,
        "matching-substring" | "non-matching-substring" => true,
        "" | "copy" | "element" | "result-document" | "document" => !instructions.is_empty(),
        // With a message for content, an empty variable would no longer be a string.
        "variable" | "param" | "with-param" | "attribute" | "comment" | "catch" => !instructions.is_empty(),
        _ => false,
    };
    let must_be_last = |&child: &NodeId| name_of(child) == "on-empty";
    let is_empty_and_protected = tree[node].inner.is_empty() && source.touches_kept(tree[node].span);
    (is_body && !instructions.iter().any(must_be_last) && !is_empty_and_protected).then(|| Body {
        id: root.id.at(node),
        name,
        prefix: root.prefix,
        start: heads.last().map_or(tree[node].inner.start, |&last| tree[last].span.end),
        instructions: instructions.iter().map(|&child| root.id.at(child)).collect(),
    })
}
