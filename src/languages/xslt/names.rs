//! The names that a stylesheet defines and mentions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Open, grammar};
use crate::languages::xml::Namespaces;
use crate::languages::xml::lexical::split_name;
use crate::languages::xml::tag::Tag;
use crate::languages::xpath::Use;
use crate::syntax::{Builder, NodeId, Space, Symbol};

const SCHEMA_NAMESPACE: &str = "http://www.w3.org/2001/XMLSchema";

/// One spelling for `p:name` and `Q{uri}name`.
pub(super) fn expanded(name: &str, namespaces: &Namespaces) -> String {
    let name = name.trim();
    if let Some((uri, local)) = name.strip_prefix("Q{").and_then(|rest| rest.split_once('}')) {
        return if uri.trim().is_empty() { local.to_owned() } else { format!("{{{}}}{local}", uri.trim()) };
    }
    match split_name(name) {
        ("", local) => local.to_owned(),
        (prefix, local) => format!("{{{}}}{local}", namespaces.uri(prefix).unwrap_or(prefix)),
    }
}

/// `sort` keeps apart the kinds of name that share a space.
pub(super) fn symbol(space: Space, sort: &str, name: &str, namespaces: &Namespaces) -> Symbol {
    Symbol::global(space, &[sort, " ", &expanded(name, namespaces)].concat())
}

/// A name such as that of a key or an accumulator, by the element that declares it.
pub(super) fn declaration(element: &str, name: &str, namespaces: &Namespaces) -> Symbol {
    symbol(Space::Declaration, element, name, namespaces)
}

/// Keeps the namespaces of the names in `text`. In another one, a function or a type would be unknown.
pub(super) fn pin_prefixes(builder: &mut Builder, text: &str, namespaces: &Namespaces) {
    let words = text.split(|c: char| c.is_whitespace() || "(),".contains(c));
    let prefixes = words.map(|word| split_name(word).0).filter(|prefix| !prefix.is_empty());
    prefixes.filter_map(|prefix| namespaces.symbol(prefix)).for_each(|prefix| builder.pin(prefix));
}

