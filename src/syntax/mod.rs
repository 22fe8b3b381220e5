//! One arena tree for every language. Each node is a range of the text, so the tree loses nothing.

mod builder;
mod node;
mod symbol;

pub(crate) use builder::{Builder, Embedded};
pub(crate) use node::{Filler, Flags, Kind, Node, Removal, Shape, Span};
pub(crate) use symbol::{Definition, Mention, Space, Spaces, Symbol};

/// A node's place in document order. The root, which stands for the file, is 0.
pub(crate) type NodeId = u32;

/// What is wrong with a text. An edit may keep faults, but not add them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    /// The first breach of XML's well-formedness: where, and what.
    pub ill_formed: Option<(u32, &'static str)>,
    /// The first breach of the rules for namespaces.
    pub namespace: Option<(u32, &'static str)>,
    /// Places where a script or an expression does not parse.
    pub syntax: u32,
    /// Places that parse, but cannot compile.
    pub doomed: u32,
}

/// How much the parts of a text depend on each other, so that one cut can make another possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coupling {
    /// Plain data.
    None,
    /// A page or a stylesheet, where a part acts on those around it.
    Loose,
    /// A schema or a script's logic can reject half a part that could go as a whole.
    Tight,
}

/// The URL of another file.
#[derive(Debug)]
pub(crate) struct Link {
    pub node: NodeId,
    pub url: String,
    /// Where it is written, if a data URL could stand there.
    pub span: Option<Span>,
}

/// How sure the text of a loop makes it that the loop ends, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Termination {
    /// Nothing in it can change its condition.
    Never,
    /// Only a side effect of some call in it can.
    Doubtful,
    /// The condition is itself the result of a call.
    Possible,
    /// It works on an object that the condition reads, or gives one of its variables a fixed value.
    Likely,
    /// It steps a variable of the condition, or jumps out.
    Evident,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    /// The offset of its first byte.
    pub start: u32,
    pub termination: Termination,
}

/// The nodes of one file, and the names that they define and mention.
#[derive(Debug)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Mention>,
    pub links: Vec<Link>,
    pub loops: Vec<Loop>,
    pub faults: Faults,
    pub coupling: Coupling,
    /// How deep the nodes nest.
    pub depth: usize,
}

impl Tree {
    pub fn len(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.len()
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        let end = self[id].after;
        let within = move |child: NodeId| (child < end).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self[child].after))
    }

    pub fn descendants(&self, id: NodeId) -> std::ops::Range<NodeId> {
        id + 1..self[id].after
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(id), |&id| (id != 0).then(|| self[id].parent)).skip(1)
    }

    /// Whether `inner` is `outer` or lies below it.
    pub fn holds(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer..self[outer].after).contains(&inner)
    }

    pub fn is_leaf(&self, id: NodeId) -> bool {
        self[id].after == id + 1
    }

    /// Where the name of an element, attribute or declaration stands.
    pub fn name(&self, id: NodeId, text: &str) -> Span {
        let (span, source) = (self[id].span, &text.as_bytes()[self[id].span.range()]);
        let is_end = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>' | b'=' | b'[');
        let word = |bytes: &[u8]| bytes.iter().take_while(|&&byte| !is_end(byte)).count();
        let rest = match self[id].kind {
            Kind::Element => source.strip_prefix(b"<").unwrap_or(source),
            Kind::Declaration => source[word(source)..].trim_ascii_start(),
            _ => &source[source.iter().take_while(|&&byte| is_end(byte)).count()..],
        };
        let start = span.end - rest.len() as u32;
        Span::new(start, start + word(rest) as u32)
    }

    /// The first element at the top of the file.
    pub fn root_element(&self) -> Option<NodeId> {
        self.children(0).find(|&id| self[id].kind == Kind::Element)
    }

    /// The children that are not attributes.
    pub fn content(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        self.children(id).filter(|&child| !self[child].kind.is_attribute())
    }

    pub fn attributes(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        self.children(id).take_while(|&child| self[child].kind.is_attribute())
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
