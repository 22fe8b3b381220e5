//! XML: quick-xml finds the markup, and the rules of well-formedness are checked here.
//!
//! Ill-formed text gets the structure that it has, with opaque leaves for the rest.

mod dtd;
mod element;
mod entities;
mod inline;
pub(super) mod kinds;
mod language;
pub(super) mod lexical;
mod models;
mod namespaces;
mod package;
pub(super) mod passes;
mod prolog;
mod schema;
pub(super) mod tag;
mod vocabularies;
mod vocabulary;

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use self::entities::Entities;
pub(super) use self::language::{Dialect, Xml};
use self::lexical::{Cursor, escaped_character, first_illegal_char};
pub(super) use self::namespaces::Namespaces;
use self::vocabulary::{Role, Vocabulary};
use super::shared::anchors;
use super::xslt::Stylesheet;
use crate::syntax::{Builder, Flags, Kind, NodeId, Removal};

/// Markup that is never closed costs a scan to the end of the text, so only this many are tried.
const MOST_RECOVERIES: usize = 64;
/// In a value or run of text with more references than this, those to characters get no nodes of their
/// own. A node takes several times the memory of one, and text is never cut within a reference.
const MOST_REFERENCE_NODES: usize = 64;

pub(super) fn parse(builder: &mut Builder, text: &str, stylesheet: Option<Stylesheet>) {
    let mut parser = Parser::new(builder, text);
    parser.vocabulary.is_stylesheet = stylesheet.is_some();
    parser.stylesheet = stylesheet;
    let start = parser.declaration();
    if let Some(at) = first_illegal_char(text, parser.xml11) {
        parser.fault(at, "a character that XML does not allow");
    }
    parser.content(start);
    if parser.root.is_none() {
        parser.fault(text.len(), "no root element");
    }
    parser.check_entities();
    parser.vocabulary.finish(parser.builder, text);
    if !parser.vocabulary.is_stylesheet {
        anchors::tie(parser.builder, text);
    }
    // The root may go only if the document is not well-formed from there on.
    if let (Some(root), Some((first_fault, _))) = (parser.root, builder.faults().ill_formed)
        && first_fault >= builder[root].span.start
    {
        builder[root].removal = Removal::Cut;
    }
}

fn has_many_references(text: &str) -> bool {
    memchr::memchr_iter(b'&', text.as_bytes()).nth(MOST_REFERENCE_NODES).is_some()
}

struct Open<'a> {
    name: &'a str,
    role: Role,
    /// Its `xml:base`.
    base: Option<&'a str>,
}

struct Parser<'a, 'b> {
    builder: &'b mut Builder,
    text: &'a str,
    xml11: bool,
    /// Reading an entity's replacement text, which needs no single root.
    is_fragment: bool,
    root: Option<NodeId>,
    /// Whether the current run of text has many references. `None` before its first.
    has_many_references: Option<bool>,
    open: Vec<Open<'a>>,
    /// How many elements of each name are open. Counted only after a mismatch, to find strays fast.
    open_names: Option<FxHashMap<&'a str, usize>>,
    namespaces: Namespaces,
    entities: Entities,
    vocabulary: Vocabulary<'a>,
    stylesheet: Option<Stylesheet>,
}

impl<'a, 'b> Parser<'a, 'b> {
    fn new(builder: &'b mut Builder, text: &'a str) -> Self {
        Self {
            builder,
            text,
            xml11: false,
            is_fragment: false,
            root: None,
            has_many_references: None,
            open: Vec::new(),
            open_names: None,
            namespaces: Namespaces::default(),
            entities: Entities::default(),
            vocabulary: Vocabulary::default(),
            stylesheet: None,
        }
    }

    fn fault(&mut self, at: usize, what: &'static str) {
        self.builder.faults().ill_formed.get_or_insert((at as u32, what));
    }

    fn namespace_fault(&mut self, at: usize, what: &'static str) {
        self.builder.faults().namespace.get_or_insert((at as u32, what));
    }

