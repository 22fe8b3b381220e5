//! The files that tie the parts of a package together, in Office Open XML, OpenDocument and EPUB.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Namespaces;
use super::lexical::split_name;
use super::tag::{Attribute, Tag};
use crate::syntax::{Builder, Flags, LinkKind, NodeId, Removal, Repair, Shape, Space, Symbol};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/package/2006/relationships";
const USES_OF_RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const CONTENT_TYPES: &str = "http://schemas.openxmlformats.org/package/2006/content-types";
const MANIFEST: &str = "urn:oasis:names:tc:opendocument:xmlns:manifest:1.0";
const CONTAINER: &str = "urn:oasis:names:tc:opendocument:xmlns:container";
const DUBLIN_CORE: &str = "http://purl.org/dc/elements/1.1/";
const PUBLICATION: &str = "http://www.idpf.org/2007/opf";

/// What an EPUB must have one of.
const FACTS_OF_A_BOOK: [&str; 3] = ["identifier", "title", "language"];

/// What a file of a package has had so far.
#[derive(Default)]
pub(super) struct Entries<'a> {
    /// The first element for each of [`FACTS_OF_A_BOOK`].
    facts: [Option<NodeId>; 3],
    /// The ids that a book's spine lists. `None` if the file has no spine.
    spine: Option<FxHashSet<&'a str>>,
    /// The pages that its manifest lists, with their ids.
    pages: Vec<(NodeId, &'a str)>,
}

impl<'a> Entries<'a> {
    /// Tells whether the element is an entry of a package's index.
    pub fn enter(
        &mut self,
        builder: &mut Builder,
        tag: &Tag<'a>,
        node: NodeId,
        namespace: &str,
        is_in_entry: bool,
    ) -> bool {
        let local = split_name(tag.name).1;
        let fact =
            FACTS_OF_A_BOOK.iter().position(|&it| it == local).filter(|_| namespace == DUBLIN_CORE && is_in_entry);
        match (fact, namespace, local) {
            (Some(fact), ..) => _ = self.facts[fact].get_or_insert(node),
            (_, PUBLICATION, "item") if tag.get("media-type") == Some("application/xhtml+xml") => {
                self.pages.extend(tag.get("id").map(|id| (node, id)));
            }
            (_, PUBLICATION, "spine") => self.spine = Some(FxHashSet::default()),
            (_, PUBLICATION, "itemref") => self.spine.get_or_insert_default().extend(tag.get("idref")),
            _ => {}
        }
        let is_entry = fact.is_some() || note_entry(builder, tag, node, namespace);
        if is_entry {
            builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique;
        }
        is_entry
    }

    pub fn finish(&self, builder: &mut Builder) {
        for &fact in self.facts.iter().flatten() {
            builder[fact].removal = Removal::Never;
            builder.fix_content(fact);
        }
        let Some(spine) = &self.spine else { return };
        builder.faults().static_errors += u32::from(spine.is_empty());
        // A page goes with its place in the spine.
        for &(page, _) in self.pages.iter().filter(|(_, id)| !spine.contains(id)) {
            builder.repair(page, Repair::Remove);
        }
    }
}

/// Notes the part that an element names. Tells whether the element is an entry of a package's index.
fn note_entry(builder: &mut Builder, tag: &Tag<'_>, node: NodeId, namespace: &str) -> bool {
    let get = |local: &str| tag.attributes.iter().find(|it| split_name(it.name).1 == local).map(|it| it.value);
    // These are paths from the package's root, and not addresses.
    let full_path = || get("full-path").map(|path| format!("/{}", path.replace('%', "%25")));
    let link = match (namespace, split_name(tag.name).1) {
        (RELATIONSHIPS, "Relationship") => {
            builder.define(Symbol::global(Space::Relationship, get("Id").unwrap_or_default()), node, true);
            if get("Type").is_some_and(|it| it.ends_with("/officeDocument")) {
                builder[node].removal = Removal::Never;
            }
            // A relative target starts from the part that is described, one folder above the relationships.
            let url = |target: &str| if target.starts_with('/') { target.to_owned() } else { format!("../{target}") };
            get("Target").filter(|_| get("TargetMode") != Some("External")).map(url).zip(Some(LinkKind::Part))
        }
        (CONTENT_TYPES, "Override") => get("PartName").map(str::to_owned).zip(Some(LinkKind::Listed)),
        (CONTENT_TYPES, "Default") => {
            // Every package has parts of these two types.
            if matches!(get("Extension"), Some("rels" | "xml")) {
                builder[node].removal = Removal::Never;
            }
            None
        }
        (MANIFEST, "file-entry") => full_path().zip(Some(LinkKind::Listed)),
        (CONTAINER, "rootfile") => {
            builder[node].removal = Removal::Never;
            full_path().zip(Some(LinkKind::Part))
        }
        (CONTAINER, "container" | "rootfiles") | (PUBLICATION, "package" | "metadata" | "manifest" | "spine") => {
            builder[node].removal = Removal::Never;
            None
        }

        (RELATIONSHIPS, "Relationships") | (CONTENT_TYPES, "Types") | (MANIFEST, "manifest") => None,
        (PUBLICATION, "item") => {
            builder.define(builder.local(Space::Component, get("id").unwrap_or_default(), 0), node, true);
            get("href").map(str::to_owned).zip(Some(LinkKind::Part))
        }
        (PUBLICATION, "itemref") => {
            let item = builder.local(Space::Component, get("idref").unwrap_or_default(), 0);
            builder.mention(item, node, tag.range.clone());
            None
        }
        _ => return false,
    };
    if let Some((url, kind)) = link {
        builder.link_as(node, url, kind);
    }
    true
}

/// Ties an element with an attribute such as `r:id` to that relationship. Tells whether it is such an attribute.
pub(super) fn mention_relationship(
    builder: &mut Builder,
    attribute: &Attribute<'_>,
    (element, node): (NodeId, NodeId),
    namespaces: &Namespaces,
) -> bool {
    let prefix = split_name(attribute.name).0;
    let is_use =
        !prefix.is_empty() && namespaces.uri(prefix) == Some(USES_OF_RELATIONSHIPS) && !attribute.value.is_empty();
    if is_use {
        builder.mention(Symbol::global(Space::Relationship, attribute.value), element, attribute.value_range.clone());
        builder[node].removal = Removal::Never;
        namespaces.symbol(prefix).into_iter().for_each(|prefix| builder.pin(prefix));
    }
    is_use
}

/// An entry goes whole: without one of these attributes, or with a cut in it, the package is not valid.
pub(super) fn attribute(builder: &mut Builder, name: &str, node: NodeId) -> bool {
    let is_required =
        matches!(name, "Id" | "Type" | "Target" | "TargetMode" | "Extension" | "PartName" | "ContentType")
            || matches!(name, "full-path" | "media-type" | "id" | "idref" | "href" | "version" | "unique-identifier");
    if is_required {
        builder[node].removal = Removal::Never;
    }
    is_required
}

/// The part whose relationships are at `path`: `a/b.xml` for `a/_rels/b.xml.rels`.
pub(super) fn described_part(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| folder.ends_with("_rels"))?;
    let name = path.file_name()?.to_str()?.strip_suffix(".rels").filter(|name| !name.is_empty())?;
    Some(folder.with_file_name(name))
}
