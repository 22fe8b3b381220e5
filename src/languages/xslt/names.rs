//! The names that a stylesheet defines and mentions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Open;
use crate::languages::xml::Namespaces;
use crate::languages::xml::lexical::split_name;
use crate::languages::xml::tag::Tag;
use crate::languages::xpath::Use;
use crate::syntax::{Builder, NodeId, Space, Symbol};

pub(super) fn expanded(name: &str, namespaces: &Namespaces) -> String {
    match split_name(name.trim()) {
        ("", local) => local.to_owned(),
        (prefix, local) => format!("{{{}}}{local}", namespaces.uri(prefix).unwrap_or(prefix)),
    }
}

/// `sort` keeps apart the kinds of name that share a space.
pub(super) fn symbol(space: Space, sort: &str, name: &str, namespaces: &Namespaces) -> Symbol {
    Symbol::global(space, &[sort, " ", &expanded(name, namespaces)].concat())
}

/// The local variables and parameters that are visible.
#[derive(Default)]
pub(super) struct Scope {
    symbols: FxHashMap<String, Vec<Symbol>>,
    /// Each visible name, with the depth of its declaration.
    declared: Vec<(usize, String)>,
}

impl Scope {
    pub fn enter(
        &self,
        builder: &mut Builder,
        tag: &Tag<'_>,
        open: &Open,
        parent: Option<&Open>,
        namespaces: &Namespaces,
    ) {
        let (node, instruction) = (open.node, open.instruction.as_str());
        let start = tag.range.start..tag.range.start + 1;
        let modes = tag.get("mode").unwrap_or("#default").split_ascii_whitespace();
        match instruction {
            "template" if open.has_match => modes.for_each(|mode| {
                builder.define(symbol(Space::Mode, "", mode, namespaces), node, mode.starts_with('#'));
            }),
            "apply-templates" => modes.for_each(|mode| {
                builder.mention(symbol(Space::Mode, "", mode, namespaces), node, start.clone());
            }),
            _ => {}
        }
        let Some(name) = tag.get("name") else { return };
        let named = |space, sort| symbol(space, sort, name, namespaces);
        // A call by name reaches one template's parameters; any other call may reach those of any rule.
        let callee = parent.and_then(|parent| parent.name.as_deref());
        match instruction {
            "template" => builder.define(named(Space::Template, ""), node, name.ends_with("initial-template")),
            "call-template" => builder.mention(named(Space::Template, ""), node, start),
            "variable" | "param" if open.is_top_level => builder.define(named(Space::Variable, ""), node, false),
            "variable" | "param" => {
                let is_positional = instruction == "param" && parent.is_some_and(|p| p.instruction == "function");
                builder.define(builder.local(Space::Variable, "", node), node, is_positional);
                let as_rule = parent.is_some_and(|parent| parent.has_match || callee.is_none()).then_some("");
                for callee in callee.into_iter().chain(as_rule).filter(|_| instruction == "param") {
                    builder.mention(named(Space::Argument, callee), node, start.clone());
                }
            }
            "with-param" => {
                builder.define(named(Space::Argument, callee.unwrap_or("")), node, tag.get("tunnel").is_some())
            }
            "key" | "function" | "attribute-set" | "decimal-format" | "character-map" => {
                builder.define(named(Space::Declaration, instruction), node, false);
            }
            _ => {}
        }
    }

    /// A variable is visible to its following siblings, and not to itself.
    pub fn leave(&mut self, builder: &Builder, open: Open, depth: usize) {
        while let Some((_, name)) = self.declared.pop_if(|(declared_at, _)| *declared_at > depth) {
            self.symbols.get_mut(&name).and_then(Vec::pop);
        }
        if let ("variable" | "param", Some(name), false) = (open.instruction.as_str(), open.name, open.is_top_level) {
            self.symbols.entry(name.clone()).or_default().push(builder.local(Space::Variable, "", open.node));
            self.declared.push((depth, name));
        }
    }

    pub fn resolver(&self, namespaces: &Namespaces) -> impl FnMut(&mut Builder, Use<'_>, NodeId, Range<usize>) {
        move |builder, name, node, label| {
            let symbol = match name {
                Use::Prefix(prefix) => {
                    let is_bound = prefix == "*" || namespaces.mention(builder, prefix, node, label.start);
                    builder.faults().static_errors += u32::from(!is_bound);
                    return;
                }
                Use::Document(url) => return builder.link(node, url),
                Use::Function(name) if !name.contains(':') => return,
                Use::Function(name) => {
                    // In another namespace, it would be a function that nobody defines.
                    namespaces.symbol(split_name(name).0).into_iter().for_each(|prefix| builder.pin(prefix));
                    symbol(Space::Declaration, "function", name, namespaces)
                }
                Use::Key(name) => symbol(Space::Declaration, "key", name, namespaces),
                Use::DecimalFormat(name) => symbol(Space::Declaration, "decimal-format", name, namespaces),
                Use::Variable(name) => {
                    let local = self.symbols.get(&expanded(name, namespaces)).and_then(|symbols| symbols.last());
                    local.copied().unwrap_or_else(|| symbol(Space::Variable, "", name, namespaces))
                }
            };
            builder.mention(symbol, node, label);
        }
    }
}
