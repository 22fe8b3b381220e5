//! The lines of a result, each with its place in the input, and the trigger among them.

use std::ops::Range;
use std::path::PathBuf;

use super::twin::visible_remains;
use super::{Cause, Origin};
use crate::document::{Document, Source};
use crate::syntax::Span;

/// In bytes. A larger file is not shown.
const LARGEST_FILE: usize = 30_000;

/// One file of a result.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub path: PathBuf,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub text: String,
    /// Those of the parts that start on it.
    pub origins: Vec<Origin>,
    /// The bytes of `text` at which the trigger starts.
    pub mark: Option<Range<usize>>,
}

/// `origins` are those of `result`.
pub(crate) fn listing(result: &Document, origins: &[Origin], marked: Option<&Cause>) -> Vec<Listing> {
    let of_file = |(file, source): (u32, &Source)| {
        let mark = marked.and_then(|cause| visible_remains(source, cause.origins.clone())).map(Span::range);
        let (mut lines, mut start) = (Vec::new(), 0);
        for whole in source.text.split_inclusive('\n') {
            let text = whole.trim_end_matches(['\r', '\n']);
            let range = start..start + text.len();
            let readable = |end: usize| source.codec().readable(&source.text[start..end.min(range.end)]);
            let is_here = |it: &&Origin| it.in_result.0 == file && range.contains(&it.in_result.1);
            let mark = mark.clone().filter(|mark| range.contains(&mark.start));
            let mark = mark.map(|mark| readable(mark.start).len()..readable(mark.end).len());
            let mut origins: Vec<Origin> = origins.iter().filter(is_here).cloned().collect();
            // An edit may have written the markup around the trigger, or moved the trigger there.
            if let Some(Cause { file: path, line, column, text, .. }) = marked.filter(|_| mark.is_some())
                && !origins.iter().any(|it| (&it.file, it.line) == (path, *line))
            {
                let (name, text, in_result) = (String::new(), text.clone(), (file, start));
                origins.insert(0, Origin { name, text, file: path.clone(), line: *line, column: *column, in_result });
            }
            lines.push(Line { text: readable(range.end), origins, mark });
            start += whole.len();
        }
        Listing { path: source.file.path().to_owned(), lines }
    };
    result.sources().filter(|(_, source)| source.text.len() <= LARGEST_FILE).map(of_file).collect()
}
