//! What keeps a document of a known kind one of that kind, so that other programs still open it.

use super::lexical::split_name;
use super::namespaces::declared_prefix;
use super::tag::Tag;
use crate::syntax::{Builder, Flags, NodeId, Parsed, Removal, Shape};

pub(super) const SVG: &str = "http://www.w3.org/2000/svg";
pub(super) const XHTML: &str = "http://www.w3.org/1999/xhtml";

/// The attributes of a root element that must stay as they are.
#[derive(Default)]
pub(super) struct Root<'a> {
    pub node: NodeId,
    essentials: Vec<&'a str>,
}

impl<'a> Root<'a> {
    /// `namespace` is that of the root's own name.
    pub fn enter(builder: &mut Builder, tag: &Tag<'a>, node: NodeId, namespace: Option<&str>) -> Self {
        let (prefix, local) = split_name(tag.name);
        let is_drawing = local == "svg";
        if !is_drawing && (local, namespace) != ("html", Some(XHTML)) {
            return Self::default();
        }
        builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique;
        let names = || tag.attributes.iter().map(|attribute| attribute.name);
        let mut essentials: Vec<&str> = names().filter(|name| declared_prefix(name) == Some(prefix)).collect();
        if is_drawing {
            essentials.extend(size_among(names().collect()));
            // An entity may hold the namespace, and a cut in that shows only here.
            builder.faults().static_errors += u32::from(namespace != Some(SVG));
        }
        Self { node, essentials }
    }

    pub fn needs(&self, element: NodeId, attribute: &str) -> bool {
        element == self.node && self.essentials.contains(&attribute)
    }
}

/// Those of a drawing's attributes that are enough to give it a size.
fn size_among(mut names: Vec<&str>) -> Vec<&str> {
    let wanted: &[&str] = if names.contains(&"viewBox") { &["viewBox"] } else { &["width", "height"] };
    names.retain(|name| wanted.contains(name));
    names
}

/// The root element with no content, and with only its own namespace and the attributes that it cannot do without.
pub(crate) fn bare_root(file: Parsed<'_>) -> Option<String> {
    let root = file.tree.root_element()?;
    let name = file.name(root);
    let mut tag = format!("<{name}");
    for attribute in file.tree.attributes(root) {
        let is_own_namespace = declared_prefix(file.name(attribute)) == Some(split_name(name).0);
        if is_own_namespace || file.tree[attribute].removal == Removal::Never {
            tag.extend([" ", file.text[file.tree[attribute].span.range()].trim()]);
        }
    }
    // An entity would be undefined here, and any other character may need the file's own encoding.
    (tag.is_ascii() && !tag.contains('&')).then(|| tag + "/>")
}
