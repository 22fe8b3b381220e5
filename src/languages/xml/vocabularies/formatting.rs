//! XSL-FO: its page masters, which go together with the references to them, and its required children.

use super::{Attribute, Element, Rules};
use crate::syntax::Coupling;

/// The elements that lay the pages out.
const FRAME: &[&str] = &[
    "root",
    "layout-master-set",
    "simple-page-master",
    "page-sequence-master",
    "repeatable-page-master-alternatives",
    "conditional-page-master-reference",
    "region-body",
    "region-before",
    "region-after",
    "region-start",
    "region-end",
    "page-sequence",
    "flow",
    "static-content",
    "table-column",
];

/// The parts of lists, tables and footnotes.
const PARTS: &[&str] = &[
    "list-item",
    "list-item-label",
    "list-item-body",
    "table-header",
    "table-footer",
    "table-body",
    "table-row",
    "table-cell",
    "footnote-body",
];

pub(super) const RULES: Rules = Rules {
    namespaces: &["http://www.w3.org/1999/XSL/Format"],
    coupling: Coupling::None,
    keeps_namespace: false,
    elements: &[
        (FRAME, Element::Placed),
        (PARTS, Element::Placed),
        (&["layout-master-set", "region-body", "flow"], Element::Required),
        (PARTS, Element::Children(1)),
        (&["flow", "static-content", "block-container", "float", "list-block"], Element::Children(1)),
        (&["list-item", "footnote"], Element::Children(2)),
    ],
    attributes: &[
        (&[], "master-name", Attribute::Defines("master")),
        (&[], "master-name", Attribute::Required),
        (&[], "master-reference", Attribute::Refers("master")),
        (&[], "master-reference", Attribute::Required),
        (&[], "region-name", Attribute::Declares("region")),
        (&["static-content"], "flow-name", Attribute::Refers("region")),
        (&[], "flow-name", Attribute::Required),
    ],
};
