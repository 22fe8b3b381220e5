//! What could be at fault in a document, and how to undo it. Nothing here runs a test.
//!
//! A *change* is an edit of the original that may cure it. The *twin* of a case is that case with
//! the changes made, so the two can be reduced together.

mod cures;
mod diff;
mod listing;
mod origins;
mod suspects;
mod twin;

use std::ops::Range;
use std::path::PathBuf;

pub(crate) use self::cures::{
    Cure, Remedy, expression_in_original, remains_of_expression, remedies, removal, removal_of_record,
};
pub(crate) use self::diff::{Layout, changes_towards, has_something_in_common};
pub(crate) use self::listing::{Line, Listing, listing};
pub use self::origins::Origin;
pub(crate) use self::origins::origins;
pub(crate) use self::suspects::{Suspect, Testimony, like_places, oddities, removed_parts, suspects};
pub(crate) use self::twin::{Action, Change, Twins, adds_no_fault, is_good_twin, twin_of};
use crate::document::{self, Document};
use crate::edit::Id;
use crate::syntax::Span;

/// A cause is quoted on one line, so a long one is cut after this many characters.
const LONGEST_QUOTE: usize = 120;

/// An edit that was seen to make a case pass, at its place in the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// The file that is edited, by its path in the case.
    pub file: PathBuf,
    /// The line of the edit, counting from 1.
    pub line: usize,
    /// The character in that line, counting from 1.
    pub column: usize,
    /// What the edit takes away. It is empty if the edit only adds something.
    pub text: String,
    /// What the edit puts there. It is empty if the edit only removes something.
    pub replacement: String,
    /// How many places had to be edited. The other fields describe the first.
    pub places: usize,
    /// What refers to the removed part goes with it.
    pub takes_uses: bool,
    /// The file and the line of each place that was edited, in order.
    pub lines: Vec<(PathBuf, usize)>,
    /// If the text is part of an expression, this is what the edit removes as a whole: an instruction or a statement.
    pub(crate) holder: &'static str,
    /// The bytes of the original that the first edit is about.
    pub(crate) origins: Range<document::Origin>,
}

/// What a run on the original has shown, when the trigger was edited there and that did not make it pass.
#[derive(Clone, Debug)]
pub(crate) enum Sequel {
    SameFailure,
    /// It has the first new error, if one was printed.
    OtherFailure(Option<String>),
}

impl Cause {
    /// Describes `changes` of `original`, if there are any.
    pub(crate) fn of(original: &Document, changes: &[Change]) -> Option<Self> {
        let Change { node, action } = changes.first()?;
        let source = original.source(node.file);
        let (span, replacement) = match action {
            Action::Remove => (original[*node].span, ""),
            Action::Replace(span, text) => (*span, text.as_str()),
            Action::Rename(name) => (source.tree.name(node.node, &source.text), name.as_str()),
            Action::Insert { at, text, .. } => (Span::at(*at), text.as_str()),
        };
        let span = trimmed(&source.text, span);
        let whole = source.codec().readable(source.slice(span));
        let (text, replacement) = match action {
            Action::Remove if node.node == 0 => (source.file.path().display().to_string(), String::new()),
            _ => quoted_difference(&whole, replacement),
        };
        let before = &source.text[..span.start as usize];
        let line = before.matches('\n').count() + 1;
        let mut lines = lines_of(original, &Vec::from_iter(changes[1..].iter().map(|change| change.node)));
        lines.push((source.file.path().to_owned(), line));
        let start = source.origin(0) + u64::from(span.start);
        let cause = Self {
            file: source.file.path().to_owned(),
            line,
            column: before.rsplit('\n').next().unwrap_or_default().chars().count() + 1,
            lines: Vec::new(),
            origins: start..start + u64::from(span.len()),
            text,
            replacement,
            places: changes.len(),
            takes_uses: false,
            holder: "",
        };
        Some(cause.with_lines(lines))
    }

    fn with_lines(mut self, more: Vec<(PathBuf, usize)>) -> Self {
        self.lines.extend(more);
        self.lines.sort();
        self.lines.dedup();
        self
    }

    /// Describes the removal of some bytes of a file, which need not be a node: they may be a rule within a script.
    pub(crate) fn of_cutting(original: &Document, file: u32, span: Span) -> Option<Self> {
        Self::of(original, &[Change { node: Id::root(file), action: Action::Replace(span, String::new()) }])
    }

    pub(crate) fn of_removing(original: &Document, nodes: &[Id]) -> Option<Self> {
        Self::of(original, &nodes.iter().copied().map(Change::removing).collect::<Vec<_>>())
    }
}

/// The file and the line on which each node starts.
fn lines_of(document: &Document, nodes: &[Id]) -> Vec<(PathBuf, usize)> {
    let start = |&id: &Id| (id.file, trimmed(&document.source(id.file).text, document[id].span).start as usize);
    let mut starts: Vec<(u32, usize)> = nodes.iter().map(start).collect();
    starts.sort_unstable();
    let mut lines = Vec::new();
    for in_one_file in starts.chunk_by(|one, other| one.0 == other.0) {
        let source = document.source(in_one_file[0].0);
        let (mut line, mut counted) = (1, 0);
        for &(_, offset) in in_one_file {
            line += source.text[counted..offset].matches('\n').count();
            counted = offset;
            lines.push((source.file.path().to_owned(), line));
        }
    }
    lines
}

fn quoted(text: &str) -> String {
    let line = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

/// Both texts in short. If one is long, the words that they start and end with in common are left out but for one.
fn quoted_difference(old: &str, new: &str) -> (String, String) {
    if old.len().max(new.len()) <= LONGEST_QUOTE {
        return (quoted(old), quoted(new));
    }
    let ends_a_word = |c: char| !c.is_alphanumeric();
    let (shared, head) = shared_bytes(old.split_inclusive(ends_a_word).zip(new.split_inclusive(ends_a_word)));
    let [old_from_end, new_from_end] = [old, new].map(|text| text[shared..].split_inclusive(ends_a_word).rev());
    let (_, tail) = shared_bytes(old_from_end.zip(new_from_end));
    let dots = |bytes: usize| if bytes > 0 { "..." } else { "" };
    let short = |text: &str| format!("{}{}{}", dots(head), quoted(&text[head..text.len() - tail]), dots(tail));
    (short(old), short(new))
}

/// The length of the first words that are equal in their pairs, with and without the last such word.
fn shared_bytes<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (usize, usize) {
    let shared = pairs.take_while(|(one, other)| one == other);
    shared.fold((0, 0), |(bytes, _), (word, _)| (bytes + word.len(), bytes))
}

/// The span without the white space at its ends.
fn trimmed(text: &str, span: Span) -> Span {
    let slice = &text[span.range()];
    let start = span.end as usize - slice.trim_ascii_start().len();
    Span::from(start..start + slice.trim_ascii().len())
}

/// The runs of letters and digits.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
