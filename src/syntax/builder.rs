//! Builds a tree in document order, also from text that is embedded and escaped.

use std::borrow::Cow;
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;
use std::sync::OnceLock;

use super::{
    Coupling, Definition, Faults, Flags, Kind, Language, Link, LinkKind, Loop, Mention, Node, NodeId, Removal, Repair,
    Space, Span, Symbol, Termination, Tie, Tree,
};

/// A piece of text with its escapes decoded, and the way back to where each byte stood.
pub(crate) struct Embedded<'a> {
    pub text: Cow<'a, str>,
    offsets: Offsets,
}

#[derive(Clone)]
enum Offsets {
    Shift(usize),
    /// One entry for each byte, and one for the end.
    Table(Rc<Vec<u32>>),
}

impl Offsets {
    fn map(&self, offset: usize) -> usize {
        match self {
            Self::Shift(by) => offset + by,
            Self::Table(table) => table[offset] as usize,
        }
    }
}

impl<'a> Embedded<'a> {
    pub fn verbatim(outer: &'a str, range: Range<usize>) -> Self {
        Self { offsets: Offsets::Shift(range.start), text: outer[range].into() }
    }

    /// `decode` is given the text from each `&` on, and answers with a character and its length there.
    pub fn unescaped(outer: &'a str, range: Range<usize>, decode: impl Fn(&str) -> Option<(char, usize)>) -> Self {
        if !outer[range.clone()].contains('&') {
            return Self::verbatim(outer, range);
        }
        let (mut text, mut table, mut at) = (String::new(), Vec::new(), range.start);
        while let Some(next) = outer[at..range.end].chars().next() {
            let decoded = if next == '&' { decode(&outer[at..range.end]) } else { None };
            let (next, length) = decoded.unwrap_or((next, next.len_utf8()));
            text.push(next);
            table.resize(text.len(), at as u32);
            at += length;
        }
        table.push(range.end as u32);
        Self { text: text.into(), offsets: Offsets::Table(table.into()) }
    }
}

/// Offsets given to a builder are those of the text that is being parsed just then.
pub(crate) struct Builder {
    tree: Tree,
    open: Vec<NodeId>,
    embeddings: Vec<Offsets>,
    /// Keeps the local names of different files apart.
    salt: u64,
    flatten: bool,
}

impl Builder {
    pub fn new(language: &'static dyn Language, length: usize, salt: u64, flatten: bool) -> Self {
        let tree = Tree {
            language,
            nodes: vec![Node::new(Kind::File, (0..length).into(), 0)],
            definitions: Vec::new(),
            mentions: Vec::new(),
            links: Vec::new(),
            loops: Vec::new(),
            repairs: Vec::new(),
            ties: Vec::new(),
            faults: Faults::default(),
            coupling: Coupling::None,
            depth: 0,
            uses: OnceLock::new(),
        };
        Self { tree, open: vec![0], embeddings: Vec::new(), salt, flatten }
    }

    pub fn finish(mut self) -> Tree {
        self.tree.nodes[0].after = self.tree.len();
        self.tree.nodes.shrink_to_fit();
        self.tree.mentions.shrink_to_fit();
        self.tree
    }

    /// Where a range of the current text lies in the file.
    pub fn span(&self, range: Range<usize>) -> Span {
        let map = |offset| self.embeddings.iter().rev().fold(offset, |offset, offsets| offsets.map(offset));
        (map(range.start)..map(range.end)).into()
    }

    pub fn embed<T>(&mut self, embedded: &Embedded<'_>, parse: impl FnOnce(&mut Self, &str) -> T) -> T {
        self.embeddings.push(embedded.offsets.clone());
        let result = parse(self, &embedded.text);
        self.embeddings.pop();
        result
    }

