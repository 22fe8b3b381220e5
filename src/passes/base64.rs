//! Splits base64 into the units that can go and leave it base64.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::fixed_pattern;

/// In bytes. A shorter text with no `data:` before it may as well be a word.
const SHORTEST: usize = 16;

/// The start of a `data:` address, and then each group of four characters. `None` if `text` is not base64.
pub(super) fn units(text: &str) -> Option<Vec<Range<usize>>> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"^\s*data:[^,]*;base64,"));
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?-u)^(?:(?:\s|&#\w+;)*[A-Za-z0-9+/=]){4}(?:\s|&#\w+;)*"));
    let head = HEAD.find(text).map(|found| found.range());
    if head.is_none() && !looks_encoded(text) {
        return None;
    }
    let mut at = head.as_ref().map_or(0, |head| head.end);
    let mut units = Vec::from_iter(head);
    while at < text.len() {
        let length = GROUP.find(&text[at..])?.len();
        units.push(at..at + length);
        at += length;
    }
    Some(units)
}

/// Returns true if the text starts with a long word that has small letters, capitals and digits.
fn looks_encoded(text: &str) -> bool {
    let word = text.split_ascii_whitespace().next().unwrap_or_default();
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    word.len() >= SHORTEST && classes.iter().all(|is_in_class| word.as_bytes().iter().any(is_in_class))
}
