//! The expressions of a stylesheet whose values can be printed, and the probes that print them.
//!
//! A probe calls as few functions as it can, since any of them may be the one with the bug.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::bodies;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Piece};
use crate::languages::split_name;
use crate::languages::trace::insertion;
use crate::languages::values::{END, SEPARATOR, START};
use crate::languages::xslt::instruction::stylesheets;
use crate::passes::rewrite::replace;
use crate::syntax::{Kind, NodeId, Space, fixed_pattern};

/// In characters. A value is known by its length and its start.
const LONGEST_VALUE: usize = 40;
/// In characters. A variable's value is printed to be put in its place.
const LONGEST_VARIABLE: usize = 300;
/// Processors are meant to differ in these.
const FREE_FUNCTIONS: [&str; 4] = ["generate-id", "system-property", "-available", "date"];

/// What is printed of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    /// `1` or nothing.
    Truth,
    /// A dot for each node.
    Nodes,
    /// Its length, `=` and its start.
    Text,
    /// The same for the text that an instruction writes. The site is then the whole instruction.
    Output,
}

/// An expression, and the instruction before which its value can be printed.
#[derive(Clone)]
pub(crate) struct Site<'a> {
    pub expression: Id,
    pub(super) source: &'a Source,
    /// That of XSLT's elements, with its colon.
    pub(super) prefix: &'a str,
    pub(super) measure: Measure,
    pub(super) quote: char,
    instruction: NodeId,
    /// The tests of earlier branches. The expression is evaluated only if none holds.
    guards: Vec<NodeId>,
}

/// In document order.
pub(crate) fn sites(document: &Document) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    for (file, source) in stylesheets(document) {
        for body in bodies::of(file, source) {
            for instruction in body.instructions.iter().filter(|it| source.attribute(it.node, "use-when").is_none()) {
                sites.extend(of_instruction(source, body.prefix, *instruction));
            }
        }
    }
    sites.retain(|site| !FREE_FUNCTIONS.iter().any(|name| site.calls(name)));
    sites
}

fn of_instruction<'a>(source: &'a Source, prefix: &'a str, instruction: Id) -> Vec<Site<'a>> {
    let tree = &source.tree;
    let name_of = |element: NodeId| source.name(element).strip_prefix(prefix).unwrap_or_default();
    let is_part =
        |&child: &NodeId| tree[child].kind == Kind::Element && matches!(name_of(child), "when" | "with-param");
    let (mut sites, mut guards) = (Vec::new(), Vec::new());
    for element in [instruction.node].into_iter().chain(tree.content(instruction.node).filter(is_part)) {
        for attribute in tree.attributes(element) {
            let expressions = tree.children(attribute).flat_map(|value| tree.children(value));
            for expression in expressions.filter(|&node| tree[node].kind == Kind::Expression) {
                let text = source.slice(tree[expression].span);
                let measure = match (name_of(element), source.name(attribute)) {
                    ("if" | "when", "test") => Measure::Truth,
                    ("for-each" | "apply-templates", "select") => Measure::Nodes,
                    ("variable" | "with-param" | "copy-of", "select") if is_path(text) => Measure::Nodes,
                    ("variable" | "with-param" | "copy-of" | "value-of", "select") | ("number", "value") => {
                        Measure::Text
                    }
                    ("" | "element" | "attribute", _) => Measure::Text,
                    _ => continue,
                };
                let quote = source.slice(tree[attribute].span).chars().last().unwrap_or('"');
                let (instruction, expression) = (instruction.node, instruction.at(expression));
                sites.push(Site { expression, source, prefix, measure, quote, instruction, guards: guards.clone() });
                guards.extend((name_of(element) == "when").then_some(attribute));
            }
        }
    }
    // These two do much work of their own, which no value of theirs shows.
    if matches!(name_of(instruction.node), "copy-of" | "number") {
        let (measure, guards) = (Measure::Output, Vec::new());
        let (expression, instruction) = (instruction, instruction.node);
        sites.push(Site { expression, source, prefix, measure, quote: '"', instruction, guards });
    }
    sites
}

/// Returns true if an expression is sure to give nodes.
pub(super) fn is_path(expression: &str) -> bool {
    static INNERMOST: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r#"'[^']*'|"[^"]*"|\[[^\[\]'"]*\]|\([^()'"]*\)"#));
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let call = r"(?:node|text|comment|processing-instruction|key|id|document|current)§";
        let step = format!(r"(?:(?:[\w-]+::|@)?(?:{call}|[A-Za-z_][\w.:-]*\*?|\*)|\.\.?)¶*");
        let path = format!(r"(?:(?:\$[\w.:-]+¶*)?/{{1,2}})?{step}(?:/{{1,2}}{step})*|\$[\w.:-]+¶+");
        fixed_pattern(&format!(r"^\s*(?:{path})(?:\s*\|\s*(?:{path}))*\s*$"))
    });
    // Each predicate becomes one sign, and each list of arguments or literal another.
    let sign = |found: &regex::Captures<'_>| if found[0].starts_with('[') { "¶" } else { "§" };
    let mut outline = expression.to_owned();
    while INNERMOST.is_match(&outline) {
        outline = INNERMOST.replace_all(&outline, sign).into_owned();
    }
    PATH.is_match(&outline)
}

impl<'a> Site<'a> {
    pub fn name(&self) -> String {
        format!("{}.{}", self.expression.file, self.expression.node)
    }

