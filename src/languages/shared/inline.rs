//! Inlining what a page loads, whether the page is HTML, XHTML or SVG.

use crate::languages::css::Css;
use crate::languages::html::Html;
use crate::syntax::{Flags, Inlined, Inlining, Kind, Language, Link, LinkKind, Parsed};

/// Scripts and styles become elements, a frame's page its `srcdoc`, and pictures and fonts data URLs.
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
        Kind::Element => as_data_url(host, link, guest),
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

pub fn as_data_url(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let LinkKind::Loaded(mut span) = link.kind else { return None };
    // A fragment picks a part of the file, such as a filter or a view, so it stays.
    let fragment = link.url.find('#').map_or("", |at| &link.url[at..]);
    if host.slice(span).ends_with(fragment) {
        span.end -= fragment.len() as u32;
    }
    let media_type = match guest.path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "svg" => "image/svg+xml".to_owned(),
        "jpg" => "image/jpeg".to_owned(),
        kind @ ("png" | "gif" | "jpeg" | "webp" | "avif" | "bmp" | "ico") => format!("image/{kind}"),
        kind @ ("woff" | "woff2" | "ttf" | "otf") => format!("font/{kind}"),
        _ => return None,
    };
    let url = format!("data:{media_type};base64,{}", data_encoding::BASE64.encode(guest.bytes));
    Some(Inlining::replacing(span, vec![Inlined::Text(url)]))
}
