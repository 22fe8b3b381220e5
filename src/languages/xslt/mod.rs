//! XSLT on top of XML: what each instruction requires, and what refers to what.

mod grammar;
mod keywords;
mod language;
mod names;
pub(super) mod passes;

use self::grammar::Language;
pub(super) use self::language::Xslt;
use self::names::Scope;
use super::xml::Namespaces;
use super::xml::lexical::{escaped_character, split_name};
use super::xml::tag::{Attribute, Tag};
use super::xpath;
use crate::syntax::{Builder, Coupling, Embedded, Filler, Flags, Kind, NodeId, Removal, Shape, Space};

pub(crate) const NAMESPACE: &str = "http://www.w3.org/1999/XSL/Transform";

#[derive(Default)]
struct Open {
    node: NodeId,
    /// Empty for an element outside the XSLT namespace.
    instruction: String,
    /// The `name` attribute, expanded.
    name: Option<String>,
    has_match: bool,
    is_top_level: bool,
    expands_text: bool,
    has_branch: bool,
}

#[derive(Default)]
pub(super) struct Stylesheet {
    open: Vec<Open>,
    scope: Scope,
    is_version_1: bool,
}

impl Stylesheet {
    pub fn enter(&mut self, builder: &mut Builder, tag: &Tag<'_>, node: NodeId, namespaces: &Namespaces) {
        let (prefix, local) = split_name(tag.name);
        let uri = namespaces.uri(prefix);
        let is_instruction =
            uri == Some(NAMESPACE) || (uri == Some("http://exslt.org/functions") && local == "function");
        let instruction = if is_instruction { local } else { "" };
        let parent = self.open.last();
        let parent_name = parent.map_or("", |parent| &parent.instruction);
        let is_top_level = matches!(parent_name, "stylesheet" | "transform" | "package");
        let switch = tag.attributes.iter().find(|attribute| split_name(attribute.name).1 == "expand-text");
        let inherited = parent.is_some_and(|parent| parent.expands_text);
        let expands_text = switch.map_or(inherited, |switch| matches!(switch.value.trim(), "yes" | "true" | "1"));
        let parents = grammar::parents(instruction);
        let has_match = tag.get("match").is_some();
        let has_static_error = match instruction {
            "template" => {
                !has_match && (tag.get("name").is_none() || tag.get("mode").or(tag.get("priority")).is_some())
            }
            _ => !parents.is_empty() && !parents.contains(&parent_name),
        };
        builder.faults().static_errors += u32::from(has_static_error);
        if parent.is_none() {
            builder.couple(Coupling::Loose);
            self.is_version_1 = tag.get("version").is_none_or(|version| version.starts_with('1'));
        }
        if parent.is_none() || is_top_level || !parents.is_empty() {
            builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique;
        } else if !grammar::holds_instructions(instruction) {
            builder[node].unset(Flags::UNWRAPS);
        }
        if let (Some(parent), "when") = (self.open.last_mut(), instruction) {
            parent.has_branch = true;
            builder[node].removal = Removal::Branch;
        }
        if let ("include" | "import", Some(url)) = (instruction, tag.get("href")) {
            builder.link(node, url);
        }
        let name = tag.get("name").filter(|_| is_instruction).map(|name| names::expanded(name, namespaces));
        let instruction = instruction.to_owned();
        let open = Open { node, instruction, name, has_match, is_top_level, expands_text, has_branch: false };
        self.scope.enter(builder, tag, &open, self.open.last(), namespaces);
        self.open.push(open);
    }

    pub fn leave(&mut self, builder: &mut Builder) {
        let Some(open) = self.open.pop() else { return };
        builder.faults().static_errors += u32::from(open.instruction == "choose" && !open.has_branch);
        self.scope.leave(builder, open, self.open.len());
    }

    pub fn expands_text(&self) -> bool {
        self.open.last().is_some_and(|open| open.expands_text)
    }

