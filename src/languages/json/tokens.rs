//! JSON's grammar (RFC 8259), checked without recursion so that any depth is safe.

use std::ops::Range;

pub(super) enum Token {
    /// A `{` or `[`.
    Open,
    Close,
    /// The name of a member, with its quotes.
    Key,
    String,
    /// A number, `true`, `false` or `null`.
    Literal,
    Space,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Value,
    Key,
    Colon,
    CommaOrEnd,
}

/// Gives each token but commas and colons to `found`. Stops with `None` at the first fault.
pub(super) fn read(text: &str, mut found: impl FnMut(Token, Range<usize>)) -> Option<()> {
    // The bracket that closes each open object or array.
    let mut closers: Vec<u8> = Vec::new();
    let (mut expected, mut is_empty, mut end) = (Expected::Value, false, 0);
    loop {
        let rest = text[end..].trim_start_matches([' ', '\t', '\r', '\n']);
        let start = text.len() - rest.len();
        if end < start {
            found(Token::Space, end..start);
        }
        let Some(first) = rest.bytes().next() else {
            return (closers.is_empty() && expected == Expected::CommaOrEnd).then_some(());
        };
        let may_close = std::mem::take(&mut is_empty) || expected == Expected::CommaOrEnd;
        let (token, length, next) = match (expected, first) {
            _ if may_close && closers.last() == Some(&first) => {
                closers.pop();
                (Some(Token::Close), 1, Expected::CommaOrEnd)
            }
            (Expected::Value, b'{' | b'[') => {
                let closer = if first == b'{' { b'}' } else { b']' };
                closers.push(closer);
                is_empty = true;
                (Some(Token::Open), 1, item_before(closer))
            }
            (Expected::Value, b'"') => (Some(Token::String), string_length(rest)?, Expected::CommaOrEnd),
            (Expected::Value, _) => (Some(Token::Literal), literal_length(rest)?, Expected::CommaOrEnd),
            (Expected::Key, b'"') => (Some(Token::Key), string_length(rest)?, Expected::Colon),
            (Expected::Colon, b':') => (None, 1, Expected::Value),
            (Expected::CommaOrEnd, b',') => (None, 1, item_before(*closers.last()?)),
            _ => return None,
        };
        (end, expected) = (start + length, next);
        if let Some(token) = token {
            found(token, start..end);
        }
    }
}

fn item_before(closer: u8) -> Expected {
    if closer == b'}' { Expected::Key } else { Expected::Value }
}

fn string_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => escape_length(&text[at..])?,
            ..b' ' => return None,
            _ => 1,
        };
    }
}

/// The length of the escape that `text` starts with. A surrogate pair counts as one.
pub(super) fn escape_length(text: &str) -> Option<usize> {
    const UNIT: usize = r"\u0000".len();
    let unit_at = |start: usize| {
        let digits = text.get(start..start + UNIT)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    match (unit_at(0), unit_at(UNIT)) {
        (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => Some(2 * UNIT),
        (Some(_), _) => Some(UNIT),
        (None, _) => text[1..].starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't']).then_some(2),
    }
}

fn literal_length(text: &str) -> Option<usize> {
    if let Some(word) = ["true", "false", "null"].into_iter().find(|word| text.starts_with(word)) {
        return Some(word.len());
    }
    let whole = text.strip_prefix('-').unwrap_or(text);
    let mut rest = whole.strip_prefix('0').or_else(|| after_digits(whole))?;
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = after_digits(fraction)?;
    }
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        rest = after_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))?;
    }
    Some(text.len() - rest.len())
}

/// `None` if `text` starts with no digit.
fn after_digits(text: &str) -> Option<&str> {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
}
