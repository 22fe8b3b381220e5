//! The parts of a start tag, with the ranges that quick-xml does not give.

use std::ops::Range;

use super::lexical::Cursor;

pub(crate) struct Attribute<'a> {
    /// From the white space before the name to the closing quote.
    pub range: Range<usize>,
    pub name: &'a str,
    pub name_start: usize,
    pub value: &'a str,
    pub value_range: Range<usize>,
}

pub(crate) struct Tag<'a> {
    pub range: Range<usize>,
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    /// What follows the last attribute that could be read, if that is not the tag's end.
    pub(super) junk: Option<Range<usize>>,
}

impl<'a> Tag<'a> {
    /// Productions 40 and 44. `closer` is the length of `>` or `/>`. `None` if there is no name.
    pub(super) fn lex(text: &'a str, range: Range<usize>, closer: usize, xml11: bool) -> Option<Self> {
        let end = range.end - closer;
        let mut cursor = Cursor::new(text, range.start + 1..end, xml11);
        let name = cursor.name()?;
        let (attributes, junk) = attributes(text, cursor);
        Some(Self { range, name, attributes, junk: junk.map(|start| start..end) })
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }
}

/// The attributes up to the cursor's end, and the offset of the first thing that is not one.
pub(super) fn attributes<'a>(text: &'a str, mut cursor: Cursor<'a>) -> (Vec<Attribute<'a>>, Option<usize>) {
    let mut found = Vec::new();
    loop {
        let start = cursor.at;
        let spaced = cursor.space();
        if cursor.rest().is_empty() {
            return (found, None);
        }
        let name_start = cursor.at;
        let mut read = || {
            let name = cursor.name().filter(|_| spaced)?;
            cursor.space();
            cursor.expect("=")?;
            cursor.space();
            let value_range = cursor.quoted()?;
            Some(Attribute {
                range: start..cursor.at,
                name,
                name_start,
                value: &text[value_range.clone()],
                value_range,
            })
        };
        match read() {
            Some(attribute) => found.push(attribute),
            None => return (found, Some(start)),
        }
    }
}
