//! Puts what a vocabulary's rules say into the tree.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Attribute, Element, Names, PREFIX, Rules, VARIABLE};
use crate::languages::xml::Namespaces;
use crate::languages::xml::lexical::{escaped_character, split_name};
use crate::languages::xml::tag::{self, Tag};
use crate::languages::xpath::{self, Use};
use crate::syntax::{Builder, Embedded, Filler, Flags, Kind, NodeId, Removal, Repair, Shape, Space, Symbol, Tie};

/// An element of a vocabulary, with what it needs of its children.
struct Member<'a> {
    node: NodeId,
    prefix: &'a str,
    fewest_children: usize,
    /// What becomes of it when it has fewer.
    if_short: Option<Element>,
}

#[derive(Default)]
pub(in crate::languages::xml) struct Reader<'a> {
    /// In document order.
    members: Vec<Member<'a>>,
    /// Each is an index if its parent has this attribute and value.
    may_be_indices: Vec<(NodeId, &'static str, &'static str)>,
    /// The rules and the local name of the latest element.
    current: Option<(&'static Rules, &'a str)>,
}

fn applies(names: Names, name: &str) -> bool {
    names.is_empty() || names.contains(&name)
}

fn symbol(sort: &str, name: &str) -> Symbol {
    let space = if sort == VARIABLE { Space::Variable } else { Space::Component };
    Symbol::global(space, &[sort, " ", name.trim()].concat())
}

impl<'a> Reader<'a> {
    pub fn enter(
        &mut self,
        builder: &mut Builder,
        rules: &'static Rules,
        tag: &Tag<'a>,
        node: NodeId,
        namespaces: &Namespaces,
    ) {
        let (prefix, local) = split_name(tag.name);
        builder.couple(rules.coupling);
        // The root's own declarations have no nodes yet, so its children pin them.
        if rules.keeps_namespace && builder[node].parent != 0 {
            namespaces.symbol(prefix).into_iter().for_each(|prefix| builder.pin(prefix));
        }
        let mut member = Member { node, prefix, fewest_children: 0, if_short: None };
        for &(_, fact) in rules.elements.iter().filter(|(names, _)| applies(names, local)) {
            match fact {
                Element::Placed => builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique,
                Element::Whole => _ = builder[node].unset(Flags::UNWRAPS),
                Element::Required => builder[node].removal = Removal::Never,
                Element::Entry => builder.tie(node, Tie::Entry),
                Element::Index(name, value) => self.may_be_indices.push((node, name, value)),
                Element::Children(count) => member.fewest_children = count,
                Element::Wrapper | Element::Filled(_) => (member.fewest_children, member.if_short) = (1, Some(fact)),
            }
        }
        self.members.push(member);
        self.current = Some((rules, local));
    }

    /// Reads an attribute of the latest element. Tells whether its value is code or a name, and so not free text.
    pub fn attribute(&self, builder: &mut Builder, text: &str, attribute: &tag::Attribute<'_>, node: NodeId) -> bool {
        let Some((rules, element_name)) = self.current else { return false };
        let (element, value, mut is_understood) = (builder[node].parent, attribute.value, false);
        let facts =
            rules.attributes.iter().filter(|(names, name, _)| *name == attribute.name && applies(names, element_name));
        for &(.., fact) in facts {
            is_understood = true;
            match fact {
                Attribute::Required => builder[node].removal = Removal::Never,
                Attribute::Defines(sort) => builder.define(symbol(sort, value), element, false),
                Attribute::Declares(sort) => builder.define(symbol(sort, value), element, true),
                Attribute::Refers(sort) => builder.mention(symbol(sort, value), element, attribute.value_range.clone()),
                Attribute::Includes => builder.inclusion(element, value),
                Attribute::Expression => code(builder, text, attribute, node, (Shape::Expression, Filler::One)),
                Attribute::Pattern => code(builder, text, attribute, node, (Shape::Pattern, Filler::Star)),
            }
        }
        is_understood
    }

    fn tie_indices(&self, builder: &mut Builder, text: &str) {
        for &(node, name, value) in &self.may_be_indices {
            let is_the_sign = |attribute: NodeId| {
                let written = text[builder[attribute].span.range()].trim_start();
                written.split('=').next().map(str::trim_end) == Some(name)
                    && &text[builder[attribute].inner.range()] == value
            };
            // A parent's attributes come before its other children.
            let mut attributes = (builder[node].parent + 1..node).filter(|&it| builder[it].kind == Kind::Attribute);
            if let Some(sign) = attributes.find(|&it| is_the_sign(it)) {
                builder.fix(sign + 1..builder[sign].after);
                builder.fix(node..builder[node].after);
                builder.tie(node, Tie::Index);
            }
        }
    }

    /// Counts each element with too few children as an error, and notes how an edit that makes one is to be completed.
    pub fn finish(&self, builder: &mut Builder, text: &str) {
        self.tie_indices(builder, text);
        let mut children: FxHashMap<NodeId, usize> = FxHashMap::default();
        for member in self.members.iter().rev() {
            let is_short = children.remove(&member.node).unwrap_or(0) < member.fewest_children;
            builder.faults().static_errors += u32::from(is_short);
            match member.if_short.filter(|_| is_short) {
                Some(Element::Filled(name)) => {
                    let colon = if member.prefix.is_empty() { "" } else { ":" };
                    builder.repair(member.node, Repair::Fill(format!("<{}{colon}{name}/>", member.prefix)));
                }
                Some(_) => {
                    builder.repair(member.node, Repair::Remove);
                    continue;
                }
                None => {}
            }
            *children.entry(builder[member.node].parent).or_default() += 1;
        }
    }
}

fn code(
    builder: &mut Builder,
    text: &str,
    attribute: &tag::Attribute<'_>,
    node: NodeId,
    (shape, filler): (Shape, Filler),
) {
    let value = builder.current();
    (builder[node].removal, builder[value].removal) = (Removal::Never, Removal::Never);
    let mut resolve = |builder: &mut Builder, name: Use<'_>, node: NodeId, label: Range<usize>| match name {
        Use::Variable(name) => builder.mention(symbol(VARIABLE, name), node, label),
        Use::Prefix(prefix) => builder.mention(symbol(PREFIX, prefix), node, label),
        Use::Document(url) => builder.link(node, url),
        _ => {}
    };
    let code = Embedded::unescaped(text, attribute.value_range.clone(), escaped_character);
    builder.embed(&code, |builder, code| xpath::expression(builder, code, shape, filler, &mut resolve));
}
