//! Recognises forms of code in a script's tree: choices, loops and stores.

use super::scripts::{Scripts, Use};
use crate::edit::Id;
use crate::syntax::{Flags, Kind, Removal, Span};

pub(super) enum Form {
    /// An `if`, or `test ? then : otherwise`.
    Choice {
        test: Id,
        then: Id,
        otherwise: Option<Id>,
    },
    /// Operands with `&&` or `||` between them, and the truth of one that lets the next be reached.
    Chain {
        operands: Vec<Id>,
        goes_on_if: bool,
    },
    Loop {
        body: Id,
    },
    /// With a `catch` and no `finally`.
    Try {
        body: Id,
        handler: Id,
    },
    Other,
}

impl Form {
    pub fn of(scripts: &Scripts<'_>, id: Id) -> Self {
        let (document, parts) = (scripts.document, scripts.parts(id));
        let last_of = |clause: Id| scripts.parts(clause).last().copied();
        let between = |left: Id, right: Id| {
            document.source(id.file).slice(Span::new(document[left].span.end, document[right].span.start)).trim_ascii()
        };
        match (scripts.rule(id), &parts[..]) {
            ("if_statement", &[test, then]) => Self::Choice { test, then, otherwise: None },
            ("if_statement", &[test, then, clause]) => Self::Choice { test, then, otherwise: last_of(clause) },
            ("for_statement" | "for_in_statement" | "while_statement", &[.., body]) => Self::Loop { body },
            ("try_statement", &[body, clause]) if scripts.rule(clause) == "catch_clause" => {
                last_of(clause).map_or(Self::Other, |handler| Self::Try { body, handler })
            }
            ("ternary_expression", &[test, then, otherwise]) => Self::Choice { test, then, otherwise: Some(otherwise) },
            ("binary_expression", &[first, second, ..]) if matches!(between(first, second), "&&" | "||") => {
                Self::Chain { goes_on_if: between(first, second) == "&&", operands: parts }
            }
            _ => Self::Other,
        }
    }

    /// The expressions whose values decide its course.
    pub fn tests(self) -> Vec<Id> {
        match self {
            Self::Choice { test, .. } => vec![test],
            Self::Chain { operands, .. } => operands,
            _ => Vec::new(),
        }
    }
}

/// What evaluating some code may do, besides giving a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    None,
    Calls,
    Assigns,
}

pub(super) fn effect(scripts: &Scripts<'_>, id: Id) -> Effect {
    let of_node = |inner: Id| match scripts.rule(inner) {
        _ if scripts.is_written(inner.file, scripts.document[inner].span) => Effect::Assigns,
        "await_expression" | "yield_expression" => Effect::Assigns,
        "unary_expression" if scripts.document.text(inner).starts_with("delete") => Effect::Assigns,
        _ if scripts.is_list_in_parentheses(inner) => Effect::Calls,
        _ => Effect::None,
    };
    scripts.within(id).map(of_node).max().unwrap_or(Effect::None)
}

/// Tells where a variable or function is used outside the node that declares it, as `var` allows even if that never runs.
pub(super) struct Declarations(Vec<(Id, [Id; 2])>);

impl Declarations {
    /// Keeps each declaration with the first and the last statement that uses it, in document order.
    pub fn new(scripts: &Scripts<'_>) -> Self {
        let with_users = |(id, uses): (Id, &[Use])| {
            let users = || uses.iter().map(|used| used.statement);
            Some((id, [users().min()?, users().max()?]))
        };
        let variables = scripts.definitions().filter(|&(id, _)| !scripts.document.is_member(id));
        let mut all: Vec<_> = variables.filter_map(with_users).collect();
        all.sort_unstable();
        Self(all)
    }

    pub fn reach_out_of(&self, scripts: &Scripts<'_>, id: Id) -> bool {
        let first = self.0.partition_point(|&(declaration, _)| declaration < id);
        let inside = self.0[first..].iter().take_while(|(declaration, _)| scripts.holds(id, *declaration));
        inside.flat_map(|(_, users)| users).any(|&user| !scripts.holds(id, user))
    }
}

/// Code that gives one value to some names: an assignment, a declaration, a method or an entry of an object.
pub(super) struct Store {
    pub targets: Vec<Target>,
    /// A function or method is its own value.
    pub value: Option<Id>,
    pub is_declaration: bool,
}

pub(super) struct Target {
    /// Empty where the name is computed.
    pub name: Span,
    pub is_property: bool,
}

/// The store that is all of a node, if that can be removed.
pub(super) fn store(scripts: &Scripts<'_>, id: Id) -> Option<Store> {
    let (document, node, parts) = (scripts.document, &scripts.document[id], scripts.parts(id));
    let (source, outer) = (document.source(id.file), scripts.parent(id));
    let is_statement = node.kind == Kind::Statement && node.removal != Removal::Never;
    // The first name in the node, where that is not one of its children.
    let own_name = |from: u32| {
        let head = source.slice(Span::new(from, parts.first().map_or(node.span.end, |&it| document[it].span.start)));
        let name = words(head).last().filter(|(_, word)| !head.contains('[') && *word != "function");
        name.map(|(at, word)| Span::new(from + at as u32, from + (at + word.len()) as u32))
    };
    match (node.kind, &parts[..]) {
        (Kind::Statement, [_, _]) if is_statement && scripts.rule(id).ends_with("function_declaration") => {
            let targets = vec![Target { name: own_name(node.span.start)?, is_property: false }];
            Some(Store { targets, value: Some(id), is_declaration: true })
        }
        (Kind::Statement, &[only]) if is_statement && document[only].span.start == node.span.start => {
            assignment(scripts, only)
        }
        (Kind::Expression, _)
            if node.removal == Removal::Item && document[scripts.parent(outer)].kind == Kind::Statement =>
        {
            assignment(scripts, id)
                .filter(|_| document[outer].removal == Removal::Never && document[outer].is(Flags::NEEDS_ITEM))
        }
        (Kind::Part, _) if node.removal == Removal::Item || scripts.function(id).is_some() => {
            let is_property = document.is_member(id);
            let is_entry = document[outer].kind == Kind::Expression || parts.len() == 2;
            let value = if parts.len() == 2 { Some(id) } else { parts.last().copied() };
            let targets = vec![Target { name: own_name(node.span.start)?, is_property }];
            (!is_property || (is_entry && value.is_some())).then_some(Store {
                targets,
                value,
                is_declaration: !is_property,
            })
        }
        _ => None,
    }
}

/// Follows a chain such as `a = b.c = value`.
fn assignment(scripts: &Scripts<'_>, mut id: Id) -> Option<Store> {
    let (document, mut targets) = (scripts.document, Vec::new());
    while let [left, right] = scripts.parts(id)[..]
        && document.source(id.file).slice(Span::new(document[left].span.end, document[right].span.start)).trim_ascii()
            == "="
    {
        let (text, end) = (document.text(left), document[left].span.end);
        let length = words(text).last().filter(|(at, word)| at + word.len() == text.len()).map_or(0, |it| it.1.len());
        targets.push(Target { name: Span::new(end - length as u32, end), is_property: !scripts.is_leaf(left) });
        id = right;
    }
    (!targets.is_empty()).then_some(Store { targets, value: Some(id), is_declaration: false })
}

/// Each stretch of the characters that a name may have, with its offset.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).filter(|word| !word.is_empty());
    all.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}
