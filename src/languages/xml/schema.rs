//! XML Schema: its components, what refers to them, and what may stand where.

use super::Namespaces;
use super::lexical::split_name;
use super::tag::{Attribute, Tag};
use super::vocabulary::Role;
use crate::syntax::{Builder, Coupling, Flags, NodeId, Removal, Shape, Space, Symbol, Tie};

pub(super) const NAMESPACE: &str = "http://www.w3.org/2001/XMLSchema";

fn symbol(sort: &str, name: &str) -> Symbol {
    Symbol::global(Space::Component, &[sort, " ", name].concat())
}

pub(super) fn enter(
    builder: &mut Builder,
    tag: &Tag<'_>,
    node: NodeId,
    parent: Option<Role>,
    namespaces: &Namespaces,
) -> Role {
    builder.couple(Coupling::Tight);
    let (prefix, local) = split_name(tag.name);
    let is_global = parent == Some(Role::Schema);
    // Only the particles of a content model can take each other's places.
    if is_global || !matches!(local, "sequence" | "choice" | "all" | "element" | "group" | "any") {
        builder[node].shape = Shape::Unique;
    }
    if !matches!(local, "sequence" | "choice" | "all") {
        builder[node].unset(Flags::UNWRAPS);
    }
    if is_global {
        namespaces.symbol(prefix).into_iter().for_each(|prefix| builder.pin(prefix));
    }
    let sort = match local {
        "schema" => return Role::Schema,
        "complexType" | "simpleType" => "type",
        _ => ["element", "attribute", "group", "attributeGroup"].into_iter().find(|&sort| sort == local).unwrap_or(""),
    };
    if local == "element" && tag.get("name").is_some() {
        builder.tie(node, Tie::Declares);
    }
    match (tag.get("name"), tag.get("namespace")) {
        // Any global element may be a document's root.
        (Some(name), _) if is_global => builder.define(symbol(sort, name), node, sort == "element"),
        (_, Some(uri)) if local == "import" => builder.define(symbol("namespace", uri), node, true),
        _ => {}
    }
    Role::Component(sort)
}

/// Tells whether the value is a name, and so not free text.
pub(super) fn attribute(
    builder: &mut Builder,
    attribute: &Attribute<'_>,
    sort: &str,
    (element, node): (NodeId, NodeId),
    namespaces: &Namespaces,
) -> bool {
    let is_of_import = attribute.name == "namespace" && builder[builder[element].parent].parent == 0;
    if is_of_import || matches!(attribute.name, "name" | "ref" | "base" | "value") {
        builder[node].removal = Removal::Never;
    }
    let (sort, holder) = match attribute.name {
        "ref" => (sort, element),
        "base" | "itemType" => ("type", builder[element].parent),
        "type" | "memberTypes" => ("type", node),
        "substitutionGroup" => ("element", node),
        name => return matches!(name, "name" | "namespace" | "targetNamespace"),
    };
    for (prefix, local) in attribute.value.split_whitespace().map(split_name) {
        builder.mention(symbol(sort, local), holder, attribute.value_range.clone());
        if let Some(uri) = namespaces.uri(prefix).filter(|&uri| uri != NAMESPACE) {
            builder.mention(symbol("namespace", uri), holder, attribute.value_range.clone());
        }
    }
    true
}
