//! What several languages have in common.

pub(super) mod anchors;
mod geometry;
pub(super) mod inline;
pub(super) mod layout;
pub(super) mod loads;
pub(super) mod page;

use std::ops::Range;

use crate::syntax::{Kind, Punctuation};

/// Of scripts, style sheets and expressions, whether they stand alone or in markup.
pub(super) const PUNCTUATION: Punctuation = Punctuation {
    separator: ",",
    terminator: ";",
    statement_ends: &[';', '}'],
    block_ends: &['}', '<', ';'],
    statement_starts_after: &['{', ';', '>'],
    never: "0",
    declarer: "var ",
};

/// Whether a name in a script can hold this character.
pub(super) fn is_in_identifier(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Where the name stands in the text of an element, an attribute or a declaration.
pub(super) fn name_in_markup(kind: Kind, text: &str) -> Range<usize> {
    let is_end = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>' | b'=' | b'[');
    let word_length = |bytes: &[u8]| bytes.iter().take_while(|&&byte| !is_end(byte)).count();
    let bytes = text.as_bytes();
    let rest = match kind {
        Kind::Element => bytes.strip_prefix(b"<").unwrap_or(bytes),
        Kind::Declaration => bytes[word_length(bytes)..].trim_ascii_start(),
        _ => &bytes[bytes.iter().take_while(|&&byte| is_end(byte)).count()..],
    };
    let start = bytes.len() - rest.len();
    start..start + word_length(rest)
}

/// The runs between white space, with their offsets.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    let located = text.split(|c: char| c.is_ascii_whitespace()).map(move |word| {
        let start = next;
        next += word.len() + 1;
        (start, word)
    });
    located.filter(|(_, word)| !word.is_empty())
}
