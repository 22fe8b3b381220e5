//! XML's characters, names and references, and a cursor over them.

use std::ops::Range;

/// Production 2, less the characters that XML 1.1 allows only as references.
fn is_literal_char(c: char, xml11: bool) -> bool {
    match c {
        '\t' | '\n' | '\r' => true,
        '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => false,
        '\u{7F}'..='\u{9F}' => !xml11 || c == '\u{85}',
        _ => true,
    }
}

/// Where the first character stands that is not a literal one.
pub(super) fn first_illegal_char(text: &str, xml11: bool) -> Option<usize> {
    const BLOCK: usize = 64;
    // Each such character starts with one of these bytes, and a block is checked for them in one go.
    let is_suspect =
        |byte: u8| (byte < b' ' && !matches!(byte, b'\n' | b'\t' | b'\r')) || matches!(byte, 0x7F | 0xC2 | 0xEF);
    let blocks = text.as_bytes().chunks(BLOCK).enumerate();
    let suspects = blocks.filter(|(_, block)| block.iter().fold(false, |found, &byte| found | is_suspect(byte)));
    let is_illegal = |&at: &usize| text.get(at..).is_some_and(|rest| rest.starts_with(|c| !is_literal_char(c, xml11)));
    suspects.flat_map(|(number, block)| number * BLOCK..number * BLOCK + block.len()).find(is_illegal)
}

/// Well-formedness constraint: Legal Character.
pub(super) fn is_referable_char(c: char, xml11: bool) -> bool {
    is_literal_char(c, false) || (xml11 && ('\u{1}'..' ').contains(&c))
}

/// Production 4.
pub(crate) fn is_name_start(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic() || c == '_' || c == ':';
    }
    matches!(c, '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}'
        | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}' | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}'
        | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

/// Production 4a.
pub(crate) fn is_name_char(c: char) -> bool {
    is_name_start(c) || matches!(c, '-' | '.' | '0'..='9' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

/// A name's prefix, which is empty if it has none, and its local part.
pub(crate) fn split_name(name: &str) -> (&str, &str) {
    name.bytes().position(|byte| byte == b':').map_or(("", name), |at| (&name[..at], &name[at + 1..]))
}

/// Namespaces in XML, production 7. `name` is known to be a name.
pub(super) fn is_qualified_name(name: &str) -> bool {
    let (prefix, local) = split_name(name);
    local.len() == name.len() || (!prefix.is_empty() && local.starts_with(is_name_start) && !local.contains(':'))
}

pub(super) enum Reference<'a> {
    Character(char),
    /// One of the five entities that need no declaration.
    Predefined(char),
    Entity(&'a str),
}

/// The reference that `text` starts with, and its length.
pub(super) fn reference(text: &str) -> Option<(Reference<'_>, usize)> {
    let mut cursor = Cursor::new(text, 0..text.len(), false);
    cursor.expect("&")?;
    let found = if cursor.eat("#") {
        let radix = if cursor.eat("x") { 16 } else { 10 };
        let number = u32::from_str_radix(cursor.take_while(|c| c.is_digit(radix)), radix).ok()?;
        Reference::Character(char::from_u32(number)?)
    } else {
        match cursor.name()? {
            "lt" => Reference::Predefined('<'),
            "gt" => Reference::Predefined('>'),
            "amp" => Reference::Predefined('&'),
            "quot" => Reference::Predefined('"'),
            "apos" => Reference::Predefined('\''),
            name => Reference::Entity(name),
        }
    };
    cursor.expect(";")?;
    Some((found, cursor.at))
}

/// The character that `text` starts by referring to, and the reference's length.
pub(crate) fn escaped_character(text: &str) -> Option<(char, usize)> {
    match reference(text)? {
        (Reference::Character(c) | Reference::Predefined(c), length) => Some((c, length)),
        (Reference::Entity(_), _) => None,
    }
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
    xml11: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, range: Range<usize>, xml11: bool) -> Self {
        Self { text: &text[..range.end], at: range.start, xml11 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    /// Skips white space, whether or not `word` follows it.
    pub fn eat_after_space(&mut self, word: &str) -> bool {
        self.space();
        self.eat(word)
    }

    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        // Most markup is ASCII, which needs no decoding.
        let plain = rest.bytes().position(|byte| !byte.is_ascii() || !wanted(byte.into())).unwrap_or(rest.len());
        let length = match rest.as_bytes().get(plain).is_none_or(u8::is_ascii) {
            true => plain,
            false => rest[plain..].find(|c| !wanted(c)).map_or(rest.len(), |more| plain + more),
        };
        self.at += length;
        &rest[..length]
    }

    /// Skips white space, and tells whether there was any.
    pub fn space(&mut self) -> bool {
        let xml11 = self.xml11;
        let is_space = |c| matches!(c, ' ' | '\t' | '\n' | '\r') || (xml11 && matches!(c, '\u{85}' | '\u{2028}'));
        !self.take_while(is_space).is_empty()
    }

    pub fn expect_space(&mut self) -> Option<()> {
        self.space().then_some(())
    }

    pub fn name(&mut self) -> Option<&'a str> {
        self.rest().starts_with(is_name_start).then(|| self.take_while(is_name_char))
    }

    /// The range between a pair of quotes.
    pub fn quoted(&mut self) -> Option<Range<usize>> {
        let quote = self.rest().bytes().next().filter(|byte| matches!(byte, b'"' | b'\''))?;
        let start = self.at + 1;
        let end = start + memchr::memchr(quote, &self.text.as_bytes()[start..])?;
        self.at = end + 1;
        Some(start..end)
    }

    /// Moves past the next `end`, and gives the range before it.
    pub fn through(&mut self, end: &str) -> Option<Range<usize>> {
        let range = self.at..self.at + self.rest().find(end)?;
        self.at = range.end + end.len();
        Some(range)
    }
}
