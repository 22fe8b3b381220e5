//! Finds network addresses in any text. A cut within one would name another host, and a test would contact it.

use std::ops::Range;

use memchr::memmem;

/// What stands before a link, so that `//name` there is a host even with no dot in it, and not a comment or XPath.
const LINK_STARTS: [&str; 6] = ["src=", "href=", "action=", "data=", "poster=", "url("];
/// No scheme in use is longer. The bound keeps a long word before `://` from being read as one.
const LONGEST_SCHEME: usize = 32;
/// The bracket that opens an IPv6 address is looked for this far behind the slashes.
const LONGEST_USER: usize = 128;

/// The scheme, user, host and port of each address, as in `http://example.org:80` or `//example.org`, in order.
pub(crate) fn addresses(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // JSON and regular expressions escape their slashes.
    for slashes in ["//", r"\/\/"] {
        let starts = memmem::find_iter(text.as_bytes(), slashes);
        found.extend(starts.filter_map(|start| address_around(text, start..start + slashes.len())));
    }
    found.sort_by_key(|address| address.start);
    found
}

fn address_around(text: &str, slashes: Range<usize>) -> Option<Range<usize>> {
    let (before, host) = (&text[..slashes.start], leading_host(&text[slashes.end..]));
    if host.is_empty() {
        return None;
    }
    let end = slashes.end + host.len();
    if let Some(before) = before.strip_suffix(':') {
        let is_in_scheme = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'+';
        let scheme_length = before.bytes().rev().take(LONGEST_SCHEME).take_while(is_in_scheme).count();
        return (scheme_length > 0).then_some(before.len() - scheme_length..end);
    }
    let starts_value = before.is_empty() || before.ends_with(['"', '\'', '`', '(', '=']);
    let before_quote = before.strip_suffix(['"', '\'']).unwrap_or(before);
    let is_link = LINK_STARTS.iter().any(|start| before_quote.ends_with(start));
    (is_link || (starts_value && host.contains('.'))).then_some(slashes.start..end)
}

/// The host that `text` starts with, together with its user and port.
fn leading_host(text: &str) -> &str {
    let is_ipv6 = text.bytes().take(LONGEST_USER).find(|byte| b"[/ ".contains(byte)) == Some(b'[');
    let belongs = |c: char| c.is_alphanumeric() || "-._~%:@".contains(c) || (is_ipv6 && "[]".contains(c));
    let host = &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())];
    if !host.starts_with(|c: char| c.is_alphanumeric() || "[%_".contains(c)) {
        return "";
    }
    // In prose, the sentence's own punctuation follows.
    host.trim_end_matches(['.', ':'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_scheme_and_host() {
        for (text, expected) in [
            ("see http://192.0.2.1:80/a, or ws://b.test.", &["http://192.0.2.1:80", "ws://b.test"][..]),
            ("'ftp://me:pw@[2001:db8::1]/x'", &["ftp://me:pw@[2001:db8::1]"]),
            (r#"{"u": "https:\/\/a.test\/b"}"#, &[r"https:\/\/a.test"]),
            ("f('//cdn.test/x') <img src=//intranet/x>", &["//cdn.test", "//intranet"]),
            ("select='//a' file:///etc a//b.c // note.txt -//W3C//DTD", &[]),
        ] {
            assert_eq!(addresses(text).into_iter().map(|range| &text[range]).collect::<Vec<_>>(), expected);
        }
    }
}
