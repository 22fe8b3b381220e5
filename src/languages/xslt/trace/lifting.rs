//! A stylesheet that does nothing but print the value of one expression, for each node of the source.

use rustc_hash::FxHashSet;

use super::sites::{Measure, Site, literal};

use crate::document::Document;
use crate::edit::{Op, Piece};
use crate::languages::xslt::instruction::stylesheets;
use crate::passes::rewrite::replace;
use crate::syntax::{Kind, Space, Symbol};

/// The nodes at which the expression is evaluated, and those that stand in for a variable that holds nodes.
const SETTINGS: [(&str, &str); 2] = [("//*", "."), ("//node()|//@*", "*")];

impl Site<'_> {
    /// The edits that put such a stylesheet in the place of the main one, the likeliest first.
    ///
    /// `values` are the fields that the probe has printed for the variables.
    pub fn liftings(&self, document: &Document, values: &[String]) -> Vec<Op> {
        let Some((file, main)) = stylesheets(document).find(|(_, source)| !document.links_to(source)) else {
            return Vec::new();
        };
        let lifting = |setting| replace(file, main.tree[0].span, self.alone(document, values, setting));
        SETTINGS.into_iter().map(lifting).collect()
    }

    fn alone(&self, document: &Document, values: &[String], (context, stand_in): (&str, &str)) -> Vec<Piece> {
        let (p, q, tree) = (self.prefix, self.quote, &self.source.tree);
        let version = tree.root_element().and_then(|root| self.source.value(root, "version")).unwrap_or("1.0");
        let mut pieces = vec![Piece::Text(format!("<{p}stylesheet version=\"{version}\""))];
        pieces.extend(self.namespaces());
        pieces.push(">".into());
        pieces.extend(self.declarations(document));
        let mut head = format!("<{p}template match=\"/\"><{p}for-each select=\"{context}\">");
        for (name, value) in self.variables().into_iter().zip(values) {
            let value = if self.takes_for_nodes(name) { stand_in.to_owned() } else { constant(value) };
            head += &format!("<{p}variable name=\"{name}\" select=\"{value}\"/>");
        }
        let (before, after) = match self.measure {
            Measure::Nodes if self.holder() != "copy-of" => {
                (format!("<{p}for-each select={q}"), format!("{q}>x</{p}for-each>"))
            }
            Measure::Nodes => (format!("<{p}copy-of select={q}"), format!("{q}/>")),
            Measure::Truth => (format!("<{p}if test={q}"), format!("{q}>x</{p}if>")),
            Measure::Text => (format!("<{p}value-of select={q}"), format!("{q}/>")),
            Measure::Output => Default::default(),
        };
        pieces.push(Piece::Text(format!("{head}<v>{before}")));
        pieces.push(Piece::Copy(self.expression.file, tree[self.expression.node].span));
        pieces.push(Piece::Text(format!("{after}</v></{p}for-each></{p}template></{p}stylesheet>")));
        pieces
    }

    /// The declarations of XSLT's own prefix, and of those that the expression may use.
    fn namespaces(&self) -> Vec<Piece> {
        let (tree, mut seen) = (&self.source.tree, FxHashSet::default());
        let around = tree.ancestors(self.expression.node).flat_map(|element| tree.children(element));
        let is_wanted = |&node: &u32| {
            let name = self.source.name(node);
            tree[node].kind == Kind::Namespace && (name != "xmlns" || self.prefix.is_empty()) && seen.insert(name)
        };
        around.filter(is_wanted).map(|node| Piece::Copy(self.expression.file, tree[node].span)).collect()
    }

    /// The keys, formats and functions that it names.
    fn declarations(&self, document: &Document) -> Vec<Piece> {
        let (tree, mut pieces) = (&self.source.tree, Vec::new());
        let mentions = tree.mentions.iter().filter(|it| tree[self.expression.node].span.covers(it.label));
        let named: Vec<Symbol> = mentions.map(|it| it.symbol).filter(|it| it.space == Space::Declaration).collect();
        for (file, source) in stylesheets(document) {
            let definitions = source.tree.definitions.iter().filter(|it| named.contains(&it.symbol));
            pieces.extend(definitions.map(|it| Piece::Copy(file, source.tree[it.node].span)));
        }
        pieces
    }

    /// Returns true if the expression uses the variable where only nodes will do.
    fn takes_for_nodes(&self, variable: &str) -> bool {
        let (text, name) = (self.text(), format!("${variable}"));
        text.match_indices(&name).any(|(at, _)| {
            let (before, after) = (text[..at].trim_end(), text[at + name.len()..].trim_start());
            let is_argument = ["count(", "name(", "sum(", "uri("].iter().any(|call| before.ends_with(call));
            let is_copied = self.measure == Measure::Output && before.ends_with(['"', '\'']);
            let is_all = is_copied || (self.measure == Measure::Nodes && text.trim() == name);
            after.starts_with(['/', '[', '|']) || before.ends_with('|') || is_argument || is_all
        })
    }
}

/// An expression for what a probe printed of a variable: its truth, `=` and its text.
fn constant(value: &str) -> String {
    match value.split_once('=').unwrap_or_default() {
        ("", "false") => "false()".to_owned(),
        ("1", "true" | "") => "true()".to_owned(),
        (_, text) if text.parse::<i32>().is_ok() => text.to_owned(),
        (_, text) => literal(text, '"'),
    }
}
