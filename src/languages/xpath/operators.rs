//! Expressions from the comma down to the path.

use super::{DEEPEST, Parser, Use};
use crate::syntax::{Filler, Kind, Removal};

/// From the loosest to the tightest. Within a level, a longer symbol comes before its prefix.
const LEVELS: [&[&str]; 9] = [
    &["or"],
    &["and"],
    &["=", "!=", "<=", ">=", "<<", ">>", "<", ">", "eq", "ne", "lt", "le", "gt", "ge", "is"],
    &["||"],
    &["to"],
    &["+", "-"],
    &["*", "div", "idiv", "mod"],
    &["|", "union"],
    &["intersect", "except"],
];

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Option<usize> {
        self.separated(|parser| parser.scanner.eat(","), Self::single)
    }

    /// One operand, or a list of them. Without flattening, the list nests to the left.
    fn separated(
        &mut self,
        separator: impl Fn(&mut Self) -> bool,
        operand: impl Fn(&mut Self) -> Option<usize>,
    ) -> Option<usize> {
        let start = self.scanner.at;
        let first = operand(self)?;
        if !separator(self) {
            return Some(first);
        }
        let mut items = vec![first];
        loop {
            items.push(operand(self)?);
            let nested = (!self.flatten).then(|| self.list(Kind::Expression, start, std::mem::take(&mut items)));
            if !separator(self) {
                return Some(nested.unwrap_or_else(|| self.list(Kind::Expression, start, items)));
            }
            items.extend(nested);
        }
    }

    pub(super) fn single(&mut self) -> Option<usize> {
        self.depth += 1;
        let scanner = &self.scanner;
        let found = if self.depth > DEEPEST {
            None
        } else if let Some(word) = ["for", "let", "some", "every"].into_iter().find(|w| scanner.peek_pair(w, "$")) {
            self.binding_expression(word)
        } else if scanner.peek_pair("if", "(") {
            self.conditional()
        } else {
            self.binary(0)
        };
        self.depth -= 1;
        found
    }

    fn conditional(&mut self) -> Option<usize> {
        let start = self.scanner.at;
        self.scanner.expect("if")?;
        self.scanner.expect("(")?;
        let test = self.expression()?;
        self.drafts[test].removal = Removal::Fill(Filler::One);
        self.scanner.expect(")")?;
        self.scanner.expect("then")?;
        let then = self.single()?;
        self.scanner.expect("else")?;
        let otherwise = self.single()?;
        Some(self.node(Kind::Expression, start, vec![test, then, otherwise]))
    }

    fn binding_expression(&mut self, keyword: &str) -> Option<usize> {
        let (start, outer) = (self.scanner.at, self.variables.len());
        self.scanner.expect(keyword)?;
        let (first, mut bindings) = (self.scanner.at, Vec::new());
        while bindings.is_empty() || self.scanner.eat(",") {
            let at = self.scanner.at;
            self.scanner.expect("$")?;
            let name = self.scanner.name()?;
            self.scanner.expect(if keyword == "let" { ":=" } else { "in" })?;
            let value = self.single()?;
            let binding = self.node(Kind::Part, at, vec![value]);
            self.drafts[binding].binds = Some(at);
            self.variables.push((name, at));
            bindings.push(binding);
        }
        let bindings = self.list(Kind::Part, first, bindings);
        self.drafts[bindings].removal = Removal::Never;
        self.scanner.expect(if matches!(keyword, "for" | "let") { "return" } else { "satisfies" })?;
        let body = self.single()?;
        self.variables.truncate(outer);
        Some(self.node(Kind::Expression, start, vec![bindings, body]))
    }

    fn binary(&mut self, level: usize) -> Option<usize> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let separator = |parser: &mut Self| {
            let scanner = &mut parser.scanner;
            let first = scanner.rest().bytes().next();
            let is_longer = |operator: &str, rest: &str| operator == "|" && rest.starts_with("||");
            operators.iter().any(|op| op.bytes().next() == first && !is_longer(op, scanner.rest()) && scanner.eat(op))
        };
        self.separated(separator, |parser| parser.binary(level + 1))
    }

    /// Signs before an operand, and arrows and type operators after it.
    fn unary(&mut self) -> Option<usize> {
        let start = self.scanner.at;
        while self.scanner.eat("-") || self.scanner.eat("+") {}
        let is_signed = self.scanner.at != start;
        let mut parts =
            vec![self.separated(|parser| !parser.scanner.peek("!=") && parser.scanner.eat("!"), Self::path)?];
        loop {
            let at = self.scanner.token_end;
            let pairs = [("instance", "of"), ("treat", "as"), ("castable", "as"), ("cast", "as")];
            let children = if let Some((first, second)) = pairs.into_iter().find(|p| self.scanner.peek_pair(p.0, p.1)) {
                self.scanner.eat(first);
                self.scanner.eat(second);
                self.sequence_type().map(|()| Vec::new())?
            } else if self.scanner.eat("=>") {
                self.arrow()?
            } else {
                break;
            };
            let part = self.node(Kind::Part, at, children);
            parts.push(self.with_prefixes(part));
        }
        Some(if is_signed || parts.len() > 1 { self.node(Kind::Expression, start, parts) } else { parts[0] })
    }

    fn arrow(&mut self) -> Option<Vec<usize>> {
        let start = self.scanner.at;
        let name = self.scanner.name();
        let function = match name {
            Some(_) => {
                let node = self.node(Kind::Part, start, Vec::new());
                self.with_prefixes(node)
            }
            None => self.primary()?,
        };
        self.drafts[function].removal = Removal::Never;
        self.scanner.expect("(")?;
        let arguments = self.arguments(")")?;
        if let Some(name) = name {
            // What stands before the arrow is the first argument.
            let label = self.drafts[function].range.clone();
            self.drafts[function].uses.push((Use::Function(name, arguments.len() + 1), label));
            arguments.iter().for_each(|&at| self.drafts[at].removal = Removal::Fill(Filler::Dot));
        }
        Some([vec![function], arguments].concat())
    }

    pub(super) fn sequence_type(&mut self) -> Option<()> {
        loop {
            let name = if self.scanner.peek("(") { "" } else { self.scanner.name()? };
            if self.scanner.eat("(") {
                self.scanner.skip_parenthesized()?;
            }
            if name != "function" || !self.scanner.eat("as") {
                _ = self.scanner.eat("?") || self.scanner.eat("*") || self.scanner.eat("+");
                return Some(());
            }
        }
    }

    fn path(&mut self) -> Option<usize> {
        let start = self.scanner.at;
        let slash = |parser: &mut Self| parser.scanner.eat("//") || parser.scanner.eat("/");
        if !slash(self) {
            return self.separated(slash, Self::step);
        }
        let is_alone = self.scanner.token_end == start + 1 && !self.starts_step();
        let root = self.node(if is_alone { Kind::Expression } else { Kind::Part }, start, Vec::new());
        if is_alone {
            return Some(root);
        }
        let steps = self.separated(slash, Self::step)?;
        let path = self.list(Kind::Expression, start, vec![steps]);
        self.drafts[path].children.insert(0, root);
        Some(path)
    }

    fn starts_step(&self) -> bool {
        self.scanner.rest().starts_with(|c: char| c.is_alphanumeric() || !c.is_ascii() || "_*@.$('\"&".contains(c))
    }

    /// Gives a node the prefixes that were scanned last.
    pub(super) fn with_prefixes(&mut self, node: usize) -> usize {
        let prefixes = self.scanner.prefixes.drain(..).map(|(prefix, label)| (Use::Prefix(prefix), label));
        self.drafts[node].uses.extend(prefixes);
        node
    }
}
