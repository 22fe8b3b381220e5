//! XSL-FO: its page masters, which go together with the references to them, and its required children.

use super::lexical::split_name;
use super::tag::Tag;
use crate::syntax::{Builder, Flags, Kind, NodeId, Removal, Shape, Space};

pub(super) const NAMESPACE: &str = "http://www.w3.org/1999/XSL/Format";

/// The elements that lay the pages out, each of which can stand in one place only.
const FRAME: [&str; 13] = [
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
];

/// The parts of lists, tables and footnotes, which cannot be moved out of them.
const PARTS: [&str; 10] = [
    "list-item",
    "list-item-label",
    "list-item-body",
    "table-column",
    "table-header",
    "table-footer",
    "table-body",
    "table-row",
    "table-cell",
    "footnote-body",
];

/// How many child elements a formatter demands of an element.
pub(super) fn fewest_children(name: &str) -> usize {
    match split_name(name).1 {
        "list-item" | "footnote" => 2,
        "table-column" => 0,
        "flow" | "static-content" | "block-container" | "float" | "list-block" => 1,
        other => usize::from(PARTS.contains(&other)),
    }
}

/// Counts it as an error if a finished element has fewer child elements than that.
pub(super) fn check_children(builder: &mut Builder, element: NodeId, fewest: usize) {
    let end = builder[element].after;
    let children = std::iter::successors(Some(element + 1), |&child| (child < end).then(|| builder[child].after));
    let count = children.filter(|&child| child < end && builder[child].kind == Kind::Element).take(fewest).count();
    builder.faults().static_errors += u32::from(count < fewest);
}

pub(super) fn enter(builder: &mut Builder, tag: &Tag<'_>, node: NodeId) {
    let local = split_name(tag.name).1;
    if FRAME.contains(&local) || PARTS.contains(&local) || local == "static-content" {
        builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique;
    }
    if matches!(local, "layout-master-set" | "region-body" | "flow") {
        builder[node].removal = Removal::Never;
    }
    if let Some(name) = tag.get("master-name") {
        builder.define(builder.local(Space::Component, name, 0), node, false);
    }
    if let Some(name) = tag.get("master-reference") {
        builder.mention(builder.local(Space::Component, name, 0), node, tag.range.start..tag.range.start + 1);
    }
    // A formatter refuses static content for a region that no master has.
    let region = |builder: &Builder, name: &str| builder.local(Space::Component, &format!("region {name}"), 0);
    if let Some(name) = tag.get("region-name") {
        builder.define(region(builder, name), node, true);
    }
    if let ("static-content", Some(name)) = (local, tag.get("flow-name")) {
        builder.mention(region(builder, name), node, tag.range.start..tag.range.start + 1);
    }
}

/// Tells whether this is a name that ties content to a page, and so is required and may not be cut.
pub(super) fn attribute(builder: &mut Builder, name: &str, node: NodeId) -> bool {
    let is_name = matches!(name, "master-name" | "master-reference" | "flow-name");
    if is_name {
        builder[node].removal = Removal::Never;
    }
    is_name
}
