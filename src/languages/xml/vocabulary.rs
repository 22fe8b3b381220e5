//! What well-known XML vocabularies add: scripts and styles, links, schema components and IDs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexical::{escaped_character, split_name};
use super::tag::{Attribute, Tag};
use super::{Namespaces, Parser, kinds, package, schema, vocabularies};
use crate::languages::shared::page::{self, Code};
use crate::syntax::{Builder, Embedded, Kind, NodeId, Space, Symbol};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Data,
    /// An element of XHTML, SVG or MathML, whose `href` only navigates.
    Page,
    /// The same, but it loads what it links to.
    Loader,
    Code(Code),
    Include,
    /// An entry of a package's relationships, content types or manifest.
    PackageEntry,
    /// An element of a vocabulary whose rules are known.
    Ruled,
    /// The root of an XML Schema.
    Schema,
    /// An element of an XML Schema, with the sort of component that its `name` or `ref` means.
    Component(&'static str),
}

#[derive(Default)]
pub(super) struct Vocabulary<'a> {
    /// There is a DTD, so an ID must stay for as long as something refers to it.
    pub validates: bool,
    /// In a stylesheet, the elements of a package or of a known vocabulary are only pieces of its result.
    pub is_stylesheet: bool,
    pub root: kinds::Root<'a>,
    package: package::Entries<'a>,
    has_declarations: bool,
    ids: FxHashSet<&'a str>,
    /// Values that may refer to an ID, with their elements and attributes.
    values: Vec<(&'a str, NodeId, NodeId)>,
    reader: vocabularies::Reader<'a>,
    /// The end of the text that has been read as code.
    code_end: usize,
}

impl<'a> Vocabulary<'a> {
    /// Notes the declaration of an element, or of one of its attributes.
    pub fn declare(&mut self, builder: &mut Builder, node: NodeId, element: &str, attribute: &str) {
        self.has_declarations = true;
        builder.define(markup_symbol(builder, element, attribute), node, false);
    }

    pub fn enter(
        &mut self,
        builder: &mut Builder,
        tag: &Tag<'a>,
        node: NodeId,
        namespaces: &Namespaces,
        parent: Option<Role>,
    ) -> Role {
        if self.has_declarations {
            let start = tag.range.start..tag.range.start + 1;
            for attribute in tag.attributes.iter().map(|attribute| attribute.name).chain([""]) {
                builder.mention(markup_symbol(builder, tag.name, attribute), node, start.clone());
            }
        }
        let (prefix, local) = split_name(tag.name);
        if parent.is_none() && !self.is_stylesheet {
            self.root = kinds::Root::enter(builder, tag, node, namespaces.uri(prefix));
        }
        let is_page = match namespaces.uri(prefix) {
            Some(schema::NAMESPACE) => return schema::enter(builder, tag, node, parent, namespaces),
            Some("http://www.w3.org/2001/XInclude") => return Role::Include,
            Some(kinds::XHTML | kinds::SVG | "http://www.w3.org/1998/Math/MathML") => true,
            Some(uri)
                if !self.is_stylesheet
                    && let Some(rules) = vocabularies::of_namespace(uri) =>
            {
                self.reader.enter(builder, rules, tag, node, namespaces);
                return Role::Ruled;
            }
            Some(uri)
                if !self.is_stylesheet
                    && self.package.enter(builder, tag, node, uri, parent == Some(Role::PackageEntry)) =>
            {
                namespaces.symbol(prefix).into_iter().for_each(|prefix| builder.pin(prefix));
                return Role::PackageEntry;
            }
            Some(_) => false,
            None => {
                matches!(local, "html" | "svg" | "script" | "style")
                    || matches!(parent, Some(Role::Page | Role::Loader))
            }
        };
        if !is_page {
            return Role::Data;
        }

        builder.mention_selectors(local, node);
        for words in [tag.get("class"), tag.get("id")].into_iter().flatten() {
            builder.mention_selectors(words, node);
        }
        let language = page::classify(builder, node, local, tag.get("type"), tag.get("rel"));
        match language {
            Some(language) => Role::Code(language),
            None if page::loads_links(local, tag.get("rel")) => Role::Loader,
            None => Role::Page,
        }
    }

