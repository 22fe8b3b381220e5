//! A view of the instructions of a parsed stylesheet.

use super::keywords::prefix;
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Piece};
use crate::languages::split_name;
use crate::passes::rewrite::replace;
use crate::syntax::{Kind, NodeId, Span};

/// An element in the XSLT namespace.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub id: Id,
    pub source: &'a Source,
    /// With its colon.
    pub prefix: &'a str,
    pub name: &'a str,
}

impl<'a> Instruction<'a> {
    pub fn at(source: &'a Source, prefix: &str, id: Id) -> Option<Self> {
        let whole = (source.tree[id.node].kind == Kind::Element).then(|| source.name(id.node))?;
        let (own, name) = split_name(whole);
        (own == prefix).then(|| Self { id, source, prefix: &whole[..whole.len() - name.len()], name })
    }

    /// Another instruction of the same file.
    pub fn other(self, node: NodeId) -> Option<Self> {
        Self::at(self.source, self.prefix.trim_end_matches(':'), self.id.at(node))
    }

    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.source.value(self.id.node, attribute)
    }

    pub fn span(self) -> Span {
        self.source.tree[self.id.node].span
    }

    pub fn inner(self) -> Span {
        self.source.tree[self.id.node].inner
    }

    pub fn content(self) -> impl Iterator<Item = NodeId> + 'a {
        let tree = &self.source.tree;
        tree.content(self.id.node).filter(|&it| tree[it].kind != Kind::Space)
    }

    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> + 'a {
        self.content().filter_map(move |it| self.other(it)).filter(move |it| it.name == name)
    }

    pub fn only_child(self, name: &'a str) -> Option<Self> {
        self.children(name).next().filter(|_| self.content().count() == 1)
    }

    pub fn holds(self, other: Id) -> bool {
        self.id.file == other.file && self.source.tree.holds(self.id.node, other.node)
    }

    pub fn copy(self, span: Span) -> Piece {
        Piece::Copy(self.id.file, span)
    }

    pub fn becomes(self, with: Vec<Piece>) -> Op {
        replace(self.id.file, self.span(), with)
    }

    pub fn renamed(self, name: &str) -> Vec<Piece> {
        let rest = Span::new(self.source.tree.name(self.id.node, &self.source.text).end, self.inner().end);
        let end_tag =
            if self.inner().end == self.span().end { String::new() } else { format!("</{}{name}>", self.prefix) };
        vec![Piece::Text(format!("<{}{name}", self.prefix)), self.copy(rest), Piece::Text(end_tag)]
    }

    pub fn without(self, attribute: &str) -> Option<Op> {
        self.source.attribute(self.id.node, attribute).map(|it| Op::Remove(self.id.at(it)))
    }
}

pub(super) fn stylesheets(document: &Document) -> impl Iterator<Item = (u32, &Source)> {
    document.sources().filter(|(_, source)| source.file.format() == Format::Xslt)
}

pub(super) fn instructions(document: &Document) -> Vec<Instruction<'_>> {
    let sheets =
        stylesheets(document).filter_map(|(file, source)| Some((file, source, prefix(&source.tree, &source.text)?)));
    sheets
        .flat_map(|(file, source, prefix)| {
            source.tree.ids().filter_map(move |node| Instruction::at(source, prefix, Id { file, node }))
        })
        .collect()
}
