//! Steps, calls, literals and constructors.

use super::{Parser, Use};
use crate::syntax::{Filler, Kind, Removal};

const KIND_TESTS: [&str; 10] = [
    "node",
    "text",
    "comment",
    "processing-instruction",
    "element",
    "attribute",
    "document-node",
    "schema-element",
    "schema-attribute",
    "namespace-node",
];

/// How many arguments a function needs. A call with fewer could not compile.
fn fewest_arguments(function: &str) -> usize {
    match function {
        "string" | "number" | "name" | "local-name" | "namespace-uri" | "normalize-space" | "string-length"
        | "generate-id" | "root" | "data" | "base-uri" | "error" => 0,
        "concat" | "substring" | "format-number" | "key" | "matches" | "format-date" | "format-dateTime" => 2,
        "replace" => 3,
        "document" | "sum" | "string-join" | "tokenize" | "sort" | "round" | "min" | "max" => 1,
        _ => usize::MAX,
    }
}

impl<'a> Parser<'a> {
    /// A step or primary, with its predicates, calls and lookups.
    pub(super) fn step(&mut self) -> Option<usize> {
        let start = self.scanner.at;
        let mut parts = vec![self.primary()?];
        loop {
            let at = self.scanner.at;
            let children = if self.scanner.eat("[") {
                let test = self.expression()?;
                self.drafts[test].removal = Removal::Fill(Filler::One);
                self.scanner.expect("]").map(|()| vec![test])?
            } else if self.scanner.eat("(") {
                self.arguments(")")?
            } else if self.scanner.eat("?") {
                self.lookup()?
            } else if self.scanner.entity().is_some() {
                Vec::new()
            } else {
                break;
            };
            parts.push(self.node(Kind::Part, at, children));
            if !self.flatten {
                parts = vec![self.filtered(start, parts)];
            }
        }
        Some(if parts.len() > 1 { self.filtered(start, parts) } else { parts[0] })
    }

    fn filtered(&mut self, start: usize, parts: Vec<usize>) -> usize {
        // `.` may not take a predicate in XPath 1.0.
        self.drafts[parts[0]].removal = Removal::Fill(Filler::Star);
        self.node(Kind::Expression, start, parts)
    }

    fn lookup(&mut self) -> Option<Vec<usize>> {
        match self.scanner.eat("(") {
            true => self.arguments(")"),
            false => self.scanner.number().or_else(|| self.scanner.name().map(drop)).map(|()| Vec::new()),
        }
    }

    /// From after an opening bracket to after `closer`.
    pub(super) fn arguments(&mut self, closer: &str) -> Option<Vec<usize>> {
        let mut arguments = Vec::new();
        while !self.scanner.eat(closer) {
            if !arguments.is_empty() {
                self.scanner.expect(",")?;
            }
            let at = self.scanner.at;
            let is_placeholder = self.scanner.peek_pair("?", ",") || self.scanner.peek_pair("?", ")");
            let argument = match is_placeholder && self.scanner.eat("?") {
                true => self.node(Kind::Part, at, Vec::new()),
                false => self.single()?,
            };
            self.drafts[argument].removal = Removal::Item;
            arguments.push(argument);
        }
        Some(arguments)
    }

    pub(super) fn primary(&mut self) -> Option<usize> {
        let start = self.scanner.at;
        if let Some(text) = self.scanner.string() {
            let node = self.node(Kind::Expression, start, Vec::new());
            self.drafts[node].text = Some(text);
            return Some(node);
        }
        if self.scanner.number().is_some() {
            let node = self.node(Kind::Expression, start, Vec::new());
            self.drafts[node].removal = Removal::Fill(Filler::One);
            return Some(node);
        }
        let scanner = &mut self.scanner;
        let children = if scanner.entity().is_some() || scanner.eat("..") || scanner.eat(".") {
            Vec::new()
        } else if scanner.eat("$") {
            return self.variable(start);
        } else if scanner.eat("(") {
            let inner = if scanner.peek(")") { Vec::new() } else { vec![self.expression()?] };
            self.scanner.expect(")").map(|()| inner)?
        } else if scanner.eat("[") {
            self.arguments("]")?
        } else if scanner.eat("?") {
            self.lookup()?
        } else if scanner.peek_pair("array", "{") && scanner.eat("array") && scanner.eat("{") {
            self.arguments("}")?
        } else if scanner.peek_pair("map", "{") && scanner.eat("map") && scanner.eat("{") {
            self.map_entries()?
        } else if scanner.peek_pair("function", "(") && scanner.eat("function") && scanner.eat("(") {
            self.inline_function()?
        } else {
            return self.named(start);
        };
        let node = self.node(Kind::Expression, start, children);
        Some(self.with_prefixes(node))
    }

