//! HTML as a tree of its source: html5ever decides what nests in what, and no tag is added or moved.

mod attributes;
mod dom;
mod language;
mod nesting;
mod scanner;

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub(super) use self::language::Html;
use self::nesting::{Content, Handle, Nesting};
use self::scanner::{Markup, Tag};
use super::shared::page::Code;
use crate::syntax::{Builder, Coupling, Flags, Kind, Shape, reference_length};

/// The tree builder's time grows with the square of the depth, so deeper tags are paired by name.
/// Browsers stop nesting at the same depth.
const DEEPEST_NESTING: usize = 512;

const VOID: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const RAW: [&str; 9] = ["script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes", "noscript"];

struct Open<'a> {
    name: Cow<'a, str>,
    /// `None` below the deepest nesting.
    handle: Option<Handle>,
    language: Option<Code>,
}

struct Parser<'a, 'b> {
    builder: &'b mut Builder,
    text: &'a str,
    nesting: Nesting,
    open: Vec<Open<'a>>,
    /// How many elements of each name are open below the deepest nesting.
    deep_names: FxHashMap<Cow<'a, str>, usize>,
}

pub(super) fn parse(builder: &mut Builder, text: &str) {
    builder.couple(Coupling::Loose);
    let mut parser =
        Parser { builder, text, nesting: Nesting::new(), open: Vec::new(), deep_names: FxHashMap::default() };
    let mut at = 0;
    while let Some(start) = scanner::next_markup(text, at) {
        parser.characters(at..start);
        at = parser.markup(start);
    }
    parser.characters(at..text.len());
    while !parser.open.is_empty() {
        parser.close(text.len()..text.len());
    }
}