    /// Tells whether the value is code or a name, and so not free text.
    pub fn attribute(
        &mut self,
        builder: &mut Builder,
        text: &str,
        attribute: &Attribute<'a>,
        role: Role,
        (element, node): (NodeId, NodeId),
        namespaces: &Namespaces,
    ) -> bool {
        let (name, value) = (split_name(attribute.name).1, attribute.value);
        if self.validates && name == "id" {
            self.ids.insert(value);
            builder.define(builder.local(Space::Component, value, 0), node, true);
        } else if self.validates {
            self.values.push((value, element, node));
        }
        if !self.is_stylesheet && package::mention_relationship(builder, attribute, (element, node), namespaces) {
            return true;
        }
        match (role, name) {
            (Role::PackageEntry, _) => return package::attribute(builder, name, node),
            (Role::Ruled, _) => return self.reader.attribute(builder, text, attribute, node),
            (Role::Include, "href") => builder.inclusion(element, value),
            (Role::Component(_), "schemaLocation") => builder.link(element, value),
            (Role::Loader | Role::Code(_), _) if page::is_link(name) => {
                let code = if let Role::Code(code) = role { Some(code) } else { None };
                let media_type = page::linked_media_type(&builder[element], code);
                builder.resource(element, value, media_type);
            }
            (Role::Page | Role::Loader, _) => {
                let Some(language) = page::attribute_language(name) else { return false };
                let code = Embedded::unescaped(text, attribute.value_range.clone(), escaped_character);
                builder.embed(&code, |builder, code| language.parse(builder, code));
                return true;
            }
            (Role::Component(sort), _) => {
                return schema::attribute(builder, attribute, sort, (element, node), namespaces);
            }
            _ => {}
        }
        false
    }

    pub fn finish(&self, builder: &mut Builder, text: &str) {
        self.reader.finish(builder, text);
        self.package.finish(builder);
        for &(value, element, node) in self.values.iter().filter(|(value, ..)| self.ids.contains(value)) {
            // A DTD usually requires the attribute of an element that is nothing but a reference.
            let holder = if builder[element].inner.is_empty() { element } else { node };
            builder.mention_at(builder.local(Space::Component, value, 0), holder, builder[node].inner);
        }
    }
}

fn markup_symbol(builder: &Builder, element: &str, attribute: &str) -> Symbol {
    builder.local(Space::Markup, &[element, " ", attribute].concat(), 0)
}

impl Parser<'_, '_> {
    pub(super) fn is_read_as_code(&self, at: usize) -> bool {
        at < self.vocabulary.code_end
    }

    /// Reads the text of a script, a style sheet or a text value template, if that is what stands
    /// at `range`. `inner` differs from it for a CDATA section.
    pub(super) fn embedded_content(&mut self, range: Range<usize>, inner: Range<usize>) -> bool {
        if self.is_read_as_code(range.start) {
            return true;
        }
        let is_template = self.stylesheet.as_ref().is_some_and(|sheet| sheet.expands_text());
        let language = match self.open.last().map(|open| open.role) {
            Some(Role::Code(language)) => Some(language),
            _ if is_template => None,
            _ => return false,
        };
        // Code runs on through references, which quick-xml reports one by one.
        let (code, inner) = if range == inner {
            let whole = range.start..self.text[range.start..].find('<').map_or(self.text.len(), |at| range.start + at);
            (Embedded::unescaped(self.text, whole.clone(), escaped_character), whole)
        } else {
            (Embedded::verbatim(self.text, inner.clone()), inner)
        };
        self.vocabulary.code_end = inner.end;
        self.builder.open(Kind::Code, inner);
        self.builder.embed(&code, |builder, code| match (language, &mut self.stylesheet) {
            (Some(language), _) if !is_template => language.parse(builder, code),
            (_, Some(stylesheet)) => stylesheet.value_template(builder, code, &self.namespaces),
            (_, None) => {}
        });
        self.builder.close();
        true
    }
}