    /// Tells whether this declares the XSLT namespace, which may not change.
    pub fn namespace(&self, builder: &mut Builder, attribute: &Attribute<'_>, node: NodeId) -> bool {
        let is_ours = attribute.value == NAMESPACE;
        if is_ours {
            let value = builder.current();
            builder[value].removal = Removal::Never;
            if self.open.len() == 1 {
                builder[node].removal = Removal::Never;
            }
        }
        is_ours
    }

    /// Fills the open value node. Tells whether the value is code or a name, and so not free text.
    pub fn attribute(
        &self,
        builder: &mut Builder,
        text: &str,
        attribute: &Attribute<'_>,
        namespaces: &Namespaces,
    ) -> bool {
        let Some(open) = self.open.last() else { return false };
        let (value, (prefix, local)) = (builder.current(), split_name(attribute.name));
        let node = builder[value].parent;
        let is_xslt = match prefix {
            "" => !open.instruction.is_empty(),
            _ => namespaces.uri(prefix) == Some(NAMESPACE),
        };
        let language = if is_xslt { grammar::language(&open.instruction, local) } else { Language::Template };
        if is_xslt {
            builder[value].removal = Removal::Never;
            let is_required = grammar::is_required(&open.instruction, local, self.is_version_1);
            if is_required || (local == "version" && self.open.len() == 1) {
                builder[node].removal = Removal::Never;
            } else if matches!(local, "select" | "match" | "name" | "mode" | "value" | "use" | "group-by") {
                builder[node].set(Flags::VITAL);
            }
        }
        let code = Embedded::unescaped(text, attribute.value_range.clone(), escaped_character);
        let mut resolve = self.scope.resolver(namespaces);
        match language {
            Language::Expression(filler) => {
                builder.embed(&code, |builder, code| {
                    xpath::expression(builder, code, Shape::Expression, filler, &mut resolve)
                });
            }
            Language::Pattern => {
                builder.embed(&code, |builder, code| {
                    xpath::expression(builder, code, Shape::Pattern, Filler::Star, &mut resolve)
                });
            }
            Language::Template if !(attribute.value.contains(['{', '}']) || (is_xslt && local == "name")) => {
                builder[value].removal = Removal::Cut;
                return false;
            }
            Language::Template if attribute.value.contains('{') || local != "name" => {
                builder[value].removal =
                    if is_xslt && local == "name" { Removal::Fill(Filler::Letter) } else { Removal::Cut };
                builder.embed(&code, |builder, code| xpath::value_template(builder, code, &mut resolve));
            }
            Language::Template | Language::Name => {
                namespaces.mention_in_value(builder, attribute.value, node, attribute.value_range.start);
            }
            Language::Prefixes | Language::Words => words(builder, attribute, namespaces),
        }
        true
    }

    pub fn value_template(&self, builder: &mut Builder, code: &str, namespaces: &Namespaces) {
        xpath::value_template(builder, code, &mut self.scope.resolver(namespaces));
    }
}

fn words(builder: &mut Builder, attribute: &Attribute<'_>, namespaces: &Namespaces) {
    let (value, local) = (builder.current(), split_name(attribute.name).1);
    builder[value].set(Flags::NEEDS_ITEM);
    for (offset, word) in super::shared::words(attribute.value) {
        let start = attribute.value_range.start + offset;
        let range = start..start + word.len();
        let node = builder.leaf(Kind::Part, range.clone());
        builder[node].removal = Removal::Item;
        namespaces.mention_in_value(builder, word, node, start);
        let symbol = match local {
            "use-attribute-sets" => Some(names::symbol(Space::Declaration, "attribute-set", word, namespaces)),
            "use-character-maps" => Some(names::symbol(Space::Declaration, "character-map", word, namespaces)),
            _ if local.contains("prefix") => namespaces.symbol(word),
            _ => None,
        };
        if let Some(symbol) = symbol {
            builder.mention(symbol, node, range);
        }
    }
}
