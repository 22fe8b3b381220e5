//! XPath 1.0 to 3.1, match patterns and value templates.
//!
//! The grammar is the union of all versions, so it takes whatever one of them takes.

mod operators;
mod primaries;
mod scanner;

use std::ops::Range;

use self::scanner::Scanner;
use crate::syntax::{Builder, Filler, Flags, Kind, NodeId, Removal, Shape, Space};

/// The parser recurses, so deeper nesting falls back to tokens. Processors give up at a similar depth.
const DEEPEST: usize = 48;

/// A name in an expression, which the stylesheet resolves.
pub(super) enum Use<'a> {
    Prefix(&'a str),
    Variable(&'a str),
    /// With its number of arguments.
    Function(&'a str, usize),
    Accumulator(&'a str),
    Key(&'a str),
    DecimalFormat(&'a str),
    Document(&'a str),
}

pub(super) type Resolver<'r> = dyn FnMut(&mut Builder, Use<'_>, NodeId, Range<usize>) + 'r;

/// A node before it has its place: an operator is met only after its first operand.
struct Draft<'a> {
    kind: Kind,
    range: Range<usize>,
    text: Option<Range<usize>>,
    removal: Removal,
    needs_item: bool,
    children: Vec<usize>,
    uses: Vec<(Use<'a>, Range<usize>)>,
    /// The offset of the name of the range variable that this binds, or refers to.
    binds: Option<usize>,
    bound_by: Option<usize>,
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    drafts: Vec<Draft<'a>>,
    /// Range variables in scope, with the offsets of their names.
    variables: Vec<(&'a str, usize)>,
    depth: usize,
    flatten: bool,
    has_static_error: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, at: usize, flatten: bool) -> Self {
        let scanner = Scanner::new(text, at);
        Self { scanner, drafts: Vec::new(), variables: Vec::new(), depth: 0, flatten, has_static_error: false }
    }

    /// A node from `start` to the end of the last token.
    fn node(&mut self, kind: Kind, start: usize, children: Vec<usize>) -> usize {
        let removal = if kind == Kind::Expression { Removal::Fill(Filler::Dot) } else { Removal::Cut };
        self.drafts.push(Draft {
            kind,
            range: start..self.scanner.token_end,
            text: None,
            removal,
            needs_item: false,
            children,
            uses: Vec::new(),
            binds: None,
            bound_by: None,
        });
        self.drafts.len() - 1
    }

    fn list(&mut self, kind: Kind, start: usize, items: Vec<usize>) -> usize {
        items.iter().for_each(|&item| self.drafts[item].removal = Removal::Item);
        let list = self.node(kind, start, items);
        self.drafts[list].needs_item = true;
        list
    }

    fn emit(mut self, builder: &mut Builder, root: usize, shape: Shape, resolve: &mut Resolver<'_>) {
        builder.faults().static_errors += u32::from(self.has_static_error);
        let scope = builder.next_id();
        let variable = |builder: &Builder, at: usize| builder.local(Space::Variable, &at.to_string(), scope);
        let mut pending = vec![Some((root, shape))];
        while let Some(next) = pending.pop() {
            let Some((index, shape)) = next else {
                builder.close();
                continue;
            };
            let draft = &mut self.drafts[index];
            let node = builder.open(draft.kind, draft.range.clone());
            builder[node].removal = draft.removal;
            if draft.kind == Kind::Expression {
                builder[node].shape = shape;
            }
            if draft.needs_item {
                builder[node].set(Flags::NEEDS_ITEM);
            }
            if let Some(text) = draft.text.take() {
                builder.set_text(node, text);
            }
            if let Some(at) = draft.binds {
                builder.define(variable(builder, at), node, true);
            }
            if let Some(at) = draft.bound_by {
                builder.mention(variable(builder, at), node, draft.range.clone());
            }
            draft.uses.drain(..).for_each(|(name, label)| resolve(builder, name, node, label));
            // Within a pattern, only the branches and steps are patterns themselves.
            let shape = if draft.needs_item { shape } else { Shape::Expression };
            pending.push(None);
            pending.extend(draft.children.iter().rev().map(|&child| Some((child, shape))));
        }
    }
}

/// Adds all of `text` as one expression or pattern, whose smallest form is `filler`.
pub(super) fn expression(builder: &mut Builder, text: &str, shape: Shape, filler: Filler, resolve: &mut Resolver<'_>) {
    let mut parser = Parser::new(text, 0, builder.flattens());
    match parser.expression().filter(|_| parser.scanner.rest().is_empty()) {
        Some(root) => {
            parser.drafts[root].removal = Removal::Fill(filler);
            parser.emit(builder, root, shape, resolve);
        }
        None => tokens(builder, text, 0..text.len(), Removal::Fill(filler), resolve),
    }
}

/// Adds text with `{expressions}` in it.
pub(super) fn value_template(builder: &mut Builder, text: &str, resolve: &mut Resolver<'_>) {
    let (mut plain, mut at) = (0, 0);
    while let Some(brace) = text[at..].find(['{', '}']).map(|found| at + found) {
        if text[brace..].starts_with("{{") || text[brace..].starts_with("}}") {
            at = brace + 2;
            continue;
        }
        builder.characters(text, plain..brace);
        let mut parser = Parser::new(text, brace + 1, builder.flattens());
        let root = if parser.scanner.peek("}") { Some(None) } else { parser.expression().map(Some) };
        let Some(root) = root.filter(|_| text[brace..].starts_with('{') && parser.scanner.peek("}")) else {
            return tokens(builder, text, brace..text.len(), Removal::Cut, resolve);
        };
        at = parser.scanner.at + 1;
        plain = at;
        builder.open(Kind::Part, brace..at);
        if let Some(root) = root {
            parser.drafts[root].removal = Removal::Fill(Filler::One);
            parser.emit(builder, root, Shape::Expression, resolve);
        }
        builder.close();
    }
    builder.characters(text, plain..text.len());
}

/// What does not parse is a flat list of tokens.
fn tokens(builder: &mut Builder, text: &str, range: Range<usize>, removal: Removal, resolve: &mut Resolver<'_>) {
    builder.faults().syntax += 1;
    let whole = builder.open(Kind::Part, range.clone());
    builder[whole].removal = removal;
    let mut scanner = Scanner::new(text, range.start);
    while let Some(token) = scanner.any_token() {
        let node = builder.leaf(Kind::Part, token.clone());
        if let Some(name) = text[token.clone()].strip_prefix('$') {
            resolve(builder, Use::Variable(name), node, token);
        }
    }
    builder.close();
    scanner.prefixes.into_iter().for_each(|(prefix, label)| resolve(builder, Use::Prefix(prefix), whole, label));
}