    /// Adds the nodes, names and faults of code that was parsed apart, as if it were parsed here.
    pub fn graft(&mut self, code: &Tree) {
        let (holder, shift) = (self.current(), self.next_id() - 1);
        let moved = |node: NodeId| if node == 0 { holder } else { node + shift };
        for mut node in code.nodes[1..].iter().copied() {
            (node.span, node.inner) = (self.span(node.span.range()), self.span(node.inner.range()));
            (node.parent, node.after) = (moved(node.parent), node.after + shift);
            self.tree.nodes.push(node);
        }
        for definition in &code.definitions {
            self.define(definition.symbol, moved(definition.node), definition.rooted);
        }
        for mention in &code.mentions {
            self.mention(mention.symbol, moved(mention.node), mention.label.range());
        }
        for found in &code.loops {
            self.add_loop(found.start as usize, found.termination);
        }
        self.tree.depth = self.tree.depth.max(self.open.len() + code.depth.saturating_sub(1));
        self.tree.faults.syntax += code.faults.syntax;
        self.tree.faults.static_errors += code.faults.static_errors;
        self.couple(code.coupling);
    }

    pub fn embedding_depth(&self) -> usize {
        self.embeddings.len()
    }

    /// The innermost open node.
    pub fn current(&self) -> NodeId {
        self.open.last().copied().unwrap_or(0)
    }

    /// The id that the next node will get.
    pub fn next_id(&self) -> NodeId {
        self.tree.len()
    }

    /// Starts a node; those that follow are its descendants until it is closed.
    pub fn open(&mut self, kind: Kind, range: Range<usize>) -> NodeId {
        let id = self.next_id();
        self.tree.nodes.push(Node::new(kind, self.span(range), self.current()));
        self.open.push(id);
        self.tree.depth = self.tree.depth.max(self.open.len());
        id
    }

    pub fn close(&mut self) {
        if let Some(id) = self.open.pop() {
            self[id].after = self.next_id();
        }
    }

    /// Closes a node whose end was not known at its start. `tail` is its end tag, or empty.
    pub fn close_with(&mut self, tail: Range<usize>) {
        let (id, tail) = (self.current(), self.span(tail));
        self[id].inner = Span::new(self[id].span.end, tail.start);
        self[id].span.end = tail.end;
        self.close();
    }

    pub fn leaf(&mut self, kind: Kind, range: Range<usize>) -> NodeId {
        let id = self.open(kind, range);
        self.close();
        id
    }

    /// A leaf whose `inner` part is free text.
    pub fn textual(&mut self, kind: Kind, range: Range<usize>, inner: Range<usize>) -> NodeId {
        let id = self.leaf(kind, range);
        self.set_text(id, inner);
        id
    }

    pub fn set_text(&mut self, id: NodeId, inner: Range<usize>) {
        self[id].inner = self.span(inner);
        self[id].set(Flags::TEXTUAL);
    }

    /// Character data: text, or white space only.
    pub fn characters(&mut self, text: &str, range: Range<usize>) {
        if !range.is_empty() {
            let blank = text[range.clone()].bytes().all(|byte| byte.is_ascii_whitespace());
            self.textual(if blank { Kind::Space } else { Kind::Text }, range.clone(), range);
        }
    }

    /// Adds `range` to the text that ends where it starts, or else makes it a text of its own.
    pub fn continue_text(&mut self, range: Range<usize>) -> NodeId {
        let (last, span) = (self.next_id() - 1, self.span(range.clone()));
        if self[last].kind != Kind::Text || self[last].parent != self.current() || self[last].span.end != span.start {
            return self.textual(Kind::Text, range.clone(), range);
        }
        self[last].span.end = span.end;
        self[last].inner.end = span.end;
        last
    }

    /// Whether a list that is the first item of a list of the same sort merges into it.
    pub fn flattens(&self) -> bool {
        self.flatten
    }

    /// A name that means something only within the node `scope` of this file.
    pub fn local(&self, space: Space, name: &str, scope: NodeId) -> Symbol {
        Symbol::scoped(space, name, self.salt.wrapping_add(u64::from(scope) + 1))
    }

