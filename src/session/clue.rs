//! The place in the input that the failure's own message points to.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::{Document, Source};
use crate::edit::Id;
use crate::syntax::{Span, fixed_pattern};

/// A message's place may stand this many lines from its text.
const FARTHEST_LINE: usize = 3;

/// Only the start of a line is read, since it may go on with a dump of the document.
const LONGEST_MESSAGE: usize = 1000;

/// As in `doc.xml:12:3`.
static AFTER_NAME: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"^:([0-9]+)(?::([0-9]+))?"));
/// As in `line 12, column 3`, `Line #12; Column #3` and `lineNumber: 12; columnNumber: 3`.
static IN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    fixed_pattern(r"(?i-u)\bline(?:number)?[ :#]+([0-9]+)(?:[,; ]+col(?:umn)?(?:number)?[ :#]+([0-9]+))?")
});

/// The element or statement that `output` blames. `wanted` are patterns for the message that matters.
pub(crate) fn find(document: &Document, output: &str, wanted: &[regex::bytes::Regex]) -> Option<Id> {
    let lines: Vec<&str> = output.lines().map(|line| &line[..line.floor_char_boundary(LONGEST_MESSAGE)]).collect();
    let is_wanted = |line: &&str| wanted.iter().any(|pattern| pattern.is_match(line.as_bytes()));
    let is_error = |line: &&str| line.to_ascii_lowercase().contains("error");
    let message = lines.iter().position(is_wanted).or_else(|| lines.iter().position(is_error)).unwrap_or(0);
    let nearest = (0..=FARTHEST_LINE).flat_map(|away| [message.checked_sub(away), Some(message + away)]);
    let (file, span) = nearest.filter_map(|at| lines.get(at?)).find_map(|line| place(document, line))?;
    let inside_out = document.source(file).tree.ids().rev().map(|node| Id { file, node });
    inside_out.filter(|&id| document.is_whole(id)).find(|&id| document[id].span.covers(span))
}

/// The file and the text in it that a line of output gives the position of.
fn place(document: &Document, message: &str) -> Option<(u32, Span)> {
    if !message.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let named = document.sources().filter_map(|(file, source)| Some((mention(source, message)?, file)));
    let (file, numbers) = match named.max_by_key(|&((_, length), _)| length) {
        Some(((end, _), file)) => (file, AFTER_NAME.captures(&message[end..]).or_else(|| IN_WORDS.captures(message))?),
        None => {
            // Most output has no such word, and building the pattern takes longer than a parse.
            let numbers = message.to_ascii_lowercase().contains("line").then(|| IN_WORDS.captures(message))??;
            // Anything like a name before it is another file, such as the test's own script.
            let before = &message[..numbers.get_match().start()];
            (0, (!before.contains(['/', '.']) && !before.ends_with(": ")).then_some(numbers)?)
        }
    };
    let number = |group: usize| numbers.get(group)?.as_str().parse::<usize>().ok();
    Some((file, span(document.source(file), number(1)?, number(2))?))
}

/// Where the file's name ends in `message`, and how much of its path stands there.
fn mention(source: &Source, message: &str) -> Option<(usize, usize)> {
    let path = source.file.path();
    let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    [path.to_str()?, path.file_name()?.to_str()?].into_iter().find_map(|name| {
        let is_whole = |&at: &usize| {
            !message[..at].ends_with(is_in_name) && !message[at + name.len()..].starts_with(char::is_alphanumeric)
        };
        message.match_indices(name).map(|(at, _)| at).find(is_whole).map(|at| (at + name.len(), name.len()))
    })
}

/// The character in a column, or else the line without its indentation. Both count from 1.
fn span(source: &Source, line: usize, column: Option<usize>) -> Option<Span> {
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', source.text.as_bytes()).map(|at| at + 1));
    let start = starts.nth(line.checked_sub(1)?)?;
    let text = source.text[start..].lines().next()?;
    let (indent, length) = (text.len() - text.trim_ascii_start().len(), text.trim_ascii().len());
    let whole = Span::from(start + indent..start + indent + length);
    // Parsers name the column after the tag that they have read.
    let at = column.and_then(|column| text.char_indices().nth(column.saturating_sub(2)));
    let character = at.map(|(at, _)| Span::from(start + at..start + at + 1));
    (!whole.is_empty()).then(|| character.filter(|&it| whole.covers(it)).unwrap_or(whole))
}
