//! Finds network addresses in any text. A cut within one would name another host, and a test would contact it.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::fixed_pattern;

/// What stands before a link, so that `//name` there is a host even with no dot in it, and not a comment or XPath.
const LINK_STARTS: [&str; 6] = ["src=", "href=", "action=", "data=", "poster=", "url("];
/// No scheme in use is longer. The bound keeps a long word before `://` from being read as one.
const LONGEST_SCHEME: usize = 32;
/// The bracket that opens an IPv6 address is looked for this far behind the slashes.
const LONGEST_USER: usize = 128;

/// The ways in which JSON, scripts, XML, HTML and URLs spell a slash, a colon and any other character.
const ESCAPED_SLASH: &str = r"(?i-u:\\+(?:/|u002f|x2f)|&(?:#x0*2f|#0*47|sol);|%2f)";
const ESCAPED_COLON: &str = r"(?i-u:\\+(?:u003a|x3a)|&(?:#x0*3a|#0*58|colon);|%3a)";
const ESCAPE: &str = r"(?i-u)^(?:\\+[ux]|&#x|%)([0-9a-f]{4}|[0-9a-f]{2});?|^&#([0-9]+);";
/// In bytes. No escape of a colon in use is longer.
const LONGEST_ESCAPE: usize = 12;

/// The scheme, user, host and port of each address, as in `http://example.org:80` or `//example.org`, in order.
pub(crate) fn addresses(text: &str) -> Vec<Range<usize>> {
    static ESCAPED_SLASHES: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(ESCAPED_SLASH));
    let mut pairs: Vec<Range<usize>> = memmem::find_iter(text.as_bytes(), "//").map(|at| at..at + 2).collect();
    let mut previous: Option<Range<usize>> = None;
    for slash in ESCAPED_SLASHES.find_iter(text).map(|found| found.range()) {
        if let Some(first) = previous.replace(slash.clone()).filter(|first| first.end == slash.start) {
            pairs.push(first.start..slash.end);
        } else if text[..slash.start].ends_with('/') {
            pairs.push(slash.start - 1..slash.end);
        } else if text[slash.end..].starts_with('/') {
            pairs.push(slash.start..slash.end + 1);
        }
    }
    let mut found: Vec<_> = pairs.into_iter().filter_map(|slashes| address_around(text, slashes)).collect();
    found.sort_by_key(|address| address.start);
    found
}

/// Where the user or host starts in one of the [`addresses`].
pub(crate) fn host_offset(address: &str) -> usize {
    static SLASHES: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(&format!("(?:/|{ESCAPED_SLASH}){{2}}")));
    SLASHES.find(address).map_or(0, |slashes| slashes.end())
}

fn address_around(text: &str, slashes: Range<usize>) -> Option<Range<usize>> {
    let (before, host) = (&text[..slashes.start], leading_host(&text[slashes.end..]));
    if host.is_empty() {
        return None;
    }
    let end = slashes.end + host.len();
    if let Some(before) = without_colon(before) {
        let is_in_scheme = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'+';
        let scheme_length = before.bytes().rev().take(LONGEST_SCHEME).take_while(is_in_scheme).count();
        return (scheme_length > 0).then_some(before.len() - scheme_length..end);
    }
    let starts_value = before.is_empty() || before.ends_with(['"', '\'', '`', '(', '=']);
    let before_quote = before.strip_suffix(['"', '\'']).unwrap_or(before);
    let is_link = LINK_STARTS.iter().any(|start| before_quote.ends_with(start));
    (is_link || (starts_value && host.contains('.'))).then_some(slashes.start..end)
}

/// `text` without the colon at its end, however that is spelt.
fn without_colon(text: &str) -> Option<&str> {
    static LAST_COLON: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(&format!("{ESCAPED_COLON}$")));
    let tail = text.ceil_char_boundary(text.len().saturating_sub(LONGEST_ESCAPE));
    text.strip_suffix(':').or_else(|| Some(&text[..LAST_COLON.find_at(text, tail)?.start()]))
}

/// The host that `text` starts with, together with its user and port.
fn leading_host(text: &str) -> &str {
    let is_ipv6 = text.bytes().take(LONGEST_USER).find(|byte| b"[/ ".contains(byte)) == Some(b'[');
    let belongs = |c: char| c.is_alphanumeric() || "-._~%:@".contains(c) || (is_ipv6 && "[]".contains(c));
    let mut end = 0;
    while let Some((_, length)) = first_character(&text[end..]).filter(|&(c, _)| belongs(c)) {
        end += length;
    }
    if !first_character(&text[..end]).is_some_and(|(c, _)| c.is_alphanumeric() || "[%_".contains(c)) {
        return "";
    }
    // In prose, the sentence's own punctuation follows.
    text[..end].trim_end_matches(['.', ':'])
}

/// The character that `text` starts with, which may be escaped, and the length of its spelling.
fn first_character(text: &str) -> Option<(char, usize)> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(ESCAPE));
    let first = text.chars().next()?;
    // After `%` and `\x`, only two digits belong to the escape.
    let most = if first == '%' {
        3
    } else if text.starts_with(r"\x") {
        4
    } else {
        text.len()
    };
    let escape = "\\&%".contains(first).then(|| ESCAPES.captures(&text[..text.floor_char_boundary(most)])).flatten();
    let Some(escape) = escape else { return Some((first, first.len_utf8())) };
    let code = match escape.get(1) {
        Some(digits) => u32::from_str_radix(digits.as_str(), 16),
        None => escape[2].parse(),
    };
    Some((char::from_u32(code.ok()?)?, escape[0].len()))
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
            (r"http:\u002F\u002Fa.test\u002Fb", &[r"http:\u002F\u002Fa.test"]),
            ("http&#58;&#x2F;/a&#x2E;test&#47;b", &["http&#58;&#x2F;/a&#x2E;test"]),
            ("?next=https%3A%2F%2Fa.test%2Fab", &["https%3A%2F%2Fa.test"]),
            ("f('//cdn.test/x') <img src=//intranet/x>", &["//cdn.test", "//intranet"]),
            ("select='//a' file:///etc a//b.c // note.txt -//W3C//DTD", &[]),
        ] {
            assert_eq!(addresses(text).into_iter().map(|range| &text[range]).collect::<Vec<_>>(), expected);
        }
    }
}
