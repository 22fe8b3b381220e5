//! Finds HTML's tags, comments and raw text by the rules of its tokenizer, with their ranges.

use std::borrow::Cow;
use std::ops::Range;

pub(super) struct Attribute<'a> {
    /// From the white space before the name to the end of the value.
    pub range: Range<usize>,
    /// In lower case.
    pub name: Cow<'a, str>,
    pub value: Option<Range<usize>>,
    pub is_quoted: bool,
}

pub(super) struct Tag<'a> {
    /// In lower case.
    pub name: Cow<'a, str>,
    pub is_end: bool,
    pub is_self_closing: bool,
    pub attributes: Vec<Attribute<'a>>,
}

pub(super) enum Markup<'a> {
    Tag(Tag<'a>),
    Comment(Range<usize>),
    Cdata(Range<usize>),
    Doctype,
    /// Read as a comment or dropped, such as `<?pi?>` or a tag that the text ends in.
    Bogus,
}

/// The first `<` from `at` on that starts markup.
pub(super) fn next_markup(text: &str, at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'<', &bytes[at..]).map(|found| at + found).find(|&found| match &bytes[found + 1..] {
        [b'/', _, ..] | [b'!' | b'?', ..] => true,
        rest => rest.first().is_some_and(u8::is_ascii_alphabetic),
    })
}

fn has_prefix(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// The markup that starts at `start`, and its end.
pub(super) fn markup(text: &str, start: usize, is_foreign: impl Fn() -> bool) -> (Markup<'_>, usize) {
    let rest = &text.as_bytes()[start..];
    let through = |from: usize, end: &str| match text[from..].find(end) {
        Some(found) => (from..from + found, from + found + end.len()),
        None => (from..text.len(), text.len()),
    };
    match rest {
        [b'<', b'!', b'-', b'-', ..] => comment(text, start),
        _ if rest.starts_with(b"<![CDATA[") && is_foreign() => {
            let (inner, end) = through(start + "<![CDATA[".len(), "]]>");
            (Markup::Cdata(inner), end)
        }
        [b'<', b'/', first, ..] | [b'<', first, ..] if first.is_ascii_alphabetic() => {
            tag(text, start).map_or((Markup::Bogus, text.len()), |(tag, end)| (Markup::Tag(tag), end))
        }
        _ => (if has_prefix(rest, "<!doctype") { Markup::Doctype } else { Markup::Bogus }, through(start, ">").1),
    }
}

fn comment(text: &str, start: usize) -> (Markup<'_>, usize) {
    let (bytes, inner) = (text.as_bytes(), start + "<!--".len());
    for close in memchr::memchr_iter(b'>', &bytes[inner..]).map(|found| inner + found) {
        if bytes[..close].ends_with(b"--") {
            return (Markup::Comment(inner..inner.max(close - 2)), close + 1);
        } else if bytes[inner..close].ends_with(b"--!") {
            return (Markup::Comment(inner..close - 3), close + 1);
        }
    }
    (Markup::Comment(inner..text.len()), text.len())
}

fn until(bytes: &[u8], from: usize, stop: impl Fn(u8) -> bool) -> Option<usize> {
    Some(from + bytes[from..].iter().position(|&byte| stop(byte))?)
}

fn in_lower_case(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

/// `None` if the text ends within the tag.
fn tag(text: &str, start: usize) -> Option<(Tag<'_>, usize)> {
    let bytes = text.as_bytes();
    let ends_name = |byte: u8| byte.is_ascii_whitespace() || byte == b'/' || byte == b'>';
    let is_end = bytes[start + 1] == b'/';
    let name_start = start + 1 + usize::from(is_end);
    let mut at = until(bytes, name_start, ends_name)?;
    let (name, mut attributes) = (in_lower_case(&text[name_start..at]), Vec::new());
    loop {
        let first = until(bytes, at, |byte| !byte.is_ascii_whitespace() && byte != b'/')?;
        if bytes[first] == b'>' {
            let is_self_closing = first > at && bytes[first - 1] == b'/';
            return Some((Tag { name, is_end, is_self_closing, attributes }, first + 1));
        }
        let name_end = until(bytes, first + 1, |byte| ends_name(byte) || byte == b'=')?;
        let name = in_lower_case(&text[first..name_end]);
        let mut attribute = Attribute { range: at..name_end, name, value: None, is_quoted: false };
        let equals = until(bytes, name_end, |byte| !byte.is_ascii_whitespace())?;
        if bytes[equals] == b'=' {
            let open = until(bytes, equals + 1, |byte| !byte.is_ascii_whitespace())?;
            attribute.is_quoted = matches!(bytes[open], b'"' | b'\'');
            let value = match attribute.is_quoted {
                true => open + 1..open + 1 + memchr::memchr(bytes[open], &bytes[open + 1..])?,
                false => open..until(bytes, open, |byte| byte.is_ascii_whitespace() || byte == b'>')?,
            };
            attribute.range.end = value.end + usize::from(attribute.is_quoted);
            attribute.value = Some(value);
        }
        at = attribute.range.end;
        attributes.push(attribute);
    }
}

/// Where the raw text of a `name` element that starts at `from` ends.
pub(super) fn raw_text_end(text: &str, from: usize, name: &str) -> usize {
    let bytes = text.as_bytes();
    let is_tag = |at: usize, opener: &str| {
        has_prefix(&bytes[at..], opener)
            && has_prefix(&bytes[at + opener.len()..], name)
            && bytes.get(at + opener.len() + name.len()).is_some_and(|byte| b" \t\r\n\x0C/>".contains(byte))
    };
    // In a script, `<!--` and then `<script` hide one end tag.
    let (mut is_escaped, mut is_hidden) = (false, false);
    for at in memchr::memchr2_iter(b'<', b'>', &bytes[from..]).map(|found| from + found) {
        if bytes[at] == b'>' {
            if bytes[from..at].ends_with(b"--") {
                (is_escaped, is_hidden) = (false, false);
            }
        } else if is_tag(at, "</") {
            if !std::mem::take(&mut is_hidden) {
                return at;
            }
        } else if name == "script" {
            is_hidden |= is_escaped && is_tag(at, "<");
            is_escaped |= bytes[at..].starts_with(b"<!--");
        }
    }
    text.len()
}