    fn variable(&mut self, start: usize) -> Option<usize> {
        let name = self.scanner.name()?;
        let node = self.node(Kind::Expression, start, Vec::new());
        match self.variables.iter().rev().take(256).find(|(bound, _)| *bound == name) {
            Some(&(_, at)) => self.drafts[node].bound_by = Some(at),
            None => self.drafts[node].uses.push((Use::Variable(name), start..self.scanner.token_end)),
        }
        Some(self.with_prefixes(node))
    }

    fn map_entries(&mut self) -> Option<Vec<usize>> {
        let mut entries = Vec::new();
        while !self.scanner.eat("}") {
            if !entries.is_empty() {
                self.scanner.expect(",")?;
            }
            let at = self.scanner.at;
            let key = self.single()?;
            self.scanner.expect(":")?;
            let value = self.single()?;
            let entry = self.node(Kind::Part, at, vec![key, value]);
            self.drafts[entry].removal = Removal::Item;
            // These options of `fn:transform` name files.
            let option = self.drafts[key].text.clone().map(|text| self.scanner.slice(text));
            if let Some("stylesheet-location" | "source-location" | "package-location") = option
                && let Some(url) = self.drafts[value].text.take()
            {
                self.drafts[entry].uses.push((Use::Document(self.scanner.slice(url.clone())), url));
            }
            entries.push(entry);
        }
        Some(entries)
    }

    fn inline_function(&mut self) -> Option<Vec<usize>> {
        let (outer, mut parts) = (self.variables.len(), Vec::new());
        while !self.scanner.eat(")") {
            if !parts.is_empty() {
                self.scanner.expect(",")?;
            }
            let at = self.scanner.at;
            self.scanner.expect("$")?;
            self.variables.push((self.scanner.name()?, at));
            if self.scanner.eat("as") {
                self.sequence_type()?;
            }
            let parameter = self.node(Kind::Part, at, Vec::new());
            (self.drafts[parameter].removal, self.drafts[parameter].binds) = (Removal::Never, Some(at));
            parts.push(self.with_prefixes(parameter));
        }
        if self.scanner.eat("as") {
            self.sequence_type()?;
        }
        self.scanner.expect("{")?;
        if !self.scanner.peek("}") {
            parts.push(self.expression()?);
        }
        self.variables.truncate(outer);
        self.scanner.expect("}").map(|()| parts)
    }

    /// A node test with its axis, a call, or a reference to a function.
    fn named(&mut self, start: usize) -> Option<usize> {
        let mut has_axis = self.scanner.eat("@");
        let (mut name, mut children) = (self.scanner.name(), Vec::new());
        if !has_axis && name.is_some() && self.scanner.eat("::") {
            children.push(self.node(Kind::Part, start, Vec::new()));
            (has_axis, name) = (true, self.scanner.name());
        }
        let name = name.or_else(|| self.scanner.entity().map(|()| ""))?;
        let label = start..self.scanner.token_end;
        let mut uses = Vec::new();
        if KIND_TESTS.contains(&name) && self.scanner.eat("(") {
            self.scanner.skip_parenthesized()?;
        } else if !has_axis && self.scanner.eat("#") {
            let at = self.scanner.at;
            self.scanner.number()?;
            let arity = self.scanner.slice(at..self.scanner.token_end).parse().unwrap_or_default();
            uses.push((Use::Function(name, arity), label));
        } else if !has_axis && self.scanner.eat("(") {
            uses.extend(self.scanner.prefixes.drain(..).map(|(prefix, label)| (Use::Prefix(prefix), label)));
            children = self.arguments(")")?;
            uses.push((self.call(name, &children), label));
        }
        let node = self.node(Kind::Expression, start, children);
        self.drafts[node].uses = uses;
        Some(self.with_prefixes(node))
    }

    /// Settles which arguments may go, and gives the name that the call uses.
    fn call(&mut self, function: &'a str, arguments: &[usize]) -> Use<'a> {
        let fewest = fewest_arguments(function);
        if function == "concat" {
            self.has_static_error |= arguments.len() < fewest;
        }
        if function != "concat" || arguments.len() <= fewest {
            arguments.iter().take(fewest).for_each(|&at| self.drafts[at].removal = Removal::Fill(Filler::Dot));
        }
        let (position, using): (usize, fn(&'a str) -> Use<'a>) = match function {
            "key" => (0, Use::Key),
            "accumulator-before" | "accumulator-after" => (0, Use::Accumulator),
            "format-number" => (2, Use::DecimalFormat),
            "document" | "doc" | "unparsed-text" | "json-doc" => (0, Use::Document),
            _ => return Use::Function(function, arguments.len()),
        };
        let Some(argument) = arguments.get(position).map(|&at| &mut self.drafts[at]) else {
            return Use::Function(function, arguments.len());
        };
        let Some(text) = argument.text.take() else { return Use::Function(function, arguments.len()) };
        if position == 0 {
            (argument.removal, argument.kind) = (Removal::Never, Kind::Part);
        }
        using(self.scanner.slice(text))
    }
}
