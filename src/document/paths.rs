//! Finds what looks like a path in attributes, text and the strings of data.
//!
//! A cut in a path would name another place, and a program may write or empty that place: `target/site` must not
//! become `/`. So a path stays whole, goes whole, or becomes a plain name.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Key, Source, key_of};
use crate::syntax::{Flags, Kind, Span, fixed_pattern};

/// In bytes. Longer text with a slash in it is more likely encoded data, and is no path unless it starts as one.
const LONGEST_RELATIVE: usize = 255;

/// The paths of an input.
#[derive(Debug, Default)]
pub(super) struct KnownPaths(FxHashSet<Key>);

impl KnownPaths {
    pub fn of(sources: &[Source]) -> Self {
        let mut keys = FxHashSet::default();
        for source in sources {
            // A word with a slash may come to stand alone, and is then no new path.
            for span in values(source).flat_map(|value| words(source, value).chain([value])) {
                if is_path(source.slice(span)) {
                    keys.extend([key_in_place(source, span), key_of(source.slice(span))]);
                }
            }
        }
        Self(keys)
    }

    /// The paths in `source` that are not the input's, or do not stand where the input had them.
    pub fn unknown_in<'a>(&self, source: &'a Source) -> Vec<&'a str> {
        let is_known = |span: Span| {
            // Inlining writes a second copy, which has no place in the input.
            let is_copy = source.place_in_input(span.start).is_none();
            self.0.contains(&if is_copy { key_of(source.slice(span)) } else { key_in_place(source, span) })
        };
        let mut paths = Vec::new();
        for value in values(source) {
            match is_path(source.slice(value)) {
                true => paths.push(value),
                false => paths.extend(words(source, value).filter(|&word| leads_out(source.slice(word)))),
            }
        }
        paths.into_iter().filter(|&span| !is_known(span)).map(|span| source.slice(span)).collect()
    }
}

fn key_in_place(source: &Source, span: Span) -> Key {
    key_of((source.origin(span.start), source.slice(span)))
}

/// Each value that may hold a path, without the white space around it.
fn values(source: &Source) -> impl Iterator<Item = Span> {
    let is_data = source.language().is_data_block();
    source.tree.ids().filter_map(move |id| {
        let node = &source.tree[id];
        let is_value = match node.kind {
            Kind::Value | Kind::Text | Kind::Cdata => source.tree.is_leaf(id),
            Kind::Item | Kind::Part | Kind::Expression => is_data && node.is(Flags::TEXTUAL),
            _ => false,
        };
        let text = source.slice(node.inner);
        let may_hold_path = is_value && (text.contains(['/', '\\', '~']) || text.contains(".."));
        let start = node.inner.end - text.trim_start().len() as u32;
        may_hold_path.then(|| Span::new(start, start + text.trim().len() as u32))
    })
}

fn words(source: &Source, value: Span) -> impl Iterator<Item = Span> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r#"[^\s"'=,;()]+"#));
    let in_source =
        move |word: regex::Match<'_>| Span::new(value.start + word.start() as u32, value.start + word.end() as u32);
    WORD.find_iter(source.slice(value)).map(in_source)
}

/// Whether a whole value is a path. A path may have spaces in it.
fn is_path(value: &str) -> bool {
    if value.contains(char::is_whitespace) {
        let mut words = value.split_whitespace();
        let has_path_at_an_end = [words.next(), words.next_back()].into_iter().flatten().any(is_path);
        return has_path_at_an_end && !value.contains(['\n', '<', '>']) && value.len() <= LONGEST_RELATIVE;
    }
    let is_address = value.contains("://") || value.starts_with("data:");
    leads_out(value) || (value.contains('/') && !is_address && value.len() <= LONGEST_RELATIVE)
}

/// Whether a word is an absolute path, holds one as a list of paths does, or goes up.
fn leads_out(word: &str) -> bool {
    static OUTWARD: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(r"^(?:/|\\[\\/]|~(?:/|$)|(?i:file):/|[A-Za-z]:\\)|:/(?:[^/]|$)|(?:^|[/\\])\.\.(?:[/\\]|$)")
    });
    OUTWARD.is_match(word)
}
