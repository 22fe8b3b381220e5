//! XML's answers to the reducer. A language that is written in XML gets them through [`Dialect`].

use std::fmt::Debug;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::languages::shared::{self, layout};
use crate::syntax::{
    Builder, Flags, Inlining, Kind, Language, LineBreak, Link, NodeId, Parsed, Punctuation, Span, Tree,
};

/// roxmltree's check for repeated attributes is quadratic, and parsing twice costs time.
const LARGEST_SECOND_OPINION: usize = 16 * 1024;
/// A declaration of the encoding is looked for in this many bytes.
const LONGEST_DECLARATION: usize = 16 * 1024;

/// What differs between the languages that are written in XML. See [`Language`] for each item.
pub(crate) trait Dialect: Debug + Sync + 'static {
    const SMALLEST: &'static str;
    const EXTENSIONS: &'static [&'static str];
    const MEDIA_TYPES: &'static [&'static str];
    const IS_DATA: bool = false;

    fn parse(builder: &mut Builder, text: &str);
    fn continues_word(next: char) -> bool;
    fn inline(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining>;

    fn keywords(_tree: &Tree, _text: &str) -> Vec<Span> {
        Vec::new()
    }
}

#[derive(Debug)]
pub(crate) struct Xml;

impl Dialect for Xml {
    const SMALLEST: &'static str = "<x/>";
    const IS_DATA: bool = true;
    const EXTENSIONS: &'static [&'static str] =
        &["xml", "xhtml", "xht", "svg", "xsd", "rng", "rdf", "rss", "atom", "mml", "fo"];
    const MEDIA_TYPES: &'static [&'static str] = &["application/xml", "text/xml"];

    fn parse(builder: &mut Builder, text: &str) {
        super::parse(builder, text, None);
    }

    fn continues_word(next: char) -> bool {
        shared::is_in_identifier(next)
    }

    fn inline(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
        super::inline::inline(host, link, guest)
    }
}

impl<D: Dialect> Language for D {
    fn parse(&self, builder: &mut Builder, text: &str) {
        <D as Dialect>::parse(builder, text);
    }

    fn fence(&self) -> &'static str {
        "xml"
    }

    fn smallest(&self) -> &'static str {
        D::SMALLEST
    }

    fn extensions(&self) -> &'static [&'static str] {
        D::EXTENSIONS
    }

    fn media_types(&self) -> &'static [&'static str] {
        D::MEDIA_TYPES
    }

    fn keywords(&self, tree: &Tree, text: &str) -> Vec<Span> {
        <D as Dialect>::keywords(tree, text)
    }

    fn is_boilerplate(&self, kind: Kind, text: &str) -> bool {
        matches!(kind, Kind::Instruction | Kind::Declaration) && text.starts_with("<?")
    }

    fn is_data(&self) -> bool {
        D::IS_DATA
    }

    fn requires_well_formedness(&self) -> bool {
        true
    }

    fn declared_encoding<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)"#).expect("the pattern is fixed")
        });
        Some(DECLARATION.captures(&bytes[..bytes.len().min(LONGEST_DECLARATION)])?.get(1)?.as_bytes())
    }

    fn name_in(&self, kind: Kind, text: &str) -> Range<usize> {
        shared::name_in_markup(kind, text)
    }

    fn punctuation(&self) -> &'static Punctuation {
        &shared::PUNCTUATION
    }

    fn continues_word(&self, next: char) -> bool {
        <D as Dialect>::continues_word(next)
    }

    /// A validating parser wants the DOCTYPE to name the root.
    fn renamed_by_move(&self, tree: &Tree, text: &str, is_cut: &dyn Fn(u32) -> bool) -> Option<(Span, Span)> {
        let is_doctype = |&id: &NodeId| text[tree[id].span.range()].starts_with("<!DOCTYPE");
        let doctype = tree.children(0).find(is_doctype)?;
        let is_element = |&id: &NodeId| tree[id].kind == Kind::Element && tree[id].is(Flags::XML);
        let old = tree.children(0).find(is_element)?;
        let new = (old..tree[old].after).filter(is_element).find(|&id| !is_cut(tree[id].span.start))?;
        let declared = tree.name(doctype, text);
        let follows = new != old && text[declared.range()] == text[tree.name(old, text).range()];
        follows.then(|| (declared, tree.name(new, text)))
    }

    fn is_as_well_formed(&self, old: Parsed<'_>, new: Parsed<'_>) -> bool {
        let (was, is) = (&old.tree.faults, &new.tree.faults);
        if was.ill_formed.is_some() {
            return true;
        }
        let [old_label, new_label] = [old, new].map(|file| self.declared_encoding(file.text.as_bytes()));
        let is_readable = |file: Parsed<'_>, label: Option<_>| label.is_some() || !file.codec.needs_label(file.text);
        is.ill_formed.is_none()
            && (is.namespace.is_none() || was.namespace.is_some())
            && (is_readable(new, new_label) || !is_readable(old, old_label))
            && (new_label.is_none() || new_label == old_label)
            && (second_opinion(new.text) != Some(false) || second_opinion(old.text) != Some(true))
    }

    fn inline(&self, host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
        <D as Dialect>::inline(host, link, guest)
    }

    fn described_file(&self, path: &Path) -> Option<PathBuf> {
        super::package::described_part(path)
    }

    fn line_breaks(&self, file: Parsed<'_>) -> Vec<LineBreak> {
        if file.tree.faults.ill_formed.is_some() { Vec::new() } else { layout::line_breaks(file) }
    }
}

/// Whether another parser takes the text. `None` where it is slow, or would expand entities without a bound.
fn second_opinion(text: &str) -> Option<bool> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let is_fit = text.len() <= LARGEST_SECOND_OPINION && !text.contains("<!ENTITY");
    is_fit.then(|| roxmltree::Document::parse_with_options(text, options).is_ok())
}
