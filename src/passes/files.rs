//! Putting a linked file's content in the place of its link. The host's language says how.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{Rewrite, Rewriter, replace};
use crate::document::Document;
use crate::edit::{Id, Op, Piece};
use crate::engine::{Context, Effect, Move, Pass, Skip, Spec, Stage};
use crate::syntax::{Flags, Inlined, Link, url};

pub(super) const INLINE: Rewriter = Rewriter {
    spec: Spec {
        name: "inline-files",
        step: "inlining",
        skip: Some(Skip::Inline),
        stage: Stage::SHORTCUTS,
        effect: Effect::Reroutes,
    },
    find: inlined,
};

/// Inlines a page's files early once the search is clearly going to be long. If it is stopped, it then leaves one file.
pub(super) struct GatherFiles;

impl Pass for GatherFiles {
    fn spec(&self) -> Spec {
        Spec { name: "gather-files", stage: Stage::GATHER, effect: Effect::Removes, ..INLINE.spec }
    }

    fn moves(&self, cx: &Context<'_>) -> Vec<Move> {
        let mut moves = if cx.knowledge.pruning_has_stalled() { INLINE.moves(cx) } else { Vec::new() };
        moves.retain(|next| !cx.document[next.id].is(Flags::XML));
        moves
    }
}

/// Only files that link to no other file, so that no link has to change its base.
fn inlined(document: &Document) -> Vec<Rewrite> {
    let numbers: FxHashMap<&Path, u32> = document.sources().map(|(file, source)| (source.file.path(), file)).collect();
    let mut links = Vec::new();
    for (host, source) in document.sources() {
        for link in &source.tree.links {
            let guest = url::resolve(source.file.path(), &link.url).and_then(|path| numbers.get(&*path).copied());
            links.extend(guest.filter(|&guest| guest != host).map(|guest| (host, link, guest)));
        }
    }
    let hosts: FxHashSet<u32> = links.iter().map(|&(host, ..)| host).collect();
    let mut links_to: FxHashMap<u32, Vec<(u32, &Link)>> = FxHashMap::default();
    for &(host, link, guest) in &links {
        links_to.entry(guest).or_default().push((host, link));
    }

    let mut rewrites = Vec::new();
    for &(host, link, guest) in &links {
        // The first link to a file stands for all of them.
        let Some(all) = links_to.remove(&guest) else { continue };
        if hosts.contains(&guest) || !document.can_remove(Id::root(guest)) {
            continue;
        }
        let each: Option<Vec<_>> = all.into_iter().map(|(host, link)| inline(document, host, link, guest)).collect();
        if let Some(each) = each {
            let ops = each.into_iter().flatten().chain([Op::Remove(Id::root(guest))]).collect();
            rewrites.push(Rewrite::new(Id { file: host, node: link.node }, "inline the file of", 0.15, ops));
        }
    }
    rewrites
}

fn inline(document: &Document, host: u32, link: &Link, guest: u32) -> Option<Vec<Op>> {
    let source = document.source(host);
    let inlining = source.language().inline(source.parsed(), link, document.source(guest).parsed())?;
    let piece = |inlined| match inlined {
        Inlined::Text(text) => Piece::Text(text),
        Inlined::Guest(span) => Piece::Copy(guest, span),
    };
    let replaced = inlining.replaced.into_iter();
    let replaced = replaced.map(|(span, with)| replace(host, span, with.into_iter().map(piece).collect()));
    let removed = inlining.removed.into_iter().map(|node| Op::Remove(Id { file: host, node }));
    Some(replaced.chain(removed).collect())
}
