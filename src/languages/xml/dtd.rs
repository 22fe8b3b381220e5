//! The DOCTYPE and the declarations of its internal subset.

use std::ops::Range;
use std::rc::Rc;

use super::Parser;
use super::entities::{self, Entity};
use super::lexical::{self, Cursor, Reference, is_referable_char};
use super::models::{attribute_type, content_model};
use super::namespaces::declared_prefix;
use crate::syntax::{Builder, Coupling, Kind, NodeId};

/// Parameter entities that include each other are followed this far.
const DEEPEST_INCLUSION: usize = 16;

impl<'a> Parser<'a, '_> {
    /// Production 28. Gives the offset after it, or `None` if not even its start can be read.
    pub(super) fn doctype(&mut self, start: usize) -> Option<usize> {
        let mut cursor = self.cursor(start + "<!DOCTYPE".len()..self.text.len());
        cursor.expect_space()?;
        cursor.name()?;
        if self.root.is_some() || self.is_fragment || std::mem::replace(&mut self.entities.has_doctype, true) {
            self.fault(start, "a DOCTYPE that is not before the root element");
        }
        self.builder.open(Kind::Declaration, start..cursor.at);
        let mut ahead = cursor.clone();
        if ahead.space()
            && let Some(Some(url)) = self.external_id(&mut ahead, false)
        {
            let node = self.builder.leaf(Kind::Declaration, cursor.at..ahead.at);
            self.builder.link(node, url);
            self.builder.couple(Coupling::Tight);
            (self.entities.is_partial, self.vocabulary.validates) = (true, true);
            cursor = ahead;
        }
        let before = cursor.at;
        cursor.space();
        if cursor.eat("[") {
            self.builder.open(Kind::Declaration, before..cursor.at);
            self.subset(&mut cursor, 0);
            let end = cursor.at;
            if !cursor.eat("]") {
                self.fault(start, "an internal subset that is never closed");
            }
            self.builder.close_with(end..cursor.at);
            cursor.space();
        }
        if !cursor.eat(">") {
            self.fault(cursor.at, "a DOCTYPE that does not end with >");
        }
        self.builder.close_with(cursor.at..cursor.at);
        Some(cursor.at)
    }

    /// Production 28b, up to `]` or the end.
    fn subset(&mut self, cursor: &mut Cursor<'a>, depth: usize) {
        let mut recoveries = 0;
        loop {
            let start = cursor.at;
            cursor.space();
            self.builder.characters(self.text, start..cursor.at);
            if cursor.rest().is_empty() || cursor.rest().starts_with(']') {
                return;
            }
            let start = cursor.at;
            if self.subset_item(cursor, depth).is_none() {
                recoveries += 1;
                cursor.at = start;
                if recoveries > super::MOST_RECOVERIES || cursor.through(">").is_none() {
                    cursor.at = self.text.len();
                }
                self.opaque(start..cursor.at, "a declaration that is not valid");
            }
        }
    }

    /// Adds no node unless it succeeds.
    fn subset_item(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        let start = cursor.at;
        if cursor.eat("<!--") {
            cursor.through("-->")?;
            self.comment(start..cursor.at);
        } else if cursor.eat("<?") {
            cursor.through("?>")?;
            self.instruction(start..cursor.at);
        } else if cursor.eat("%") {
            let name = cursor.name()?;
            cursor.expect(";")?;
            self.parameter_reference(name, start..cursor.at, depth);
        } else if cursor.eat("<!ENTITY") {
            self.entity_declaration(cursor, start)?;
        } else if cursor.eat("<!ATTLIST") {
            self.attribute_list(cursor, start)?;
        } else {
            let is_element = cursor.eat("<!ELEMENT");
            if !is_element {
                cursor.expect("<!NOTATION")?;
            }
            cursor.expect_space()?;
            let name = cursor.name()?;
            cursor.expect_space()?;
            if is_element {
                content_model(cursor)?;
                self.vocabulary.validates = true;
                self.builder.couple(Coupling::Tight);
            } else {
                self.external_id(cursor, true)?;
                self.forbid_colon(name, start);
            }
            end_declaration(cursor)?;
            let node = self.builder.leaf(Kind::Declaration, start..cursor.at);
            if is_element {
                self.vocabulary.declare(self.builder, node, name, "");
            }
        }
        Some(())
    }

    fn forbid_colon(&mut self, name: &str, at: usize) {
        if name.contains(':') {
            self.namespace_fault(at, "a colon in the name of an entity or notation");
        }
    }

    /// Well-formedness constraint: PE Between Declarations.
    fn parameter_reference(&mut self, name: &str, range: Range<usize>, depth: usize) {
        let node = self.builder.leaf(Kind::Reference, range.clone());
        self.builder.mention(entities::symbol(self.builder, &format!("%{name}")), node, range.clone());
        self.entities.included.push(format!("%{name}"));
        self.entities.is_partial = true;
        // A second reading declares nothing new, so each text is read once, and a bomb stays small.
        let read = self.entities.parameters.get_mut(name).map(|entity| std::mem::replace(entity, Entity::External));
        match read {
            None if self.entities.standalone => self.fault(range.start, "an entity that is not declared"),
            Some(Entity::Internal(text)) if depth < DEEPEST_INCLUSION => {
                let (declared, included) = (self.entities.declared.len(), self.entities.included.len());
                let mut builder = Builder::new(&super::Xml, text.len(), 0, true);
                let mut parser = Parser::new(&mut builder, &text);
                (parser.xml11, parser.entities) = (self.xml11, std::mem::take(&mut self.entities));
                let mut cursor = parser.cursor(0..text.len());
                parser.subset(&mut cursor, depth + 1);
                self.entities = parser.entities;
                // The text has no nodes of its own, so the reference stands for what it declares and includes.
                for name in &self.entities.declared[declared..] {
                    self.builder.define(entities::symbol(self.builder, name), node, true);
                }
                for name in &self.entities.included[included..] {
                    self.builder.mention(entities::symbol(self.builder, name), node, range.clone());
                }
                if builder.faults().ill_formed.is_some()
                    || !cursor.rest().is_empty()
                    || text.contains(&self.text[range.clone()])
                {
                    self.fault(range.start, "a parameter entity that does not hold whole declarations");
                }
            }
            _ => {}
        }
    }

    /// Productions 75 and 83. Gives the system identifier, which a notation may lack.
    fn external_id(&self, cursor: &mut Cursor<'a>, is_notation: bool) -> Option<Option<&'a str>> {
        if cursor.eat("PUBLIC") {
            cursor.expect_space()?;
            let is_allowed = |c: char| {
                c.is_ascii_alphanumeric()
                    || " \r\n-'()+,./:=?;!*#@$_%".contains(c)
                    || (self.xml11 && matches!(c, '\u{85}' | '\u{2028}'))
            };
            self.text[cursor.quoted()?].chars().all(is_allowed).then_some(())?;
            let mut ahead = cursor.clone();
            if is_notation && !(ahead.space() && ahead.quoted().is_some()) {
                return Some(None);
            }
        } else {
            cursor.expect("SYSTEM")?;
        }
        cursor.expect_space()?;
        Some(Some(&self.text[cursor.quoted()?]))
    }

    /// Production 70.
    fn entity_declaration(&mut self, cursor: &mut Cursor<'a>, start: usize) -> Option<()> {
        cursor.expect_space()?;
        let is_parameter = cursor.eat("%");
        if is_parameter {
            cursor.expect_space()?;
        }
        let name = cursor.name()?;
        cursor.expect_space()?;
        let (value, mut url) = (cursor.quoted(), None);
        let entity = match &value {
            Some(value) => Entity::Internal(self.replacement_text(&self.text[value.clone()])?),
            None => {
                url = self.external_id(cursor, false)?;
                if cursor.space() && !is_parameter && cursor.eat("NDATA") {
                    cursor.expect_space()?;
                    cursor.name()?;
                    Entity::Unparsed
                } else {
                    Entity::External
                }
            }
        };
        end_declaration(cursor)?;
        self.forbid_colon(name, start);
        let node = self.builder.open(Kind::Declaration, start..cursor.at);
        let full_name = format!("{}{name}", if is_parameter { "%" } else { "" });
        let symbol = entities::symbol(self.builder, &full_name);
        self.entities.declared.push(full_name);
        // An unparsed entity is named by attribute values, and a parameter entity can steer the external subset.
        self.builder.define(symbol, node, is_parameter || matches!(entity, Entity::Unparsed));
        if let Some(url) = url {
            self.builder.link(node, url);
        }
        if let Some(value) = value {
            self.entity_value(value, node);
        }
        self.builder.close();
        let table = if is_parameter { &mut self.entities.parameters } else { &mut self.entities.general };
        table.entry(name.to_owned()).or_insert(entity);
        Some(())
    }

    fn entity_value(&mut self, value: Range<usize>, declaration: NodeId) {
        self.builder[declaration].inner = self.builder.span(value.clone());
        let node = self.builder.textual(Kind::Value, value.clone(), value.clone());
        for (at, _) in self.text[value.clone()].match_indices('&') {
            let at = value.start + at;
            if let Some((Reference::Entity(name), length)) = lexical::reference(&self.text[at..value.end]) {
                self.builder.mention(entities::symbol(self.builder, name), node, at..at + length);
            }
        }
    }

    /// Production 9 and section 4.5. Well-formedness constraint: PEs in Internal Subset.
    fn replacement_text(&self, mut literal: &str) -> Option<String> {
        let mut text = String::new();
        while let Some(at) = literal.find(['&', '%']) {
            let (found, length) = lexical::reference(&literal[at..])?;
            text += &literal[..at];
            match found {
                Reference::Character(c) => text.push(Some(c).filter(|&c| is_referable_char(c, self.xml11))?),
                _ => text += &literal[at..at + length],
            }
            literal = &literal[at + length..];
        }
        Some(text + literal)
    }

    /// Production 52.
    fn attribute_list(&mut self, cursor: &mut Cursor<'a>, start: usize) -> Option<()> {
        cursor.expect_space()?;
        let element = cursor.name()?;
        let mut definitions = Vec::new();
        while end_declaration(&mut cursor.clone()).is_none() {
            let from = cursor.at;
            cursor.expect_space()?;
            let name = cursor.name()?;
            cursor.expect_space()?;
            let is_cdata = attribute_type(cursor)?;
            cursor.expect_space()?;
            let mut default = None;
            if !(cursor.eat("#REQUIRED") || cursor.eat("#IMPLIED")) {
                if cursor.eat("#FIXED") {
                    cursor.expect_space()?;
                }
                default = Some(cursor.quoted().filter(|value| !self.text[value.clone()].contains('<'))?);
            }
            definitions.push((from..cursor.at, name, is_cdata, default));
        }
        end_declaration(cursor)?;
        let list = self.builder.open(Kind::Declaration, start..cursor.at);

        for (range, name, is_cdata, default) in definitions {
            let node = self.builder.leaf(Kind::Declaration, range);
            if !is_cdata {
                self.entities.tokenized.insert((element.to_owned(), name.to_owned()));
            }
            // A default has an effect wherever the element stands.
            let used_by = if default.is_some() { "" } else { name };
            self.vocabulary.declare(self.builder, list, element, used_by);
            match default {
                Some(default) => self.attribute_default(element, name, default, node),
                None => self.vocabulary.declare(self.builder, node, element, name),
            }
        }
        self.builder.close();
        Some(())
    }

    fn attribute_default(&mut self, element: &str, name: &str, value: Range<usize>, node: NodeId) {
        for (at, _) in self.text[value.clone()].match_indices('&') {
            let at = value.start + at;
            let found = lexical::reference(&self.text[at..value.end]);
            self.reference(at..at + found.as_ref().map_or(1, |(_, length)| *length), node, true);
            if let Some((Reference::Entity(name), _)) = found
                && !self.entities.general.contains_key(name)
                && (!self.entities.is_partial || self.entities.standalone)
            {
                self.fault(at, "an entity that is used before it is declared");
            }
        }
        if let Some(prefix) = declared_prefix(name) {
            let uri = self.entities.normalized(element, name, &self.text[value]);
            self.entities.defaults.entry(element.to_owned()).or_default().push((prefix.to_owned(), uri));
        } else if name.contains(':') {
            let defaults = Rc::make_mut(&mut self.entities.prefixed_defaults).entry(element.to_owned()).or_default();
            defaults.push(name.to_owned());
        }
    }
}

fn end_declaration(cursor: &mut Cursor<'_>) -> Option<()> {
    cursor.space();
    cursor.expect(">")
}
