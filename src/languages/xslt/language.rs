//! XSLT's answers to the reducer, where they are not XML's.

use super::Stylesheet;
use crate::languages::shared::inline::{in_place, local_name};
use crate::languages::xml::lexical::is_name_char;
use crate::languages::xml::{self, Dialect, Xml};
use crate::syntax::{Builder, Inlined, Inlining, Kind, Link, LinkKind, NodeId, Parsed, Span, Tree};

#[derive(Debug)]
pub(crate) struct Xslt;

impl Dialect for Xslt {
    const SMALLEST: &'static str =
        r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>"#;
    const EXTENSIONS: &'static [&'static str] = &["xsl", "xslt"];
    const MEDIA_TYPES: &'static [&'static str] = &["application/xslt+xml", "text/xsl"];

    fn keywords(tree: &Tree, text: &str) -> Vec<Span> {
        super::keywords::spans(tree, text)
    }

    fn parse(builder: &mut Builder, text: &str) {
        xml::parse(builder, text, Some(Stylesheet::default()));
    }

    /// XPath's names also hold dots and hyphens.
    fn continues_word(next: char) -> bool {
        next != ':' && is_name_char(next)
    }

    fn inline(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
        let is_module = link.kind == LinkKind::Named
            && host.tree[link.node].kind == Kind::Element
            && matches!(local_name(host, link), "include" | "import")
            && guest.tree.language.is::<Self>();
        if is_module { module(host, link, guest) } else { Xml::inline(host, link, guest) }
    }
}

/// The guest's declarations take the place of the link, and the host's root binds the guest's prefixes too.
fn module(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let (host_root, guest_root) = (host.tree.root_element()?, guest.tree.root_element()?);
    let is_new =
        |&id: &NodeId| guest.tree[id].kind == Kind::Namespace && host.attribute(host_root, guest.name(id)).is_none();
    let prefixes = guest.tree.attributes(guest_root).filter(is_new).map(|id| Inlined::Guest(guest.tree[id].span));
    let last_attribute = host.tree.attributes(host_root).last()?;
    let mut inlining = in_place(host, link, guest, vec![Inlined::Guest(guest.tree[guest_root].inner)])?;
    inlining.replaced.push((Span::at(host.tree[last_attribute].span.end), prefixes.collect()));
    Some(inlining)
}
