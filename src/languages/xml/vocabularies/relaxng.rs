//! RELAX NG: a `define` goes with its `ref`s, and no pattern is left empty.

use super::{Attribute, Element, Rules};
use crate::syntax::Coupling;

pub(super) const RULES: Rules = Rules {
    namespaces: &["http://relaxng.org/ns/structure/1.0"],
    coupling: Coupling::Tight,
    keeps_namespace: true,
    elements: &[
        (&["grammar", "start", "define", "include", "param", "except"], Element::Placed),
        (&["data", "value", "name", "anyName", "nsName"], Element::Whole),
        (&["start", "name", "anyName", "nsName"], Element::Required),
        (&["optional", "zeroOrMore", "oneOrMore", "choice", "group", "interleave"], Element::Wrapper),
        (&["define", "mixed", "list", "except"], Element::Wrapper),
        (&["element"], Element::Filled("empty")),
        (&["start"], Element::Filled("notAllowed")),
    ],
    attributes: &[
        // A pattern that nothing refers to is compiled all the same.
        (&["define"], "name", Attribute::Declares("pattern")),
        (&["ref", "parentRef"], "name", Attribute::Refers("pattern")),
        (&["include", "externalRef"], "href", Attribute::Includes),
        (&[], "name", Attribute::Required),
        (&[], "href", Attribute::Required),
        (&["data"], "type", Attribute::Required),
    ],
};