impl<'a> Parser<'a, '_> {
    fn close(&mut self, end_tag: Range<usize>) {
        if let Some(Open { name, handle: None, .. }) = self.open.pop() {
            self.deep_names.entry(name).and_modify(|count| *count -= 1);
        }
        self.builder.close_with(end_tag);
    }

    /// How many of our open elements the tree builder still has open.
    fn still_open(&mut self) -> usize {
        let nested = &self.open[..self.open.len().min(DEEPEST_NESTING)];
        let last = nested.iter().rposition(|open| open.handle.as_ref().is_some_and(|it| self.nesting.is_open(it)));
        last.map_or(0, |last| if last + 1 == nested.len() { self.open.len() } else { last + 1 })
    }

    fn close_down_to(&mut self, depth: usize, at: usize) {
        while self.open.len() > depth {
            self.close(at..at);
        }
    }

    fn characters(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let is_blank = self.text[range.clone()].trim_ascii().is_empty();
        if self.open.len() < DEEPEST_NESTING {
            self.nesting.text(is_blank);
            let depth = self.still_open();
            self.close_down_to(depth, range.start);
        }
        if !is_blank && self.code(range.clone()) {
            return;
        }
        let mut plain = range.start;
        for at in memchr::memchr_iter(b'&', self.text[range.clone()].as_bytes()).map(|at| range.start + at) {
            if let Some(length) = reference_length(&self.text[at..range.end]) {
                self.builder.characters(self.text, plain..at);
                plain = at + length;
                self.builder.leaf(Kind::Reference, at..plain);
            }
        }
        self.builder.characters(self.text, plain..range.end);
    }

    /// Reads the content of a script or style element, if that is what is open.
    fn code(&mut self, range: Range<usize>) -> bool {
        let Some(language) = self.open.last().and_then(|open| open.language) else { return false };
        self.builder.open(Kind::Code, range.clone());
        self.builder
            .embed(&crate::syntax::Embedded::verbatim(self.text, range), |builder, code| language.parse(builder, code));
        self.builder.close();
        true
    }

    /// Gives the offset to go on from.
    fn markup(&mut self, start: usize) -> usize {
        let (markup, end) = scanner::markup(self.text, start, || self.nesting.is_foreign());
        match markup {
            Markup::Tag(tag) if tag.is_end => self.end_tag(&tag, start..end),
            Markup::Tag(tag) => return self.start_tag(tag, start..end),
            Markup::Comment(inner) => _ = self.builder.textual(Kind::Comment, start..end, inner),
            Markup::Cdata(inner) => {
                let node = self.builder.open(Kind::Cdata, start..end);
                if !self.code(inner.clone()) {
                    self.builder.set_text(node, inner);
                }
                self.builder.close();
            }
            Markup::Doctype => {
                self.nesting.doctype();
                self.builder.open(Kind::Declaration, start..end);
                let head = self.text[start..end].to_ascii_lowercase();
                if let Some(at) = head.find(" public").or_else(|| head.find(" system")).filter(|_| head.ends_with('>'))
                {
                    self.builder.leaf(Kind::Declaration, start + at..end - 1);
                }
                self.builder.close();
            }
            Markup::Bogus => _ = self.builder.leaf(Kind::Instruction, start..end),
        }
        end
    }

    fn start_tag(&mut self, tag: Tag<'a>, range: Range<usize>) -> usize {
        let name = &*tag.name;
        let (handle, content, stays_open) = if self.open.len() < DEEPEST_NESTING {
            let (handle, content) = self.nesting.tag(&tag, self.text);
            let depth = self.still_open();
            self.close_down_to(depth, range.start);
            let stays_open = handle.as_ref().is_some_and(|handle| self.nesting.is_open(handle));
            (handle, content, stays_open)
        } else {
            (None, if RAW.contains(&name) { Content::RawText } else { Content::Markup }, !VOID.contains(&name))
        };
        let node = self.builder.open(Kind::Element, range.clone());
        self.builder[node].shape = Shape::Element;
        if matches!(name, "html" | "head" | "body") {
            self.builder[node].set(Flags::FRAME);
        }
        let language = attributes::add(self.builder, self.text, &tag, node);
        if tag.attributes.iter().any(|attribute| attribute.name == attributes::SHADOW_ROOT) {
            // Out of its host, a shadow root would become that of the next element up.
            let host = self.builder[node].parent;
            self.builder[host].unset(Flags::UNWRAPS);
        }
        if !stays_open {
            self.builder.close_with(range.end..range.end);
            return range.end;
        }
        let end = match content {
            Content::Markup => range.end,
            Content::RawText => scanner::raw_text_end(self.text, range.end, name),
            Content::Plain => self.text.len(),
        };
        // Raw text that came out of its element would turn into tags.
        if language.is_none() && !self.text[range.end..end].contains('<') {
            self.builder[node].set(Flags::UNWRAPS);
        }
        if handle.is_none() {
            *self.deep_names.entry(tag.name.clone()).or_default() += 1;
        }
        self.open.push(Open { name: tag.name, handle, language });
        if self.text[range.end..end].trim_ascii().is_empty() || !self.code(range.end..end) {
            self.builder.characters(self.text, range.end..end);
        }
        end
    }

    fn end_tag(&mut self, tag: &Tag<'a>, range: Range<usize>) {
        let is_heading = |name: &str| matches!(name.as_bytes(), [b'h', b'1'..=b'6']);
        let is_partner = |open: &Open<'_>| open.name == tag.name || (is_heading(&open.name) && is_heading(&tag.name));
        let depth = if self.deep_names.get(&tag.name).is_some_and(|&count| count > 0) {
            self.open.iter().rposition(is_partner).unwrap_or(self.open.len())
        } else {
            self.nesting.tag(tag, self.text);
            // These two close nothing for the tree builder, yet belong to their start tags.
            let frame = matches!(&*tag.name, "body" | "html").then(|| self.open.iter().take(2).position(is_partner));
            frame.flatten().unwrap_or_else(|| self.still_open())
        };
        match self.open[depth..].iter().position(is_partner) {
            Some(partner) => {
                self.close_down_to(depth + partner + 1, range.start);
                self.close(range.clone());
                self.close_down_to(depth, range.end);
            }
            None => {
                self.close_down_to(depth, range.start);
                self.builder.leaf(Kind::Opaque, range);
            }
        }
    }
}
