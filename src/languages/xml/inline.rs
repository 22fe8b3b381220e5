//! Inlining XInclude, the includes of RELAX NG, and external entities.

use crate::languages::shared::inline::{in_place, resource};
use crate::syntax::{Inlined, Inlining, Kind, Link, LinkKind, NodeId, Parsed, Span};

pub(super) fn inline(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    match link.kind {
        LinkKind::Included if host.name(link.node) == "include" && root_name(guest) == Some("grammar") => {
            grammar(host, link, guest)
        }
        LinkKind::Included => xinclude(host, link, guest),
        LinkKind::Loaded => resource(host, link, guest),
        LinkKind::Named if host.slice(host.tree[link.node].span).starts_with("<!ENTITY") => {
            external_entity(host, link, guest)
        }
        // The components of an included schema depend on the defaults of its root, so it stays a file.
        LinkKind::Named | LinkKind::Part | LinkKind::Listed => None,
    }
}

fn root_name(file: Parsed<'_>) -> Option<&str> {
    file.tree.root_element().map(|root| file.name(root))
}

/// The included grammar becomes a `div`, which holds its attributes, less the definitions that the host overrides.
fn grammar(host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
    let (root, include) = (guest.tree.root_element()?, &host.tree[link.node]);
    let overrides: Vec<_> = host.tree.content(link.node).map(|it| (host.name(it), host.value(it, "name"))).collect();
    let stays = |&it: &NodeId| {
        guest.tree[it].kind == Kind::Element && !overrides.contains(&(guest.name(it), guest.value(it, "name")))
    };
    let copy = |it: NodeId| Inlined::Guest(guest.tree[it].span);
    let mut start = vec![Inlined::Text("<div".to_owned())];
    start.extend(guest.tree.attributes(root).map(copy).chain([Inlined::Text(">".to_owned())]));
    start.extend(guest.tree.content(root).filter(stays).map(copy));
    let end = Inlined::Text("</div>".to_owned());
    let replaced = match overrides.is_empty() {
        true => vec![(include.span, [start, vec![end]].concat())],
        false => vec![
            (Span::new(include.span.start, include.inner.start), start),
            (Span::new(include.inner.end, include.span.end), vec![end]),
        ],
    };
    guest.is_portable().then(|| Inlining { replaced, removed: Vec::new() })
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
