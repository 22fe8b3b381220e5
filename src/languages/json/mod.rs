//! JSON: cut by member and element, and always valid.

#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use super::shared::layout::LONGEST_LINE;
use super::text::Text;
use crate::syntax::{Builder, Kind, Language, LineBreak, Parsed, Punctuation};

#[derive(Debug)]
pub(crate) struct Json;

impl Language for Json {
    fn parse(&self, builder: &mut Builder, text: &str) {
        if tokens::read(text, |_, _| ()).is_none() {
            builder.faults().syntax += 1;
            return Text.parse(builder, text);
        }
        let outside = builder.current();
        tokens::read(text, |token, range| tree::add(builder, text, token, range, outside));
    }

    fn fence(&self) -> &'static str {
        "json"
    }

    fn smallest(&self) -> &'static str {
        "{}"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json", "geojson", "har", "importmap", "jsonld", "webmanifest"]
    }

    fn media_types(&self) -> &'static [&'static str] {
        &["application/json", "text/json", "application/ld+json", "importmap", "speculationrules"]
    }

    fn is_data_block(&self) -> bool {
        true
    }

    fn punctuation(&self) -> &'static Punctuation {
        &Punctuation { separator: ",", ..Punctuation::NONE }
    }

    /// The guard counts faults over the whole case, where one that another file loses could hide a new one here.
    fn is_as_well_formed(&self, old: Parsed<'_>, new: Parsed<'_>) -> bool {
        new.tree.faults.syntax <= old.tree.faults.syntax
    }

    /// Each item of a long object or array gets a line of its own.
    fn line_breaks(&self, file: Parsed<'_>) -> Vec<LineBreak> {
        let tree = file.tree;
        if tree.faults.syntax > 0 {
            return Vec::new();
        }
        let (mut breaks, mut indents) = (Vec::new(), vec![0; tree.len() as usize]);
        for id in tree.descendants(0) {
            let (node, outer) = (&tree[id], indents[tree[id].parent as usize]);
            let text = file.slice(node.span);
            let is_spread = text.starts_with(['{', '[']) && (node.span.len() > LONGEST_LINE || text.contains('\n'));
            let indent = outer + usize::from(is_spread);
            indents[id as usize] = indent;
            if is_spread {
                let items = tree.children(id).filter(|&child| tree[child].kind != Kind::Space);
                breaks.extend(items.map(|item| LineBreak { offset: tree[item].span.start, indent }));
                breaks.push(LineBreak { offset: node.inner.end, indent: outer });
            }
        }
        breaks
    }
}
