//! Inlining XInclude and external entities.

use crate::languages::shared::inline::{in_place, resource};
use crate::syntax::{Inlined, Inlining, Link, LinkKind, Parsed};

pub(super) fn inline(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    match link.kind {
        LinkKind::Included => xinclude(host, link, guest),
        LinkKind::Loaded => resource(host, link, guest),
        LinkKind::Named if host.slice(host.tree[link.node].span).starts_with("<!ENTITY") => {
            external_entity(host, link, guest)
        }
        // The components of an included schema depend on the defaults of its root, so it stays a file.
        LinkKind::Named | LinkKind::Part | LinkKind::Listed => None,
    }
}

fn xinclude(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let content = match host.value(link.node, "parse") {
        Some("text") => Inlined::Text(guest.text.replace('&', "&amp;").replace('<', "&lt;")),
        _ => Inlined::Guest(guest.tree[guest.tree.root_element()?].span),
    };
    in_place(host, link, guest, vec![content])
}

fn external_entity(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let start = if guest.text.starts_with("<?xml ") { guest.text.find("?>")? + "?>".len() } else { 0 };
    let content = Inlined::Guest((start..guest.text.len()).into());
    let replaced = host.tree.uses_of(link.node).iter().map(|&span| (span, vec![content.clone()])).collect();
    guest.is_portable().then(|| Inlining { replaced, removed: vec![link.node] })
}
