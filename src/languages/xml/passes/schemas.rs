//! Frees a schema of its other files and its named types.

use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Effect, Skip, Spec, Stage};
use crate::languages::split_name;
use crate::passes::rewrite::{Rewrite, Rewriter, replace};
use crate::syntax::{Kind, Space};

const RISK_OF_ANOTHER_MAIN_FILE: f32 = 0.4;
const RISK_OF_A_BUILT_IN_TYPE: f32 = 0.3;

const fn spec(name: &'static str, stage: Stage) -> Spec {
    Spec { name, step: "inlining", skip: Some(Skip::Inline), stage, effect: Effect::Removes }
}

/// Puts a schema that the main one links to in its place.
pub(super) const IMPORTS: Rewriter = Rewriter { spec: spec("schema-imports", Stage::SHORTCUTS), find: imported };

/// Puts a built-in type for a named one, which then goes with its last use.
pub(super) const TYPES: Rewriter = Rewriter { spec: spec("xsd-types", Stage::SHORTCUTS), find: built_in };

fn root_name(document: &Document, file: u32) -> Option<&str> {
    let source = document.source(file);
    Some(split_name(source.name(source.tree.root_element()?)).1)
}

fn imported(document: &Document) -> Vec<Rewrite> {
    let main = document.source(0);
    let Some(kind) = root_name(document, 0).filter(|name| matches!(*name, "schema" | "grammar")) else {
        return Vec::new();
    };
    let rewrite = |link: &crate::syntax::Link| {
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

fn built_in(document: &Document) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    let schemas = || document.sources().filter(|&(file, _)| root_name(document, file) == Some("schema"));
    let defined: Vec<_> = schemas().flat_map(|(_, source)| &source.tree.definitions).map(|it| it.symbol).collect();
    for (file, source) in schemas() {
        let tree = &source.tree;
        for mention in
            tree.mentions.iter().filter(|it| it.symbol.space == Space::Component && defined.contains(&it.symbol))
        {
            let attribute = tree.around(mention.label.start).find(|&node| tree[node].kind == Kind::Attribute);
            // An optional `type` can simply go.
            let Some(attribute) = attribute.filter(|&node| matches!(source.name(node), "base" | "itemType")) else {
                continue;
            };
            let element = tree[attribute].parent;
            let name = if source.name(tree[element].parent).ends_with("complexContent") { "anyType" } else { "string" };
            let prefix = source.name(element).strip_suffix(split_name(source.name(element)).1).unwrap_or_default();
            let ops = vec![replace(file, mention.label, vec![Piece::Text([prefix, name].concat())])];
            let id = Id { file, node: element };
            if rewrites.last().is_none_or(|last: &Rewrite| last.id != id) {
                rewrites.push(Rewrite::new(id, "put a built-in type in", RISK_OF_A_BUILT_IN_TYPE, ops));
            }
        }
    }
    rewrites
}
