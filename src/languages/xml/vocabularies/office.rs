//! Office Open XML and OpenDocument: the frames without which another program would not open a part.

use super::{Attribute, Element, Rules};
use crate::syntax::Coupling;

pub(super) const RULES: Rules = Rules {
    namespaces: &[
        "http://schemas.openxmlformats.org/wordprocessingml/",
        "http://schemas.openxmlformats.org/spreadsheetml/",
        "http://schemas.openxmlformats.org/presentationml/",
        "http://schemas.openxmlformats.org/drawingml/",
        "urn:oasis:names:tc:opendocument:xmlns:office:",
    ],
    coupling: Coupling::None,
    keeps_namespace: true,
    // Few of their elements may stand in another's place.
    elements: &[
        (&[], Element::Placed),
        (&["body", "sheets", "sheetData", "cSld", "spTree"], Element::Required),
        // A cell of a workbook may hold the number of a shared string.
        (&["si"], Element::Entry),
        (&["v"], Element::Index("t", "s")),
    ],
    attributes: &[(&["sheet"], "name", Attribute::Required), (&["sheet"], "sheetId", Attribute::Required)],
};