    pub fn define(&mut self, symbol: Symbol, node: NodeId, rooted: bool) {
        self.tree.definitions.push(Definition { symbol, node, rooted });
    }

    pub fn mention(&mut self, symbol: Symbol, node: NodeId, label: Range<usize>) {
        self.mention_at(symbol, node, self.span(label));
    }

    pub fn mention_at(&mut self, symbol: Symbol, node: NodeId, label: Span) {
        self.tree.mentions.push(Mention { symbol, node, label });
    }

    /// Forbids any change to a namespace declaration. Those of the root come first, and are enough.
    pub fn pin(&mut self, prefix: Symbol) {
        let found = self.tree.definitions.iter().take(64).find(|definition| definition.symbol == prefix);
        if let Some(node) = found.map(|definition| definition.node).filter(|&node| node + 1 < self.next_id()) {
            self.fix(node..node + 2);
        }
    }

    /// Forbids removing these nodes, or cutting their text. They still go with what holds them.
    pub fn fix(&mut self, nodes: Range<NodeId>) {
        nodes.for_each(|node| self[node].unset(Flags::TEXTUAL).removal = Removal::Never);
    }

    /// Fixes all within a closed element but its attributes.
    pub fn fix_content(&mut self, element: NodeId) {
        let first = self.tree.content(element).next().unwrap_or(self[element].after);
        self.fix(first..self[element].after);
    }

    pub fn tie(&mut self, node: NodeId, tie: Tie) {
        self.tree.ties.push((node, tie));
    }

    /// Lets style rules that need one of these words match `node`.
    pub fn mention_selectors(&mut self, words: &str, node: NodeId) {
        let label = Span::at(self[node].span.start);
        for word in words.split(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_')).filter(|w| !w.is_empty()) {
            self.mention_at(Symbol::selector(word), node, label);
        }
        // A class such as `md:w-1/2` is a name too, which a style sheet writes with escapes.
        for name in
            words.split([' ', '\t', '\n', '\r', '"', '\'']).filter(|it| it.contains([':', '/', '.', '[', '!', '@']))
        {
            self.mention_at(Symbol::selector(name), node, label);
        }
    }

    pub fn link(&mut self, node: NodeId, url: &str) {
        self.link_as(node, url.to_owned(), LinkKind::Named);
    }

    pub fn link_as(&mut self, node: NodeId, url: String, kind: LinkKind) {
        self.tree.links.push(Link { node, url, kind, media_type: None });
    }

    /// Applies an `xml:base` to the links in `node`, which is the latest element to end.
    pub fn rebase_links(&mut self, node: NodeId, base: &str) {
        for link in self.tree.links.iter_mut().rev().take_while(|link| link.node >= node) {
            link.url = super::url::against_base(base, &link.url);
        }
    }

    /// A link whose target takes the place of `node`.
    pub fn inclusion(&mut self, node: NodeId, url: &str) {
        self.tree.links.push(Link { node, url: url.to_owned(), kind: LinkKind::Included, media_type: None });
    }

    /// A link that a browser loads.
    pub fn resource(&mut self, node: NodeId, url: &str, media_type: Option<&'static str>) {
        self.tree.links.push(Link { node, url: url.to_owned(), kind: LinkKind::Loaded, media_type });
    }

    pub fn add_loop(&mut self, start: usize, termination: Termination) {
        self.tree.loops.push(Loop { start: self.span(start..start).start, termination });
    }

    pub fn repair(&mut self, node: NodeId, repair: Repair) {
        self.tree.repairs.push((node, repair));
    }

    pub fn faults(&mut self) -> &mut Faults {
        &mut self.tree.faults
    }

    pub fn couple(&mut self, coupling: Coupling) {
        self.tree.coupling = self.tree.coupling.max(coupling);
    }
}

impl Index<NodeId> for Builder {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.tree[id]
    }
}

impl IndexMut<NodeId> for Builder {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.tree.nodes[id as usize]
    }
}