    fn cursor(&self, range: Range<usize>) -> Cursor<'a> {
        Cursor::new(self.text, range, self.xml11)
    }

    fn opaque(&mut self, range: Range<usize>, what: &'static str) {
        self.fault(range.start, what);
        // Within a tag, the space before it keeps it apart from the name.
        let inner = range.start + usize::from(self.text[range.clone()].starts_with(|c: char| c.is_ascii_whitespace()))
            ..range.end;
        self.builder.textual(Kind::Opaque, range, inner);
    }

    fn is_outside_root(&self) -> bool {
        self.open.is_empty() && !self.is_fragment
    }

    fn content(&mut self, mut at: usize) {
        let (text, mut recoveries) = (self.text, 0);
        while at < text.len() {
            at = self.events(at).unwrap_or_else(|broken| {
                recoveries += 1;
                let next = text[broken + 1..].find('<').filter(|_| recoveries < MOST_RECOVERIES);
                let end = next.map_or(text.len(), |next| broken + 1 + next);
                self.opaque(broken..end, "markup that is not closed or not understood");
                end
            });
        }
        while !self.open.is_empty() {
            self.fault(self.builder[self.builder.current()].span.start as usize, "an element that is never closed");
            self.close(text.len()..text.len());
        }
    }

    /// Reads from `base` until quick-xml must start afresh. An error gives the offset of a `<`.
    fn events(&mut self, base: usize) -> Result<usize, usize> {
        let text = self.text;
        if text[base..].starts_with('\u{FEFF}') {
            // quick-xml would skip it without counting it.
            self.characters(base..base + 3);
            return Ok(base + 3);
        }
        let mut reader = Reader::from_str(&text[base..]);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
        let mut start = base;
        loop {
            if text[start..].starts_with("<!DOCTYPE") {
                return self.doctype(start).ok_or(start);
            }
            let event = reader.read_event();
            let end = base + reader.buffer_position() as usize;
            let range = start..end;
            if !matches!(event, Ok(Event::Text(_) | Event::GeneralRef(_))) {
                self.has_many_references = None;
            }
            match event {
                Ok(Event::Eof) => return Ok(text.len()),
                Ok(Event::Start(_)) => self.start_tag(range, false).ok_or(start)?,
                Ok(Event::Empty(_)) => self.start_tag(range, true).ok_or(start)?,
                Ok(Event::End(_)) => self.end_tag(range),
                Ok(Event::Text(_)) => self.characters(range),
                Ok(Event::GeneralRef(_)) => self.content_reference(range),
                Ok(Event::CData(_)) => self.cdata(range),
                Ok(Event::Comment(_)) if range.len() >= "<!---->".len() => self.comment(range),
                Ok(Event::PI(_) | Event::Decl(_)) if range.len() >= "<??>".len() => self.instruction(range),
                _ if text[start..].starts_with('<') => return Err(start),
                _ => {
                    let end = text[start..].find('<').map_or(text.len(), |next| start + next);
                    self.characters(start..end);
                    return Ok(end);
                }
            }
            start = end;
        }
    }

    fn characters(&mut self, range: Range<usize>) {
        let mut cursor = self.cursor(range.clone());
        cursor.space();
        let rest = cursor.rest();
        if !rest.is_empty() {
            if rest.contains('&') {
                self.fault(cursor.at, "an & that starts no reference");
            } else if rest.contains(']') && rest.contains("]]>") {
                self.fault(cursor.at, "]]> in text");
            } else if self.is_outside_root() {
                self.fault(cursor.at, "text outside the root element");
            }
            if self.embedded_content(range.clone(), range.clone()) {
                return;
            }
        }
        if self.has_many_references == Some(true) {
            self.builder.continue_text(range);
        } else {
            self.builder.characters(self.text, range);
        }
    }

    fn content_reference(&mut self, range: Range<usize>) {
        if self.is_outside_root() {
            self.fault(range.start, "a reference outside the root element");
        }
        let text = self.text;
        let is_one_of_many = *self.has_many_references.get_or_insert_with(|| {
            let rest = &text[range.start..];
            has_many_references(&rest[..rest.find('<').unwrap_or(rest.len())])
        });
        let node = if self.is_read_as_code(range.start) {
            self.builder.current()
        } else if is_one_of_many && escaped_character(&self.text[range.clone()]).is_some() {
            self.builder.continue_text(range.clone())
        } else {
            self.builder.leaf(Kind::Reference, range.clone())
        };
        self.reference(range, node, false);
    }

    fn cdata(&mut self, range: Range<usize>) {
        if self.is_outside_root() || !self.text[range.start..].starts_with("<![CDATA[") {
            return self.opaque(range, "a misplaced or misspelt CDATA section");
        }
        let inner = range.start + "<![CDATA[".len()..range.end - "]]>".len();
        let node = self.builder.open(Kind::Cdata, range.clone());
        self.builder[node].inner = self.builder.span(inner.clone());
        self.builder[node].set(Flags::UNWRAPS);
        if !self.embedded_content(range, inner.clone()) {
            self.builder.set_text(node, inner);
        }
        self.builder.close();
    }

    /// Production 15.
    fn comment(&mut self, range: Range<usize>) {
        let inner = range.start + "<!--".len()..range.end - "-->".len();
        if self.text[inner.start..=inner.end].contains("--") {
            self.fault(range.start, "-- inside a comment");
        }
        self.builder.textual(Kind::Comment, range, inner);
    }

    /// Productions 16 and 17.
    fn instruction(&mut self, range: Range<usize>) {
        let end = range.end - "?>".len();
        let mut cursor = self.cursor(range.start + "<?".len()..end);
        let target = cursor.name().unwrap_or_default();
        if target.is_empty() || !(cursor.space() || cursor.rest().is_empty()) {
            self.fault(range.start, "a processing instruction without a target");
        } else if target.eq_ignore_ascii_case("xml") {
            self.fault(range.start, "an XML declaration that is not at the very start");
        } else if target.contains(':') {
            self.namespace_fault(range.start, "a colon in a processing instruction's target");
        }
        let (attributes, junk) = tag::attributes(self.text, self.cursor(cursor.at.saturating_sub(1)..end));
        let node = self.builder.open(Kind::Instruction, range);
        if attributes.is_empty() || junk.is_some() {
            self.builder.set_text(node, cursor.at..end);
        }
        // What is written like attributes is cut like attributes, so that its quotes stay paired.
        for attribute in attributes.iter().filter(|_| junk.is_none()) {
            self.builder.textual(Kind::Declaration, attribute.range.clone(), attribute.value_range.clone());
        }
        self.builder.close();
        if target == "xml-stylesheet" {
            attributes.iter().filter(|a| a.name == "href").for_each(|href| self.builder.link(node, href.value));
        }
    }
}
