//! Inlining what a page loads, whether the page is HTML, XHTML or SVG.

use crate::languages::css::Css;
use crate::languages::html::Html;
use crate::syntax::{Flags, Inlined, Inlining, Kind, Language, Link, Parsed};

/// Scripts and styles become elements, and a frame's page its `srcdoc`. Pictures and fonts stay files, since nobody can read a data URL.
pub fn resource(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let node = &host.tree[link.node];
    match node.kind {
        Kind::Element if node.is(Flags::SCRIPT) => {
            let is_module = host.value(link.node, "type") == Some("module");
            as_element(host, link, guest, "script", if is_module { " type=\"module\"" } else { "" })
        }
        Kind::Element if node.is(Flags::STYLE) => as_element(host, link, guest, "style", ""),
        Kind::Element if guest.tree.language.is::<Html>() && local_name(host, link).eq_ignore_ascii_case("iframe") => {
            let page = guest.codec.readable(guest.text).replace('&', "&amp;").replace('"', "&quot;");
            let source = host.tree[host.attribute(link.node, "src")?].span;
            Some(Inlining::replacing(source, vec![Inlined::Text(format!(" srcdoc=\"{page}\""))]))
        }
        Kind::Statement => Css.inline(host, link, guest),
        _ => None,
    }
}

/// The name of the element that makes the link, without its prefix.
pub fn local_name<'a>(host: Parsed<'a>, link: &Link) -> &'a str {
    host.name(link.node).rsplit(':').next().unwrap_or_default()
}

/// Puts `with` in the place of the node that makes the link.
pub fn in_place(host: Parsed<'_>, link: &Link, guest: Parsed<'_>, with: Vec<Inlined>) -> Option<Inlining> {
    guest.is_portable().then(|| Inlining::replacing(host.tree[link.node].span, with))
}

fn as_element(host: Parsed<'_>, link: &Link, guest: Parsed<'_>, name: &str, attributes: &str) -> Option<Inlining> {
    if guest.text.to_ascii_lowercase().contains(&format!("</{name}")) {
        return None;
    }
    let is_escaped = host.tree[link.node].is(Flags::XML) && guest.text.contains(['<', '&']);
    let (open, close) = if is_escaped { ("<![CDATA[", "]]>") } else { ("", "") };
    let element = vec![
        Inlined::Text(format!("<{name}{attributes}>{open}")),
        Inlined::Guest(guest.tree[0].span),
        Inlined::Text(format!("{close}</{name}>")),
    ];
    in_place(host, link, guest, element)
}
