//! Lays a result out for reading. Only white space is added.

use super::rewrite::replace;
use crate::document::{Care, Document, Source};
use crate::edit::{Op, Piece};
use crate::syntax::{LineBreak, Span};

/// The most levels of indentation. The second is used if the first would make the result larger than the input.
const DEEPEST_INDENTS: [usize; 2] = [16, 2];
/// Nobody reads a larger result, and comparing pages is slow where they nest deeply.
const LARGEST: usize = 64 * 1024;

/// `None` if there is nothing to change.
pub(crate) fn laid_out(document: &Document) -> Option<Document> {
    let mut result = document.clone();
    for (file, source) in document.sources().filter(|(_, source)| source.text.len() <= LARGEST) {
        let wanted = source.language().line_breaks(source.parsed());
        if wanted.is_empty() || source.is_kept(Span::from(0..source.text.len())) {
            continue;
        }
        let is_faithful =
            |edited: &Document| source.language().is_faithful_layout(&source.text, &edited.source(file).text);
        let edited = DEEPEST_INDENTS
            .iter()
            .find_map(|&deepest| result.edit(&breaks(source, file, &wanted, deepest), Care::Syntax));
        result = edited.filter(is_faithful).unwrap_or(result);
    }
    (result.case() != document.case()).then_some(result)
}

fn breaks(source: &Source, file: u32, wanted: &[LineBreak], deepest_indent: usize) -> Vec<Op> {
    let text = source.text.as_str();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let with_space = |at: u32| {
        let (before, after) = text.split_at(at as usize);
        Span::from(before.trim_ascii_end().len()..text.len() - after.trim_ascii_start().len())
    };
    let mut lines: Vec<(Span, usize)> = wanted.iter().map(|line| (with_space(line.offset), line.indent)).collect();
    lines.sort_unstable();
    lines.dedup_by_key(|line| line.0);
    lines.retain(|&(span, _)| {
        !source.touches_kept(span) && !source.is_kept(Span::new(span.start.saturating_sub(1), span.end + 1))
    });
    let line = |(span, indent): (Span, usize)| {
        replace(file, span, vec![Piece::Text(line_end.to_owned() + &"  ".repeat(indent.min(deepest_indent)))])
    };
    lines.into_iter().map(line).collect()
}
