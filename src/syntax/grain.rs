//! Splits free text into lines, words, tokens or characters.

use std::ops::Range;

use super::addresses;

/// The length of the character or entity reference that `text` starts with.
pub(crate) fn reference_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix('&')?;
    let length = name.find(|c: char| !(c.is_alphanumeric() || "#_-.:".contains(c)))?;
    (length > 0 && name[length..].starts_with(';')).then_some(length + "&;".len())
}

/// How finely free text is cut. No cut splits a reference, or the scheme and host of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grain {
    Line,
    /// What stands between white space, with the white space after it.
    Word,
    /// A run of letters and digits, or one other character.
    Token,
    Character,
}

impl Grain {
    /// Ranges that tile `text`.
    pub fn split(self, text: &str) -> Vec<Range<usize>> {
        let (mut units, mut start) = (Vec::new(), 0);
        let mut addresses = addresses(text).into_iter().peekable();
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let until =
                |from: usize, stop: fn(char) -> bool| rest[from..].find(stop).map_or(rest.len(), |at| from + at);
            let spaced = |from: usize| until(from, |c| !c.is_ascii_whitespace());
            let length = match self {
                Self::Line => spaced(until(spaced(0), |c| c == '\n')),
                Self::Word => spaced(until(spaced(0), |c| c.is_ascii_whitespace())),
                Self::Token if first.is_alphanumeric() => spaced(until(0, |c| !c.is_alphanumeric())),
                Self::Token | Self::Character => reference_length(rest).unwrap_or(first.len_utf8()),
            };
            let mut end = start + length;
            while let Some(address) = addresses.next_if(|address| address.start < end) {
                end = end.max(address.end);
            }
            units.push(start..end);
            start = end;
        }
        units
    }
}
