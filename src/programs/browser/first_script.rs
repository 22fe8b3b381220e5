//! A script of our own, which the server puts before all else in a page.

use std::sync::LazyLock;

use regex::bytes::Regex;

pub(super) const PATH: &str = "/.xmlmin-first.js";

/// `page` with a link to [`PATH`] before all else that could run. No line moves.
pub(super) fn added_to(page: &[u8]) -> Vec<u8> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is-u)\A(?:\xEF\xBB\xBF)?(?:\s*(?:<!--.*?-->|<(?:!doctype|html|head)\b[^>]*>))*")
            .expect("the pattern is fixed")
    });
    let (start, rest) = page.split_at(OPENING.find(page).map_or(0, |found| found.end()));
    let is_utf16 = page.starts_with(b"\xff\xfe") || page.starts_with(b"\xfe\xff");
    if is_utf16 { page.to_vec() } else { [start, format!("<script src={PATH}></script>").as_bytes(), rest].concat() }
}
