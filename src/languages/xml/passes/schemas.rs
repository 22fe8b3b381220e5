//! Frees a schema of its other files and its named types.

use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Phase, Price, Skip, Spec, Stage};
use crate::languages::split_name;
use crate::passes::inline;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Link, Mention, Space};

const RISK_OF_ANOTHER_MAIN_FILE: f32 = 0.4;
const RISK_OF_A_BUILT_IN_TYPE: f32 = 0.3;

/// These come late, once it is known whether the failure needs definitions that nothing uses.
const fn spec(name: &'static str, rank: u8) -> Spec {
    let stage = Stage::new(Phase::Finish, rank, Price::Free);
    Spec { name, step: "inlining", skip: Some(Skip::Inline), stage, effect: Effect::Removes }
}

/// Puts a schema that the main one links to in its place.
pub(super) const IMPORTS: Rewriter = Rewriter { spec: spec("schema-imports", 35), find: imported };

/// Puts a built-in type for a named one.
pub(super) const TYPES: Rewriter = Rewriter { spec: spec("xsd-types", 32), find: named_types };

/// Puts what an extension adds in the place of the derivation.
pub(super) const EXTENSIONS: Rewriter = Rewriter { spec: spec("xsd-extensions", 31), find: extensions };

fn extensions(document: &Document) -> Vec<Rewrite> {
    let is_named = |id: Id, names: &[&str]| names.contains(&split_name(document.source(id.file).name(id.node)).1);
    let rewrite = |id: Id| {
        let content = id.at(document[id].parent);
        let ops = || vec![replace(id.file, document[content].span, vec![Piece::Copy(id.file, document[id].inner)])];
        let is_extension = document[id].kind == Kind::Element && is_named(id, &["extension"]);
        (is_extension && is_named(content, &["simpleContent", "complexContent"]))
            .then(|| Rewrite::new(id, "keep only what is added by", RISK_OF_A_BUILT_IN_TYPE, ops()))
    };
    document.ids().filter_map(rewrite).collect()
}

fn root_name(document: &Document, file: u32) -> Option<&str> {
    let source = document.source(file);
    Some(split_name(source.name(source.tree.root_element()?)).1)
}

fn imported(document: &Document) -> Vec<Rewrite> {
    let main = document.source(0);
    let Some(kind) = root_name(document, 0).filter(|name| matches!(*name, "schema" | "grammar")) else {
        return Vec::new();
    };
    let rewrite = |link: &Link| {
        // From the same folder, its own links still lead to their files.
        let path = link.target(main.file.path()).filter(|path| path.parent() == main.file.path().parent())?;
        let (file, guest) = document.sources().skip(1).find(|(_, source)| source.file.path() == path)?;
        let ops = vec![
            replace(0, main.tree[0].span, vec![Piece::Copy(file, guest.tree[0].span)]),
            Op::Remove(Id::root(file)),
        ];
        let fits = root_name(document, file) == Some(kind) && guest.parsed().is_portable();
        fits.then(|| {
            Rewrite::new(Id { file: 0, node: link.node }, "go on from the file of", RISK_OF_ANOTHER_MAIN_FILE, ops)
                .solo(0)
        })
    };
    main.tree.links.iter().filter_map(rewrite).collect()
}

fn named_types(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = inline::definitions(document, Space::Component, built_in);
    rewrites.retain(|rewrite| document.source(rewrite.id.file).name(rewrite.id.node).ends_with("Type"));
    rewrites
        .into_iter()
        .map(|it| Rewrite { words: "put a built-in type for", risk: RISK_OF_A_BUILT_IN_TYPE, ..it })
        .collect()
}

fn built_in(document: &Document, _: Id, file: u32, mention: &Mention) -> Option<Op> {
    let (source, tree) = (document.source(file), &document.source(file).tree);
    let attribute = tree.around(mention.label.start).find(|&node| tree[node].kind == Kind::Attribute)?;
    let element = tree[attribute].parent;
    let name = if source.name(tree[element].parent).ends_with("complexContent") { "anyType" } else { "string" };
    let prefix = source.name(element).strip_suffix(split_name(source.name(element)).1)?;
    // An optional `type` can simply go.
    let is_required =
        root_name(document, file) == Some("schema") && matches!(source.name(attribute), "base" | "itemType");
    is_required.then(|| replace(file, mention.label, vec![Piece::Text([prefix, name].concat())]))
}
