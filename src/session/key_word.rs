//! The word that sets the input's message apart from others that meet the user's pattern.
//!
//! `is not a function` is met by any call of a number. In `cart.toFixd is not a function`, the key word is `toFixd`.

use regex::bytes::Regex;

use super::clue::SHORTEST_WORD;
use crate::cause::words;
use crate::document::Document;
use crate::messages::Message;

/// In bytes. A longer line is output, and not a message.
const LONGEST_MESSAGE: usize = 500;

#[derive(Clone)]
pub(crate) struct KeyWord {
    pub word: String,
    /// The line of the input's output that it stands in.
    pub message: String,
}

impl KeyWord {
    /// The rarest word of `document` in the first error message that matches, apart from what the pattern covers.
    pub fn of(messages: &[Message], patterns: &[Regex], document: &Document) -> Option<Self> {
        let (first, message) = messages.iter().find_map(|it| Some((it, it.line_matching(patterns)?)))?;
        if !first.is_error() || message.len() > LONGEST_MESSAGE || message.contains("</") || message.contains("/>") {
            return None;
        }
        let rest = patterns.iter().fold(message.as_bytes().to_vec(), |rest, it| it.replace_all(&rest, b" ").into());
        let rest = String::from_utf8_lossy(&rest);
        let names: Vec<_> =
            document.sources().filter_map(|(_, source)| source.file.path().file_name()?.to_str()).collect();
        let is_path = |token: &str| token.contains('/') || names.iter().any(|name| token.contains(name));
        let candidates = rest.split_whitespace().filter(|token| !is_path(token)).flat_map(words);
        let counted = candidates.filter(|word| word.len() >= SHORTEST_WORD && word.contains(char::is_alphabetic));
        let found = counted.map(|word| (document.occurrences(word), word)).filter(|&(count, _)| count > 0);
        let (_, word) = found.min_by_key(|&(count, word)| (count, std::cmp::Reverse(word.len())))?;
        Some(Self { word: word.to_owned(), message: message.trim().to_owned() })
    }

    /// Returns true if some messages match the patterns, and none of those has the word.
    pub fn is_lost_in(&self, messages: &[Message], patterns: &[Regex]) -> bool {
        let mut lines = matching_lines(messages, patterns).peekable();
        lines.peek().is_some() && !lines.any(|line| line.contains(&self.word))
    }
}

pub(crate) fn matching_lines<'a>(messages: &'a [Message], patterns: &[Regex]) -> impl Iterator<Item = &'a str> {
    messages.iter().filter_map(|message| message.line_matching(patterns))
}
