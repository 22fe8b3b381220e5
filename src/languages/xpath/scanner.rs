//! XPath's tokens. What a name means depends on where it stands, so the parser asks for each.

use std::ops::Range;

use crate::languages::xml::lexical::{is_name_char, is_name_start};

pub(super) struct Scanner<'a> {
    text: &'a str,
    /// The start of the next token.
    pub at: usize,
    /// The end of the last token.
    pub token_end: usize,
    /// Prefixes met and not yet given to a node.
    pub prefixes: Vec<(&'a str, Range<usize>)>,
}

fn local_name_length(text: &str) -> usize {
    match text.starts_with(|c| c != ':' && is_name_start(c)) {
        true => text.find(|c| c == ':' || !is_name_char(c)).unwrap_or(text.len()),
        false => 0,
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        let mut scanner = Self { text, at, token_end: at, prefixes: Vec::new() };
        scanner.advance(0);
        scanner
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn slice(&self, range: Range<usize>) -> &'a str {
        &self.text[range]
    }

    /// Takes a token of this length, and the white space and comments after it.
    fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.rest()[..length];
        self.at += length;
        self.token_end = self.at;
        let (bytes, mut comments) = (self.text.as_bytes(), 0_usize);
        loop {
            let (step, depth) = match &bytes[self.at..] {
                [b'(', b':', ..] => (2, comments + 1),
                [b':', b')', ..] if comments > 0 => (2, comments - 1),
                [byte, ..] if comments > 0 || byte.is_ascii_whitespace() => (1, comments),
                _ => return token,
            };
            (self.at, comments) = (self.at + step, depth);
        }
    }

    /// Whether the next token is this symbol or keyword.
    pub fn peek(&self, token: &str) -> bool {
        // The parser asks for dozens of tokens at each place, and one byte rules most of them out.
        self.text.as_bytes().get(self.at) == token.as_bytes().first() && self.is_next(token)
    }

    fn is_next(&self, token: &str) -> bool {
        let is_keyword = token.starts_with(|c: char| c.is_ascii_alphabetic());
        self.rest().starts_with(token) && (!is_keyword || local_name_length(self.rest()) == token.len())
    }

    /// Whether the next two tokens are these.
    pub fn peek_pair(&self, first: &str, second: &str) -> bool {
        self.peek(first) && Self::new(self.text, self.at + first.len()).peek(second)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// A qualified name, or a wildcard.
    pub fn name(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let part = |text: &str| if text.starts_with('*') { 1 } else { local_name_length(text) };
        if rest.starts_with("Q{") {
            let local = rest.find(['}', '<'])? + 1;
            return Some(self.advance(local + part(&rest[local..])));
        }
        let first = Some(part(rest)).filter(|&length| length > 0)?;
        let second = rest[first..].strip_prefix(':').map_or(0, part);
        if second == 0 {
            return Some(self.advance(first));
        }
        self.prefixes.push((&rest[..first], self.at..self.at + first + 1));
        Some(self.advance(first + 1 + second))
    }

    pub fn number(&mut self) -> Option<()> {
        let bytes = self.rest().as_bytes();
        let digits = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let mut end = digits(0);
        if bytes.get(end) == Some(&b'.') && (end > 0 || digits(1) > 1) {
            end = digits(end + 1);
        }
        let exponent = match &bytes[end..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
            [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
            _ => end,
        };
        (end > 0).then(|| _ = self.advance(exponent))
    }

    /// The range between a string's quotes.
    pub fn string(&mut self) -> Option<Range<usize>> {
        let (rest, start) = (self.rest(), self.at);
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let mut end = 0;
        while rest[end..].starts_with(quote) {
            end += rest[end + 1..].find(quote)? + 2;
        }
        self.advance(end);
        Some(start + 1..start + end - 1)
    }

    /// A reference to an XML entity, whose text is not looked into.
    pub fn entity(&mut self) -> Option<()> {
        let name = self.rest().strip_prefix('&')?;
        let length = name.find(|c| !is_name_char(c))?;
        name[length..].starts_with(';').then(|| _ = self.advance(length + 2))
    }

    pub fn any_token(&mut self) -> Option<Range<usize>> {
        let (start, first) = (self.at, self.rest().chars().next()?);
        let is_known = match first {
            '$' => {
                self.advance(1);
                self.name();
                true
            }
            '"' | '\'' => self.string().is_some(),
            '&' => self.entity().is_some(),
            _ => self.number().is_some() || self.name().is_some(),
        };
        if !is_known {
            self.advance(first.len_utf8());
        }
        Some(start..self.token_end)
    }

    /// From after an opening parenthesis to after its partner.
    pub fn skip_parenthesized(&mut self) -> Option<()> {
        let mut depth = 1_usize;
        while depth > 0 {
            match &self.text[self.any_token()?] {
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
        }
        Some(())
    }
}
