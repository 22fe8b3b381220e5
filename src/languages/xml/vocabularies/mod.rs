//! What well-known vocabularies require, define and refer to. Each is one file of data.

mod formatting;
mod office;
mod reader;
mod relaxng;
mod schematron;

pub(super) use self::reader::Reader;
use crate::syntax::Coupling;

/// The table of vocabularies.
const ALL: &[Rules] = &[formatting::RULES, office::RULES, relaxng::RULES, schematron::RULES];

/// Local names. An empty list stands for every name.
type Names = &'static [&'static str];

pub(super) struct Rules {
    /// How the names of its namespaces start.
    namespaces: Names,
    coupling: Coupling,
    /// Whether its elements keep their namespace, since nothing would read them without it.
    keeps_namespace: bool,
    elements: &'static [(Names, Element)],
    /// By the names of the elements, and the name of the attribute.
    attributes: &'static [(Names, &'static str, Attribute)],
}

/// One fact about an element. Several may hold.
#[derive(Clone, Copy)]
enum Element {
    /// It can stand only where it does, and its content only in it.
    Placed,
    /// It may stand elsewhere, but its content only in it.
    Whole,
    /// It goes only with its parent.
    Required,
    /// It needs this many children of the vocabulary.
    Children(usize),
    /// It needs a child, and goes with its last one.
    Wrapper,
    /// It needs a child, and gets an empty one of this name in the place of its last.
    Filled(&'static str),
    /// It is an entry of a table that other files refer to by place.
    Entry,
    /// If its parent has this attribute and value, its content is the place of an entry.
    Index(&'static str, &'static str),
}

/// One fact about an attribute. Several may hold.
#[derive(Clone, Copy)]
enum Attribute {
    /// It goes only with its element, and its value is not cut.
    Required,
    /// Its value names the element among those of this sort. The element goes with its last use.
    Defines(&'static str),
    /// The same, but the element stays when nothing refers to it.
    Declares(&'static str),
    /// The element goes with the one of this sort that its value names.
    Refers(&'static str),
    /// The file that its value names takes the place of the element.
    Includes,
    /// Its value is an XPath expression.
    Expression,
    /// Its value is a pattern, as in XSLT.
    Pattern,
}

/// The sorts of names that XPath refers to.
const VARIABLE: &str = "variable";
const PREFIX: &str = "prefix";

pub(super) fn of_namespace(uri: &str) -> Option<&'static Rules> {
    ALL.iter().find(|rules| rules.namespaces.iter().any(|start| uri.starts_with(start)))
}
