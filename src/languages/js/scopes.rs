//! Which declaration a name in a script refers to.
//!
//! A declaration counts in all of its scope, even above itself, so names are resolved only once the
//! whole script has been read. Those of the top level are global: a page's scripts share them.

use std::ops::Range;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::syntax::{Builder, NodeId, Space, Symbol};

/// A name is looked up through this many scopes at most, so that deep nesting takes linear time.
const DEEPEST_LOOKUP: usize = 64;

/// The place of a scope in [`Scopes`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Scope(usize);

impl Scope {
    pub const GLOBAL: Self = Self(0);
}

/// The scopes around a piece of syntax.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// It takes `let`, `const` and `class`.
    pub block: Scope,
    /// It takes `var` and functions.
    pub function: Scope,
}

struct Use<'t> {
    name: &'t str,
    scope: Scope,
    statement: NodeId,
    label: Range<usize>,
    /// The statement starts by giving the name a value.
    is_assigned: bool,
}

pub(super) struct Scopes<'t> {
    /// Keeps the local names of different scripts apart.
    salt: u64,
    outer: Vec<Scope>,
    declared: FxHashSet<(Scope, &'t str)>,
    uses: Vec<Use<'t>>,
}

impl<'t> Scopes<'t> {
    pub fn new(script: &str) -> Self {
        let salt = xxh3_64(script.as_bytes());
        Self { salt, outer: vec![Scope::GLOBAL], declared: FxHashSet::default(), uses: Vec::new() }
    }

    /// The place within syntax of this kind.
    pub fn enter(&mut self, kind: &str, place: Place) -> Place {
        let is_function = matches!(
            kind,
            "function_declaration"
                | "function_expression"
                | "generator_function"
                | "generator_function_declaration"
                | "arrow_function"
                | "method_definition"
        );
        let is_block = matches!(kind, "statement_block" | "for_statement" | "for_in_statement" | "catch_clause");
        if !is_function && !is_block {
            return place;
        }
        let block = Scope(self.outer.len());
        self.outer.push(place.block);
        Place { block, function: if is_function { block } else { place.function } }
    }

    pub fn declare(&mut self, name: &'t str, scope: Scope) -> Symbol {
        self.declared.insert((scope, name));
        self.symbol(name, scope)
    }

    pub fn mention(&mut self, name: &'t str, place: Place, statement: NodeId, label: Range<usize>) {
        self.uses.push(Use { name, scope: place.block, statement, label, is_assigned: false });
    }

    /// Notes that the latest mention starts a statement that assigns to it.
    pub fn mark_assigned(&mut self) {
        self.uses.last_mut().into_iter().for_each(|last| last.is_assigned = true);
    }

    pub fn resolve(mut self, builder: &mut Builder) {
        for Use { name, scope, statement, label, is_assigned } in std::mem::take(&mut self.uses) {
            let outwards = std::iter::successors(Some(scope), |&it| (it != Scope::GLOBAL).then(|| self.outer[it.0]));
            let home = outwards.take(DEEPEST_LOOKUP).find(|&scope| self.declared.contains(&(scope, name)));
            let symbol = self.symbol(name, home.unwrap_or(Scope::GLOBAL));
            if is_assigned {
                builder.mention(symbol.in_space(Space::Assigned), statement, label.clone());
            }
            builder.mention(symbol, statement, label);
        }
    }

    fn symbol(&self, name: &str, scope: Scope) -> Symbol {
        match scope {
            Scope::GLOBAL => Symbol::global(Space::Script, name),
            Scope(number) => Symbol::scoped(Space::Script, name, self.salt.wrapping_add(number as u64)),
        }
    }
}

/// The scope in which the names at `field` of `parent` are declared, if they are. `binding` is that of the parent.
pub(super) fn binding(
    parent: tree_sitter::Node<'_>,
    field: &str,
    place: Place,
    binding: Option<Scope>,
) -> Option<Scope> {
    match (parent.kind(), field) {
        ("variable_declaration", _) => Some(place.function),
        ("lexical_declaration" | "formal_parameters", _) | ("arrow_function" | "catch_clause", "parameter") => {
            Some(place.block)
        }
        ("for_in_statement", "left") => {
            let keyword = parent.child_by_field_name("kind")?;
            Some(if keyword.kind() == "var" { place.function } else { place.block })
        }
        ("variable_declarator", "name")
        | ("object_pattern" | "array_pattern" | "rest_pattern", _)
        | ("pair_pattern", "value")
        | ("assignment_pattern" | "object_assignment_pattern", "left") => binding,
        _ => None,
    }
}
