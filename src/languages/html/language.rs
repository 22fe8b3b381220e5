//! HTML's answers to the reducer.

use std::ops::Range;

use crate::languages::shared::{self, inline, layout, page};
use crate::syntax::{Builder, Inlining, Kind, Language, LineBreak, Link, Parsed, Punctuation, Seam};

/// What starts or ends raw text, a comment or a CDATA section.
const DELIMITERS: [&str; 10] =
    ["</script", "<script", "</style", "</title", "</textarea", "</noscript", "<!--", "-->", "--!>", "]]>"];
/// No named character reference is longer.
const LONGEST_REFERENCE: usize = 32;

#[derive(Debug)]
pub(crate) struct Html;

impl Language for Html {
    fn parse(&self, builder: &mut Builder, text: &str) {
        super::parse(builder, text);
        crate::languages::shared::anchors::tie(builder, text);
    }

    fn fence(&self) -> &'static str {
        "html"
    }

    fn smallest(&self) -> &'static str {
        "<!DOCTYPE html>"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["html", "htm", "shtml"]
    }

    fn media_types(&self) -> &'static [&'static str] {
        &["text/html"]
    }

    fn declared_encoding<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        page::declared_encoding(bytes)
    }

    fn name_in(&self, kind: Kind, text: &str) -> Range<usize> {
        shared::name_in_markup(kind, text)
    }

    fn punctuation(&self) -> &'static Punctuation {
        &shared::PUNCTUATION
    }

    fn continues_word(&self, next: char) -> bool {
        shared::is_in_identifier(next)
    }

    fn forms_markup(&self, text: &str, seam: Seam) -> bool {
        let (left, right) = text.as_bytes().split_at(seam.offset);
        let Some(&next) = right.first() else { return false };
        let changes_text = !seam.is_between_tokens && (continues_reference(left, next) || opens_tag(left, next));
        // An emptied comment is still one comment.
        let is_empty_comment = left.ends_with(b"<!--") && right.starts_with(b"-->");
        changes_text || (!is_empty_comment && DELIMITERS.iter().any(|it| straddles(text, seam.offset, it)))
    }

    fn inline(&self, host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
        inline::resource(host, link, guest)
    }

    fn line_breaks(&self, file: Parsed<'_>) -> Vec<LineBreak> {
        layout::line_breaks(file)
    }

    fn is_faithful_layout(&self, old: &str, new: &str) -> bool {
        super::dom::is_same_page(old, new)
    }
}

fn continues_reference(left: &[u8], next: u8) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'#';
    let name_length = left.iter().rev().take(LONGEST_REFERENCE).take_while(|&&byte| is_in_name(byte)).count();
    left[..left.len() - name_length].ends_with(b"&") && (is_in_name(next) || next == b';')
}

fn opens_tag(left: &[u8], next: u8) -> bool {
    left.ends_with(b"</") || (left.ends_with(b"<") && (next.is_ascii_alphabetic() || b"/!?".contains(&next)))
}

/// Whether `delimiter` stands in `text` with some of it on each side of `offset`.
fn straddles(text: &str, offset: usize, delimiter: &str) -> bool {
    let starts = offset.saturating_sub(delimiter.len() - 1)..offset;
    let mut candidates = starts.filter_map(|start| text.as_bytes().get(start..start + delimiter.len()));
    candidates.any(|found| found.eq_ignore_ascii_case(delimiter.as_bytes()))
}
