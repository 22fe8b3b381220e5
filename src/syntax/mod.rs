//! One arena tree for every language. Each node is a range of the text, so the tree loses nothing.

mod address;
mod builder;
mod encoding;
mod grain;
mod language;
mod link;
mod node;
mod parsed;
mod symbol;
pub(crate) mod url;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub(crate) use address::{addresses, host_offset};
pub(crate) use builder::{Builder, Embedded};
pub(crate) use encoding::Codec;
pub(crate) use grain::{Grain, reference_length};
pub(crate) use language::{Language, LineBreak, Punctuation, Seam};
pub(crate) use link::{Inlined, Inlining, Link, LinkKind};
pub(crate) use node::{Filler, Flags, Kind, Node, Removal, Shape, Span};
pub(crate) use parsed::Parsed;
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
    pub static_errors: u32,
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

/// Compiles a regular expression that is written in the source.
pub(crate) fn fixed_pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is fixed")
}

/// What to do with an element that an edit has left without a child that it needs.
#[derive(Clone, Debug)]
pub(crate) enum Repair {
    Remove,
    /// Gives it this content.
    Fill(String),
}

/// How an element depends on those of other files, where no name joins the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    /// It declares the elements of the other files that have the local name in its `name`.
    Declares,
    /// It is an entry of the case's one table, and is known by its place in that.
    Entry,
    /// Its content is the place of an entry, counting from 0. Its parent is no use without that entry.
    Index,
}

/// The nodes of one file, and the names that they define and mention.
#[derive(Debug)]
pub(crate) struct Tree {
    pub language: &'static dyn Language,
    nodes: Vec<Node>,
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Mention>,
    pub links: Vec<Link>,
    pub loops: Vec<Loop>,
    pub repairs: Vec<(NodeId, Repair)>,
    pub ties: Vec<(NodeId, Tie)>,
    pub faults: Faults,
    pub coupling: Coupling,
    /// How deep the nodes nest.
    pub depth: usize,
    /// The answers of [`Self::uses_of`], worked out together when the first is asked for.
    uses: OnceLock<FxHashMap<NodeId, Vec<Span>>>,
}

impl Tree {
    pub fn len(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    /// Only the root, with the faults and the loops, which is what an edit of the text is checked against.
    pub fn bare(&self) -> Self {
        let mut root = self.nodes[0];
        root.after = 1;
        Self {
            nodes: vec![root],
            definitions: Vec::new(),
            mentions: Vec::new(),
            links: Vec::new(),
            loops: self.loops.clone(),
            repairs: Vec::new(),
            ties: Vec::new(),
            faults: self.faults.clone(),
            uses: OnceLock::new(),
            ..*self
        }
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

    /// The nodes that hold the byte at `offset`, the innermost first.
    pub fn around(&self, offset: u32) -> impl Iterator<Item = NodeId> + '_ {
        let last = self.nodes.partition_point(|node| node.span.start <= offset).saturating_sub(1) as NodeId;
        std::iter::once(last).chain(self.ancestors(last)).filter(move |&id| offset < self[id].span.end)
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
        let node = &self[id];
        let name = self.language.name_in(node.kind, &text[node.span.range()]);
        Span::new(node.span.start + name.start as u32, node.span.start + name.end as u32)
    }

    /// Where this file mentions the names that the node is the first to define.
    pub fn uses_of(&self, definition: NodeId) -> &[Span] {
        let uses = self.uses.get_or_init(|| {
            let first: FxHashMap<_, _> = self.definitions.iter().rev().map(|it| (it.symbol, it.node)).collect();
            let mut uses: FxHashMap<NodeId, Vec<Span>> = FxHashMap::default();
            for mention in &self.mentions {
                if let Some(&node) = first.get(&mention.symbol) {
                    uses.entry(node).or_default().push(mention.label);
                }
            }
            uses
        });
        uses.get(&definition).map_or(&[], Vec::as_slice)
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
