//! Finds CSS punctuation outside strings, comments, escapes and brackets.

use std::ops::Range;

/// The end of the string, comment, escape, unquoted `url()` or single byte at `at`.
pub(super) fn token_end(text: &str, at: usize) -> usize {
    let bytes = text.as_bytes();
    let through = |from: usize, stop: &dyn Fn(u8) -> bool| {
        let mut at = from;
        while at < bytes.len() && !stop(bytes[at]) {
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        bytes.len().min(at + 1)
    };
    match &bytes[at..] {
        [b'/', b'*', ..] => text[at + 2..].find("*/").map_or(text.len(), |found| at + found + "/**/".len()),
        [quote @ (b'"' | b'\''), ..] => through(at + 1, &|byte| byte == *quote || byte == b'\n'),
        [b'\\', _, ..] => at + 2,
        [b'u', b'r', b'l', b'(', next, ..] if !b"\"' \t\r\n".contains(next) => through(at, &|byte| byte == b')'),
        _ => at + 1,
    }
}

/// The first of `stops` from `at` on that is outside all brackets, or the end.
pub(super) fn find(text: &str, mut at: usize, stops: &[u8]) -> usize {
    let mut depth = 0_usize;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            _ if depth == 0 && stops.contains(byte) => break,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at = token_end(text, at);
    }
    at
}

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}

/// The pieces between `separators` that are not blank.
pub(super) fn split(text: &str, range: Range<usize>, separators: &[u8]) -> Vec<Range<usize>> {
    let (text, mut at, mut pieces) = (&text[..range.end], range.start, Vec::new());
    while at < range.end {
        let end = find(text, at, separators);
        pieces.extend(Some(trimmed(text, at..end)).filter(|piece| !piece.is_empty()));
        at = end + 1;
    }
    pieces
}

/// The simple selectors of a compound one.
pub(super) fn simple_selectors(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let (text, mut start, mut pieces) = (&text[..range.end], range.start, Vec::new());
    while start < range.end {
        let end = match &text.as_bytes()[start..] {
            [b'[', ..] => range.end.min(find(text, start + 1, b"]") + 1),
            [b':', b':', ..] => find(text, start + 2, b".#:["),
            _ => find(text, token_end(text, start), b".#:["),
        };
        pieces.push(start..end);
        start = end;
    }
    pieces
}