    pub fn text(&self) -> &'a str {
        self.source.slice(self.source.tree[self.expression.node].span)
    }

    fn calls(&self, function: &str) -> bool {
        self.text().match_indices(function).any(|(at, _)| {
            self.text()[at..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '-').starts_with('(')
        })
    }

    pub fn reads_variables(&self) -> bool {
        !self.variables().is_empty()
    }

    /// The names of the variables that it reads, each once.
    pub(super) fn variables(&self) -> Vec<&'a str> {
        let (tree, mut names) = (&self.source.tree, Vec::new());
        let span = tree[self.expression.node].span;
        for mention in tree.mentions.iter().filter(|it| it.symbol.space == Space::Variable && span.covers(it.label)) {
            let name = self.source.slice(mention.label).trim_start_matches('$');
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }

    /// The edit that prints its value. With `shows_variables`, the truth and the text of each variable follow that.
    pub fn probe(&self, shows_variables: bool) -> Op {
        let (p, q, text) = (self.prefix, self.quote, self.text());
        let text_of = |instruction: &str| {
            format!(
                "<{p}variable name='xmlmin-value'>{instruction}</{p}variable>\
                 <{p}value-of select='string-length($xmlmin-value)'/>=\
                 <{p}value-of select='substring($xmlmin-value,1,{LONGEST_VALUE})'/>"
            )
        };
        let mut content = match self.measure {
            Measure::Truth => format!("<{p}if test={q}{text}{q}>1</{p}if>"),
            Measure::Nodes => format!("<{p}for-each select={q}{text}{q}>.</{p}for-each>"),
            Measure::Text => text_of(&format!("<{p}value-of select={q}{text}{q}/>")),
            // The element takes any attributes that are copied.
            Measure::Output => text_of(&format!("<v>{text}</v>")),
        };
        for name in if shows_variables { self.variables() } else { Vec::new() } {
            content += &format!(
                "{SEPARATOR}<{p}if test='${name}'>1</{p}if>={}",
                format_args!("<{p}value-of select='substring(${name},1,{LONGEST_VARIABLE})'/>")
            );
        }
        let tree = &self.source.tree;
        // The probe stands outside the elements that may declare the expression's prefixes.
        let starts = self.guards.iter().chain([&self.expression.node]);
        let holders = starts.flat_map(|&node| tree.ancestors(node).take_while(|&outer| outer >= self.instruction));
        let mut names = FxHashSet::default();
        let is_new_prefix =
            |&node: &NodeId| self.source.name(node).starts_with("xmlns:") && names.insert(self.source.name(node));
        let own_prefixes = holders
            .flat_map(|holder| tree.children(holder))
            .filter(|&node| tree[node].kind == Kind::Namespace)
            .filter(is_new_prefix);
        let declarations: String = own_prefixes.map(|node| self.source.slice(tree[node].span)).collect();
        let mut probe = format!("<{p}message{declarations}>{START}{}:{content}{END}</{p}message>", self.name());
        if !self.guards.is_empty() {
            let branch = |&test: &NodeId| format!("<{p}when{}/>", self.source.slice(tree[test].span));
            let branches: String = self.guards.iter().map(branch).collect();
            probe = format!("<{p}choose{declarations}>{branches}<{p}otherwise>{probe}</{p}otherwise></{p}choose>");
        }
        insertion(self.expression.file, tree[self.instruction].span.start, &probe)
    }

    /// The edit that puts a constant in its place, on which all processors agree. `value` is one that its probe printed.
    pub fn stand_in(&self, value: &str) -> Op {
        let text = literal(value.split_once('=').map_or("", |(_, text)| text), self.quote);
        let constant = match self.measure {
            Measure::Truth => if value.is_empty() { "false()" } else { "true()" }.to_owned(),
            Measure::Nodes => "/..".to_owned(),
            Measure::Text => text,
            Measure::Output => format!("<{}value-of select=\"{text}\"/>", self.prefix),
        };
        replace(self.expression.file, self.source.tree[self.expression.node].span, vec![Piece::Text(constant)])
    }

    /// What a value that its probe printed means, for people to read.
    pub fn in_words(&self, value: &str) -> String {
        match (self.measure, value.split_once('=')) {
            (Measure::Text | Measure::Output, Some((length, text)))
                if length.trim().parse().is_ok_and(|it: usize| it > LONGEST_VALUE) =>
            {
                format!("{text:?}... ({length} characters)")
            }
            (Measure::Text | Measure::Output, found) => format!("{:?}", found.map_or("", |(_, text)| text)),
            (Measure::Truth, _) => (!value.is_empty()).to_string(),
            (Measure::Nodes, _) if value.len() == 1 => "1 node".to_owned(),
            (Measure::Nodes, _) => format!("{} nodes", value.len()),
        }
    }

    /// The local name of the element that has the expression.
    pub(super) fn holder(&self) -> &'a str {
        let tree = &self.source.tree;
        let element = tree.ancestors(self.expression.node).find(|&node| tree[node].kind == Kind::Element);
        split_name(self.source.name(element.unwrap_or(self.instruction))).1
    }
}

/// A string of XPath, for an attribute in `quote`. A character that would need an escape becomes a hyphen.
pub(super) fn literal(text: &str, quote: char) -> String {
    let mark = if quote == '"' { '\'' } else { '"' };
    let plain = |c: char| if c.is_ascii() && !"<>&\"'{}".contains(c) { c } else { '-' };
    format!("{mark}{}{mark}", text.chars().map(plain).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::is_path;

    #[test]
    fn a_path_is_told_from_other_expressions() {
        for path in ["a", "ancestor::d:b[@c = 'x)'][1]/@id | ../text()", "$v/*", "$v[1]", "key('k', .)//b", "."] {
            assert!(is_path(path), "{path}");
        }
        for other in ["$v", "'a'", "1", "count(a)", "a = b", "a or b", "a/b + 1", "name()"] {
            assert!(!is_path(other), "{other}");
        }
    }
}
