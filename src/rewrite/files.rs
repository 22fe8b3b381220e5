//! Putting a linked file's content in the place of its link.

use super::{Rewrite, replace};
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Piece};
use crate::languages;
use crate::syntax::{Flags, Kind, Link, NodeId, Space, Span};

/// Only files that link to no other file, so that no link has to change its base.
pub(super) fn inlined(document: &Document) -> Vec<Rewrite> {
    let mut links = Vec::new();
    for (file, source) in document.sources() {
        for link in &source.tree.links {
            let path = languages::resolve(source.file.path(), &link.url);
            let target =
                document.sources().find(|(other, it)| *other != file && Some(it.file.path()) == path.as_deref());
            links.extend(target.map(|(target, _)| (Id { file, node: link.node }, link, target)));
        }
    }
    let mut rewrites = Vec::new();
    for &(link, _, target) in &links {
        let is_last = links.iter().all(|other| other.0.file != target && (other.2 != target || other.0 >= link));
        if is_last && document.can_remove(Id::root(target)) {
            let same = links.iter().filter(|other| other.2 == target);
            let ops: Option<Vec<_>> = same.map(|other| inline(document, other.0, other.1, target)).collect();
            let ops = ops.map(|ops| [ops.concat(), vec![Op::Remove(Id::root(target))]].concat());
            rewrites.extend(ops.map(|ops| Rewrite::new(link, "inline the file of", 0.15, ops)));
        }
    }
    rewrites
}

fn inline(document: &Document, link: Id, written: &Link, target: u32) -> Option<Vec<Op>> {
    let (host, guest, node) = (document.source(link.file), document.source(target), &document[link]);
    let whole = Piece::Copy(target, guest.tree[0].span);
    let instead =
        |with: Vec<Piece>| guest.codec().is_portable(&guest.text).then(|| vec![replace(link.file, node.span, with)]);
    let wrapped = |name: &str, attributes: &str| {
        let is_escaped = node.is(Flags::XML) && guest.text.contains(['<', '&']);
        let (open, close) = if is_escaped { ("<![CDATA[", "]]>") } else { ("", "") };
        let is_safe = !guest.text.to_ascii_lowercase().contains(&format!("</{name}"));
        instead(vec![
            Piece::Text(format!("<{name}{attributes}>{open}")),
            whole.clone(),
            Piece::Text(format!("{close}</{name}>")),
        ])
        .filter(|_| is_safe)
    };
    let name = if node.kind == Kind::Element { host.name(link.node).rsplit(':').next()? } else { "" };
    match (node.kind, guest.file.format()) {
        (_, Format::Xslt) if matches!(name, "include" | "import") => {
            let (outer, inner) = (host.tree.root_element()?, guest.tree.root_element()?);
            let is_new = |&id: &NodeId| {
                guest.tree[id].kind == Kind::Namespace && host.attribute(outer, guest.name(id)).is_none()
            };
            let declarations =
                guest.tree.attributes(inner).filter(is_new).map(|id| Piece::Copy(target, guest.tree[id].span));
            let end = host.tree.attributes(outer).last().map(|last| host.tree[last].span.end)?;
            let mut ops = instead(vec![Piece::Copy(target, guest.tree[inner].inner)])?;
            ops.push(replace(link.file, Span::at(end), declarations.collect()));
            Some(ops)
        }
        (Kind::Element, _) if name == "include" => match host.value(link.node, "parse") {
            Some("text") => instead(vec![Piece::Text(guest.text.replace('&', "&amp;").replace('<', "&lt;"))]),
            _ => instead(vec![Piece::Copy(target, guest.tree[guest.tree.root_element()?].span)]),
        },
        (Kind::Element, _) if node.is(Flags::SCRIPT) => {
            wrapped("script", if host.value(link.node, "type") == Some("module") { " type=\"module\"" } else { "" })
        }
        (Kind::Element, _) if node.is(Flags::STYLE) => wrapped("style", ""),
        (Kind::Statement, _) if document.text(link).starts_with("@import") => instead(vec![whole]),
        (Kind::Declaration, _) => external_entity(document, link, target),
        (Kind::Element, Format::Html) if name.eq_ignore_ascii_case("iframe") => {
            let page = languages::decoded(&guest.file).replace('&', "&amp;").replace('"', "&quot;");
            let span = host.tree[host.attribute(link.node, "src")?].span;
            Some(vec![replace(link.file, span, vec![Piece::Text(format!(" srcdoc=\"{page}\""))])])
        }
        (Kind::Element | Kind::Statement, _) => {
            let mut span = written.span?;
            // A fragment picks a part of the file, such as a filter or a view, so it stays.
            let fragment = written.url.find('#').map_or("", |at| &written.url[at..]);
            if host.slice(span).ends_with(fragment) {
                span.end -= fragment.len() as u32;
            }
            Some(vec![replace(link.file, span, vec![Piece::Text(data_url(guest)?)])])
        }
        _ => None,
    }
}

fn external_entity(document: &Document, declaration: Id, target: u32) -> Option<Vec<Op>> {
    let (tree, guest) = (&document.source(declaration.file).tree, document.source(target));
    let start = if guest.text.starts_with("<?xml ") { guest.text.find("?>")? + "?>".len() } else { 0 };
    let content = Piece::Copy(target, (start..guest.text.len()).into());
    let entity = tree.definitions.iter().find(|it| it.node == declaration.node && it.symbol.space == Space::Entity)?;
    let uses = tree.mentions.iter().filter(|mention| mention.symbol == entity.symbol);
    let ops = uses.map(|mention| replace(declaration.file, mention.label, vec![content.clone()]));
    guest.codec().is_portable(&guest.text).then(|| ops.chain([Op::Remove(declaration)]).collect())
}

fn data_url(source: &Source) -> Option<String> {
    let media_type = match source.file.path().extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "svg" => "image/svg+xml".to_owned(),
        "jpg" => "image/jpeg".to_owned(),
        kind @ ("png" | "gif" | "jpeg" | "webp" | "avif" | "bmp" | "ico") => format!("image/{kind}"),
        kind @ ("woff" | "woff2" | "ttf" | "otf") => format!("font/{kind}"),
        _ => return None,
    };
    Some(format!("data:{media_type};base64,{}", data_encoding::BASE64.encode(source.file.bytes())))
}
