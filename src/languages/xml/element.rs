//! Start tags, end tags and attributes.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lexical::{self, is_qualified_name, split_name};
use super::namespaces::{self, Binding, declared_prefix};
use super::tag::{Attribute, Tag};
use super::{Open, Parser, has_many_references};
use crate::syntax::{Flags, Kind, NodeId, Removal, Shape};

impl<'a> Parser<'a, '_> {
    /// `None` if this is no tag at all.
    pub(super) fn start_tag(&mut self, range: Range<usize>, is_empty: bool) -> Option<()> {
        let tag = Tag::lex(self.text, range.clone(), if is_empty { 2 } else { 1 }, self.xml11)?;
        let node = self.builder.open(Kind::Element, range.clone());
        self.builder[node].set(Flags::UNWRAPS).set(Flags::XML).shape = Shape::Element;
        if self.is_outside_root() {
            match *self.root.get_or_insert(node) == node {
                true => self.builder[node].set(Flags::FRAME).removal = Removal::Never,
                false => self.fault(range.start, "a second root element"),
            }
        }
        self.bind_prefixes(&tag, node);
        self.use_name(tag.name, node, range.start + "<".len(), true);
        self.check_unique(&tag);
        self.use_default_attributes(&tag, node);
        let role = self.vocabulary.enter(self.builder, &tag, node, &self.namespaces, self.open.last().map(|o| o.role));
        if let Some(stylesheet) = &mut self.stylesheet {
            stylesheet.enter(self.builder, &tag, node, &self.namespaces);
        }
        self.open.push(Open { name: tag.name, role, base: tag.get("xml:base") });
        if let Some(names) = &mut self.open_names {
            *names.entry(tag.name).or_default() += 1;
        }
        for attribute in &tag.attributes {
            self.attribute(attribute, node);
        }
        if let Some(junk) = tag.junk {
            self.opaque(junk, "an attribute that is not name=\"value\"");
        }
        if is_empty {
            self.close(range.end..range.end);
        }
        Some(())
    }

    fn bind_prefixes(&mut self, tag: &Tag<'a>, element: NodeId) {
        let depth = self.open.len();
        for (prefix, uri) in self.entities.default_namespaces(tag.name) {
            self.namespaces.bind(depth, prefix, Binding { uri: uri.clone(), symbol: None });
        }
        for attribute in &tag.attributes {
            let Some(prefix) = declared_prefix(attribute.name) else { continue };
            let uri = self.entities.normalized(tag.name, attribute.name, attribute.value);
            if !namespaces::is_allowed(prefix, &uri, self.xml11) || !is_qualified_name(attribute.name) {
                self.namespace_fault(attribute.name_start, "a namespace declaration that is not allowed");
            }
            let symbol = Some(namespaces::symbol(self.builder, prefix, element));
            self.namespaces.bind(depth, prefix, Binding { uri, symbol });
        }
    }

    /// Namespace constraint: Prefix Declared.
    fn use_name(&mut self, name: &str, node: NodeId, start: usize, is_element: bool) {
        let (prefix, local) = split_name(name);
        if local.len() == name.len() {
            if is_element {
                self.namespaces.mention(self.builder, "", node, start);
            }
        } else if !is_qualified_name(name) {
            self.namespace_fault(start, "a name with a misplaced colon");
        } else if !self.namespaces.mention(self.builder, prefix, node, start) {
            match self.is_fragment {
                true => self.entities.free_prefixes.push(prefix.to_owned()),
                false => self.namespace_fault(start, "a prefix that is not declared"),
            }
        }
    }

    /// The attributes that the DTD adds to a tag are under the same constraints as those written in it.
    fn use_default_attributes(&mut self, tag: &Tag<'a>, element: NodeId) {
        let (defaults, at) = (Rc::clone(&self.entities.prefixed_defaults), tag.range.start);
        for name in defaults.get(tag.name).into_iter().flatten() {
            let (prefix, local) = split_name(name);
            let Some(uri) = self.namespaces.uri(prefix) else {
                match self.is_fragment {
                    true => self.entities.free_prefixes.push(prefix.to_owned()),
                    false => self.namespace_fault(at, "a default attribute whose prefix is not declared"),
                }
                continue;
            };
            if let Some(symbol) = self.namespaces.symbol(prefix) {
                self.builder.mention(symbol, element, at..at);
            }
            let clashes = |written: &Attribute<'a>| {
                let (other, other_local) = split_name(written.name);
                other_local == local && !other.is_empty() && other != prefix && self.namespaces.uri(other) == Some(uri)
            };
            if tag.attributes.iter().any(clashes) {
                self.namespace_fault(at, "two attributes with the same expanded name");
            }
        }
    }

    /// Well-formedness constraint: Unique Att Spec. Namespace constraint: Attributes Unique.
    fn check_unique(&mut self, tag: &Tag<'a>) {
        if tag.attributes.len() < 2 {
            return;
        }
        let expanded = |attribute: &Attribute<'a>| match split_name(attribute.name) {
            ("", _) => (attribute.name, "", attribute.name),
            (prefix, local) => (local, self.namespaces.uri(prefix).unwrap_or(prefix), attribute.name),
        };
        let mut names: Vec<_> = tag.attributes.iter().map(expanded).collect();
        names.sort_unstable();
        let same_name = names.windows(2).any(|pair| pair[0] == pair[1]);
        let same_meaning = names.windows(2).any(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1));
        if same_name {
            self.fault(tag.range.start, "an attribute that is given twice");
        } else if same_meaning {
            self.namespace_fault(tag.range.start, "two attributes with the same expanded name");
        }
    }

    fn attribute(&mut self, attribute: &Attribute<'a>, element: NodeId) {
        let prefix = declared_prefix(attribute.name);
        let kind = if prefix.is_some() { Kind::Namespace } else { Kind::Attribute };
        let node = self.builder.open(kind, attribute.range.clone());
        let range = attribute.value_range.clone();
        self.builder[node].inner = self.builder.span(range.clone());
        if attribute.value.contains('<') {
            self.fault(range.start, "< in an attribute's value");
        }
        let value = self.builder.open(Kind::Value, range.clone());
        let is_understood = match prefix {
            Some(prefix) => {
                self.builder.define(namespaces::symbol(self.builder, prefix, element), node, false);
                if !prefix.is_empty() {
                    self.builder[value].removal = Removal::Fill(crate::syntax::Filler::Letter);
                }
                self.stylesheet.as_ref().is_some_and(|sheet| sheet.namespace(self.builder, attribute, node))
            }
            None => {
                self.use_name(attribute.name, node, attribute.name_start, false);
                self.understand_value(attribute, element, node)
            }
        };
        if is_understood && self.builder.next_id() == value + 1 {
            self.builder[value].removal = Removal::Never;
        }
        if !is_understood {
            self.builder.set_text(value, range.clone());
        }
        let has_many = has_many_references(attribute.value);
        for at in memchr::memchr_iter(b'&', attribute.value.as_bytes()).map(|at| range.start + at) {
            let length = lexical::reference(&self.text[at..range.end]).map_or(1, |(_, length)| length);
            let is_one_of_many = has_many && lexical::escaped_character(&self.text[at..range.end]).is_some();
            let holder = if is_understood || is_one_of_many {
                value
            } else {
                self.builder.leaf(Kind::Reference, at..at + length)
            };
            self.reference(at..at + length, holder, true);
        }
        if self.vocabulary.root.needs(element, attribute.name) {
            self.builder.fix(node..self.builder.next_id());
        }
        self.builder.close();
        self.builder.close();
    }

    /// Tells whether the value is code or a name, and so not free text.
    fn understand_value(&mut self, attribute: &Attribute<'a>, element: NodeId, node: NodeId) -> bool {
        let (text, namespaces) = (self.text, &self.namespaces);
        if self.stylesheet.as_mut().is_some_and(|sheet| sheet.attribute(self.builder, text, attribute, namespaces)) {
            return true;
        }
        namespaces.mention_in_value(self.builder, attribute.value, node, attribute.value_range.start);
        let role = self.open.last().map(|open| open.role).unwrap_or_default();
        self.vocabulary.attribute(self.builder, text, attribute, role, (element, node), namespaces)
    }

    /// Well-formedness constraint: Element Type Match.
    pub(super) fn end_tag(&mut self, range: Range<usize>) {
        let mut cursor = self.cursor(range.start + "</".len()..range.end - ">".len());
        let name = cursor.name().unwrap_or_default();
        cursor.space();
        if !cursor.rest().is_empty() {
            self.fault(range.start, "an end tag with more than a name");
        }
        if self.open.last().is_none_or(|open| open.name != name) {
            let open = &self.open;
            let names = self.open_names.get_or_insert_with(|| {
                let mut names = FxHashMap::default();
                open.iter().for_each(|open| *names.entry(open.name).or_default() += 1);
                names
            });
            if names.get(name).is_none_or(|&count| count == 0) {
                return self.opaque(range, "an end tag that closes nothing");
            }
            self.fault(range.start, "an end tag that does not match the open element");
            while self.open.last().is_some_and(|open| open.name != name) {
                self.close(range.start..range.start);
            }
        }
        let (prefix, node) = (split_name(name).0, self.builder.current());
        if !prefix.is_empty() {
            self.namespaces.mention(self.builder, prefix, node, range.start + "</".len());
        }
        self.close(range);
    }

    pub(super) fn close(&mut self, end_tag: Range<usize>) {
        let Some(open) = self.open.pop() else { return };
        if let Some(count) = self.open_names.as_mut().and_then(|names| names.get_mut(open.name)) {
            *count -= 1;
        }
        if let Some(stylesheet) = &mut self.stylesheet {
            stylesheet.leave(self.builder);
        }
        if let Some(base) = open.base {
            self.builder.rebase_links(self.builder.current(), base);
        }
        self.namespaces.leave(self.open.len());
        self.builder.close_with(end_tag);
    }
}
