//! Schematron: its attributes are XPath, and its rules, patterns and variables go with what refers to them.

use super::{Attribute, Element, PREFIX, Rules, VARIABLE};
use crate::syntax::Coupling;

pub(super) const RULES: Rules = Rules {
    namespaces: &["http://purl.oclc.org/dsdl/schematron", "http://www.ascc.net/xml/schematron"],
    coupling: Coupling::Tight,
    keeps_namespace: true,
    elements: &[
        (&["schema", "phase", "pattern", "rule", "assert", "report", "diagnostics", "diagnostic"], Element::Placed),
        (&["rule"], Element::Wrapper),
    ],
    attributes: &[
        (&["rule"], "context", Attribute::Pattern),
        (&["assert", "report"], "test", Attribute::Expression),
        (&["let"], "value", Attribute::Expression),
        (&["value-of"], "select", Attribute::Expression),
        (&["name"], "path", Attribute::Expression),
        (&["let"], "name", Attribute::Defines(VARIABLE)),
        (&["param"], "name", Attribute::Declares(VARIABLE)),
        (&["ns"], "prefix", Attribute::Defines(PREFIX)),
        (&["pattern"], "id", Attribute::Declares("pattern")),
        (&["pattern"], "is-a", Attribute::Refers("pattern")),
        (&["active"], "pattern", Attribute::Refers("pattern")),
        (&["rule"], "id", Attribute::Declares("rule")),
        (&["extends"], "rule", Attribute::Refers("rule")),
        (&["include"], "href", Attribute::Includes),
        (&["let", "param"], "name", Attribute::Required),
        (&["ns"], "prefix", Attribute::Required),
        (&["ns"], "uri", Attribute::Required),
        (&["active"], "pattern", Attribute::Required),
        (&["extends"], "rule", Attribute::Required),
        (&["include"], "href", Attribute::Required),
    ],
};
