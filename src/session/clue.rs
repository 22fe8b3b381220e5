//! The node of a document that the failure's own message points to.

use crate::cause::words;
use crate::document::{Document, Source};
use crate::edit::Id;
use crate::messages::{self, Message, Place};
use crate::syntax::{Kind, Span};

/// The place may be in a message of its own, at most this many before or after the one that matters.
const FARTHEST_MESSAGE: usize = 3;
/// In bytes. A shorter word stands in any document by chance.
pub(super) const SHORTEST_WORD: usize = 4;
/// Each word costs a look through the whole case, so a long message is read only this far.
const MOST_WORDS: usize = 40;

/// The element or statement that `messages` blame. `wanted` are patterns for the message that matters.
pub(crate) fn find(document: &Document, messages: &[Message], wanted: &[regex::bytes::Regex]) -> Option<Id> {
    let (case, main) = (document.case(), messages::main_one(messages, wanted).unwrap_or(0));
    let nearest = (0..=FARTHEST_MESSAGE).flat_map(|away| [main.checked_sub(away), Some(main + away)]);
    let mut places = nearest.filter_map(|at| messages.get(at?)?.place_in(&case));
    let (file, span) = places.find_map(|Place { file, line, column }| {
        let (number, source) = document.sources().find(|(_, source)| source.file.path() == file)?;
        Some((number, span(source, line as usize, column.map(|column| column as usize))?))
    })?;
    let inside_out = document.source(file).tree.ids().rev().map(|node| Id { file, node });
    inside_out.filter(|&id| document.is_whole(id)).find(|&id| document[id].span.covers(span))
}

/// The element with an attribute in which a word of the error stands, if the case has that word nowhere else.
pub(super) fn find_by_word(document: &Document, messages: &[Message], wanted: &[regex::bytes::Regex]) -> Option<Id> {
    let error = Some(&messages[messages::main_one(messages, wanted)?]).filter(|it| it.is_error())?;
    let long_words =
        words(error.text()).filter(|word| word.len() >= SHORTEST_WORD && word.contains(char::is_alphabetic));
    let unique_words = long_words.take(MOST_WORDS).filter(|word| document.occurrences(word) == 1);
    let attribute_with = |word: &str| {
        let has_word = |&id: &Id| document[id].kind == Kind::Attribute && words(document.text(id)).any(|it| it == word);
        document.ids().find(has_word)
    };
    // A message names the surroundings first and the bad value last.
    let attribute = unique_words.filter_map(attribute_with).last()?;
    Some(attribute.at(document[attribute].parent)).filter(|&element| document.is_whole(element))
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