/// The local variables and parameters that are visible, and the rules that hold for names.
#[derive(Default)]
pub(super) struct Scope {
    symbols: FxHashMap<String, Vec<Symbol>>,
    /// Each visible name, with the depth of its declaration.
    declared: Vec<(usize, String)>,
    pub is_version_1: bool,
    /// In most packages, each mode needs an `xsl:mode`.
    pub declares_modes: bool,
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
        self.enter_modes(builder, tag, open, namespaces);
        if let ("result-document", Some(format)) = (instruction, tag.get("format")) {
            builder.mention(declaration("output", format, namespaces), node, start.clone());
        }
        let Some(name) = tag.get("name") else { return };
        let named = |space, sort: &str| symbol(space, sort, name, namespaces);
        // A call by name reaches one template's parameters; any other call may reach those of any rule.
        let callee = parent.and_then(|parent| parent.name.as_deref());
        let parent_name = parent.map_or("", |parent| &parent.instruction);
        // Since version 2, a call may pass only what the template declares.
        let is_checked = !self.is_version_1 && !tag.get("tunnel").is_some_and(grammar::is_yes);
        let parameter = || named(Space::Declaration, &format!("param {}", callee.unwrap_or_default()));
        match instruction {
            "template" => builder.define(named(Space::Template, ""), node, name.ends_with("initial-template")),
            "call-template" => builder.mention(named(Space::Template, ""), node, start),
            "variable" | "param" if open.is_top_level => {
                builder.define(named(Space::Variable, ""), node, false);
                if tag.get("static").is_some_and(grammar::is_yes) {
                    builder.define(named(Space::Variable, "static"), node, false);
                }
            }
            "variable" | "param" => {
                let is_positional = instruction == "param" && parent_name == "function";
                builder.define(builder.local(Space::Variable, "", node), node, is_positional);
                let as_rule = parent.is_some_and(|parent| parent.has_match || callee.is_none()).then_some("");
                for callee in callee.into_iter().chain(as_rule).filter(|_| instruction == "param") {
                    builder.mention(named(Space::Argument, callee), node, start.clone());
                }
                if instruction == "param" && is_checked && !is_positional {
                    builder.define(parameter(), node, false);
                }
            }
            "with-param" => {
                builder.define(named(Space::Argument, callee.unwrap_or("")), node, tag.get("tunnel").is_some());
                if is_checked && matches!(parent_name, "call-template" | "next-iteration") {
                    builder.mention(parameter(), node, start);
                }
            }
            "key" | "attribute-set" | "decimal-format" | "character-map" | "accumulator" | "output" => {
                builder.define(named(Space::Declaration, instruction), node, false);
            }
            _ => {}
        }
    }

    fn enter_modes(&self, builder: &mut Builder, tag: &Tag<'_>, open: &Open, namespaces: &Namespaces) {
        let start = tag.range.start..tag.range.start + 1;
        let modes = tag.get("mode").unwrap_or("#default").split_ascii_whitespace().map(|mode| match mode {
            "#default" => open.default_mode.as_deref().unwrap_or("#unnamed"),
            mode => mode,
        });
        let is_rule = open.instruction == "template" && open.has_match;
        for mode in modes.filter(|_| is_rule || open.instruction == "apply-templates") {
            let rules = symbol(Space::Mode, "", mode, namespaces);
            if is_rule {
                builder.define(rules, open.node, mode.starts_with('#') || open.default_mode.as_deref() == Some(mode));
            } else {
                builder.mention(rules, open.node, start.clone());
            }
            if self.declares_modes && !matches!(mode, "#all" | "#current") {
                builder.mention(declaration("mode", mode, namespaces), open.node, start.clone());
            }
        }
        if self.declares_modes && open.instruction == "mode" {
            builder.define(declaration("mode", tag.get("name").unwrap_or("#unnamed"), namespaces), open.node, true);
        }
        if let Some(mode) = tag.get("default-mode").filter(|_| self.declares_modes) {
            builder.mention(declaration("mode", mode, namespaces), open.node, start);
        }
    }

    /// A variable is visible to its following siblings, and not to itself.
    pub fn leave(&mut self, builder: &mut Builder, open: Open, depth: usize) {
        while let Some((_, name)) = self.declared.pop_if(|(declared_at, _)| *declared_at > depth) {
            self.symbols.get_mut(&name).and_then(Vec::pop);
        }
        match (open.instruction.as_str(), open.name) {
            ("variable" | "param", Some(name)) if !open.is_top_level => {
                self.symbols.entry(name.clone()).or_default().push(builder.local(Space::Variable, "", open.node));
                self.declared.push((depth, name));
            }
            ("function", Some(name)) => builder.define(self.function(&name, open.parameters), open.node, false),
            _ => {}
        }
    }

    /// Functions of one name differ by their number of parameters, except for those of EXSLT.
    fn function(&self, expanded_name: &str, arity: usize) -> Symbol {
        let arity = if self.is_version_1 { 0 } else { arity };
        Symbol::global(Space::Declaration, &format!("function {expanded_name}#{arity}"))
    }

    /// What a word in the `names` of an `xsl:expose` refers to.
    pub fn component(&self, sort: &str, word: &str, namespaces: &Namespaces) -> Option<Symbol> {
        match (sort, word.split_once('#')) {
            _ if word.contains('*') => None,
            ("function", Some((name, arity))) => Some(self.function(&expanded(name, namespaces), arity.parse().ok()?)),
            ("template", _) => Some(symbol(Space::Template, "", word, namespaces)),
            ("variable", _) => Some(symbol(Space::Variable, "", word, namespaces)),
            _ => Some(declaration(sort, word, namespaces)),
        }
    }

    /// `variables` is the sort of the global variables that the code may use: empty, or `static`.
    pub fn resolver(
        &self,
        namespaces: &Namespaces,
        variables: &str,
    ) -> impl FnMut(&mut Builder, Use<'_>, NodeId, Range<usize>) {
        move |builder, name, node, label| {
            let symbol = match name {
                Use::Prefix(prefix) => {
                    let is_bound = prefix == "*" || namespaces.mention(builder, prefix, node, label.start);
                    builder.faults().static_errors += u32::from(!is_bound);
                    if namespaces.uri(prefix) == Some(SCHEMA_NAMESPACE) {
                        namespaces.symbol(prefix).into_iter().for_each(|prefix| builder.pin(prefix));
                    }
                    return;
                }
                Use::Document(url) => return builder.link(node, url),
                Use::Function(name, _) if !name.contains([':', '}']) => return,
                Use::Function(name, arity) => {
                    pin_prefixes(builder, name, namespaces);
                    self.function(&expanded(name, namespaces), arity)
                }
                Use::Key(name) => declaration("key", name, namespaces),
                Use::DecimalFormat(name) => declaration("decimal-format", name, namespaces),
                Use::Accumulator(name) => declaration("accumulator", name, namespaces),
                Use::Variable(name) => {
                    let local = self.symbols.get(&expanded(name, namespaces)).and_then(|symbols| symbols.last());
                    let local = local.copied().filter(|_| variables.is_empty());
                    local.unwrap_or_else(|| symbol(Space::Variable, variables, name, namespaces))
                }
            };
            builder.mention(symbol, node, label);
        }
    }
}
