//! Finds the bytes of a result in the input, when the search went on from a snapshot of the page.
//!
//! A snapshot has each style rule as it was written, so a rule is looked for by its text, even within a script.

use std::sync::Arc;

use super::origins::Origins;
use super::{Document, Origin, Source};
use crate::syntax::{Kind, NodeId, Span};

/// In bytes. Nobody reads where the parts of a larger result came from.
const LARGEST_RESULT: usize = 30_000;
/// In bytes. A shorter text may stand in the input by chance.
const SHORTEST_TEXT: usize = 8;

/// The places of a result's parts in the input.
pub(crate) struct WayBack {
    /// The result, whose bytes have the input's origins wherever they were found there.
    pub result: Document,
    /// Its properties and attributes whose values are in no file of the input.
    pub written_by_scripts: Vec<String>,
}

impl Document {
    /// This document must have been reduced from `snapshot`, and that taken of `input`.
    pub fn way_back(&self, snapshot: &Self, input: &Self) -> Option<WayBack> {
        let (ours, taken) = (self.source(0), snapshot.source(0));
        if ours.text.len() > LARGEST_RESULT {
            return None;
        }
        let mut origins: Vec<Origin> = (0..ours.text.len() as u32).map(|at| ours.origin(at)).collect();
        let (first, mut written_by_scripts) = (taken.origin(0), Vec::new());
        // An outer part comes first, and once it is found, those inside it have no bytes left to place.
        for (node, span) in taken.tree.ids().filter_map(|node| Some((node, telling_span(taken, node)?))) {
            let range = first + u64::from(span.start)..first + u64::from(span.end);
            if ours.remains_of(range.clone()).is_empty() || !origins.iter().any(|origin| range.contains(origin)) {
                continue;
            }
            let text = taken.slice(span);
            match places_of(text, input)[..] {
                [] if is_written_by_a_script(taken, node, input) => written_by_scripts.push(text.to_owned()),
                // Of two like rules, the later one applies.
                [.., place] if text.ends_with('}') => place_at(&mut origins, range, place),
                [place] if text.len() >= SHORTEST_TEXT => place_at(&mut origins, range, place),
                _ => {}
            }
        }
        let mut runs = Origins::default();
        origins.into_iter().for_each(|origin| runs.push(origin, 1));
        let Source { file, text, identity, kept, .. } = ours;
        let main = Source::parse(file.clone(), text.clone(), identity.clone(), runs, kept.clone());
        let files = [Some(Arc::new(main))].into_iter().chain(self.files[1..].iter().cloned());
        Some(WayBack { result: self.with_files(files.collect()), written_by_scripts })
    }
}

fn place_at(origins: &mut [Origin], range: std::ops::Range<Origin>, place: Origin) {
    for origin in origins.iter_mut().filter(|origin| range.contains(origin)) {
        *origin = place + (*origin - range.start);
    }
}

/// The text by which a node may be known in the input.
fn telling_span(source: &Source, node: NodeId) -> Option<Span> {
    let found = &source.tree[node];
    let span = match found.kind {
        // An element with no attribute may well be one that a script made.
        Kind::Element if source.tree.attributes(node).next().is_some() => {
            Span::new(found.span.start, found.inner.start)
        }
        Kind::Statement | Kind::Attribute | Kind::Text => found.span,
        _ => return None,
    };
    let text = source.slice(span).trim_ascii_start();
    let start = span.end - text.len() as u32;
    Some(Span::new(start, start + text.trim_end_matches([';', ' ', '\n', '\r', '\t']).len() as u32))
}

/// The origin of each place at which the input has `text`.
fn places_of(text: &str, input: &Document) -> Vec<Origin> {
    let mut places = Vec::new();
    for (_, source) in input.sources() {
        let offsets = memchr::memmem::find_iter(source.text.as_bytes(), text);
        places.extend(offsets.map(|offset| source.origin(offset as u32)));
    }
    places
}

/// It is known that the input does not have the node's text. The browser may only have quoted it in another way.
fn is_written_by_a_script(source: &Source, node: NodeId, input: &Document) -> bool {
    let (tree, text) = (&source.tree, source.slice(source.tree[node].span));
    match tree[node].kind {
        Kind::Statement => !text.contains('{') && !text.contains("url("),
        Kind::Attribute => {
            let name = source.name(node);
            let value = source.value(tree[node].parent, name).unwrap_or_default();
            let is_ours = ["style", "shadowrootmode", "srcdoc", "class"].contains(&name) || value.contains('&');
            !is_ours && !value.is_empty() && input.occurrences(value) == 0
        }
        _ => false,
    }
}
