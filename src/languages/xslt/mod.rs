//! XSLT on top of XML: what each instruction requires, and what refers to what.

mod attributes;
mod grammar;
mod instruction;
mod keywords;
mod language;
mod names;
pub(super) mod passes;
pub(super) mod trace;

use self::attributes::Language;
pub(super) use self::language::Xslt;
use self::names::Scope;
use super::xml::Namespaces;
use super::xml::lexical::{escaped_character, split_name};
use super::xml::tag::{Attribute, Tag};
use super::xpath;
use crate::syntax::{Builder, Coupling, Embedded, Filler, Flags, Kind, NodeId, Removal, Shape};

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
    default_mode: Option<String>,
    /// The lists of children of which it has had none yet.
    lacking: Vec<&'static [&'static str]>,
    /// How many `xsl:param` children it has had.
    parameters: usize,
    /// It has no attribute that could stand for content.
    needs_content: bool,
    /// The sort of component that an `xsl:expose` names.
    component: Option<String>,
    /// Its own `select` is evaluated at compile time.
    is_static: bool,
}

#[derive(Default)]
pub(super) struct Stylesheet {
    open: Vec<Open>,
    scope: Scope,
}

impl Stylesheet {
    pub fn enter(&mut self, builder: &mut Builder, tag: &Tag<'_>, node: NodeId, namespaces: &Namespaces) {
        let (prefix, local) = split_name(tag.name);
        let uri = namespaces.uri(prefix);
        let is_instruction =
            uri == Some(NAMESPACE) || (uri == Some("http://exslt.org/functions") && local == "function");
        let instruction = if is_instruction { local } else { "" };
        if self.open.is_empty() {
            builder.couple(Coupling::Loose);
            let version = tag.attributes.iter().find(|attribute| split_name(attribute.name).1 == "version");
            self.scope.is_version_1 = version.is_none_or(|version| version.value.starts_with('1'));
            self.scope.declares_modes =
                instruction == "package" && tag.get("declared-modes").is_none_or(grammar::is_yes);
        }
        let is_wrong = self.is_misplaced(instruction) || grammar::lacks_attribute(instruction, tag);
        builder.faults().static_errors += u32::from(is_wrong);
        let open = self.describe(tag, node, instruction, namespaces);
        if self.open.is_empty() || open.is_top_level || !grammar::parents(instruction).is_empty() {
            builder[node].unset(Flags::UNWRAPS).shape = Shape::Unique;
        } else if !grammar::only_children(instruction).is_empty() && instruction != "fork" {
            builder[node].unset(Flags::UNWRAPS);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.lacking.retain(|choices| !choices.contains(&instruction));
            parent.parameters += usize::from(instruction == "param");
        }
        if instruction == "when" {
            builder[node].removal = Removal::Branch;
        }
        if let ("include" | "import" | "source-document", Some(url)) = (instruction, tag.get("href")) {
            builder.link(node, url);
        }
        self.scope.enter(builder, tag, &open, self.open.last(), namespaces);
        self.open.push(open);
    }

    fn describe(&self, tag: &Tag<'_>, node: NodeId, instruction: &str, namespaces: &Namespaces) -> Open {
        let parent = self.open.last();
        // On a literal result element, these attributes have XSLT's prefix.
        let standard = |name: &str| tag.attributes.iter().find(|it| split_name(it.name).1 == name).map(|it| it.value);
        let own = |name: &str| tag.get(name).filter(|_| !instruction.is_empty());
        Open {
            node,
            instruction: instruction.to_owned(),
            name: own("name").map(|name| names::expanded(name, namespaces)),
            has_match: grammar::has(tag, "match"),
            is_top_level: parent.is_some_and(|parent| grammar::holds_declarations(&parent.instruction)),
            expands_text: standard("expand-text").map_or(self.expands_text(), grammar::is_yes),
            default_mode: standard("default-mode")
                .map(|mode| mode.trim().to_owned())
                .or_else(|| parent?.default_mode.clone()),
            lacking: grammar::required_children(instruction).to_vec(),
            parameters: 0,
            needs_content: grammar::attribute_in_place_of_content(instruction).is_some_and(|it| !grammar::has(tag, it)),
            component: own("component").map(str::to_owned),
            is_static: own("static").is_some_and(grammar::is_yes),
        }
    }

    /// Whether an element may not stand within those that are open.
    fn is_misplaced(&self, instruction: &str) -> bool {
        let parent = self.open.last().map_or("", |parent| &parent.instruction);
        let excludes = |allowed: &[&str], name: &str| !allowed.is_empty() && !allowed.contains(&name);
        let is_outside = |ancestor: &str| self.open.iter().rev().all(|open| open.instruction != ancestor);
        excludes(grammar::parents(instruction), parent)
            || excludes(grammar::only_children(parent), instruction)
            || grammar::required_ancestor(instruction).is_some_and(is_outside)
    }

    pub fn leave(&mut self, builder: &mut Builder) {
        let Some(open) = self.open.pop() else { return };
        let is_content = |id: NodeId| matches!(builder[id].kind, Kind::Element | Kind::Text | Kind::Code | Kind::Cdata);
        let is_own_content = |id: NodeId| builder[id].parent == open.node && is_content(id);
        let lacks_content = open.needs_content && !(open.node + 1..builder.next_id()).any(is_own_content);
        builder.faults().static_errors += open.lacking.len() as u32 + u32::from(lacks_content);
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
        let language = if is_xslt { attributes::language(&open.instruction, local) } else { Language::Template };
        let is_static = is_xslt && (open.is_static || attributes::is_static(local));
        if is_xslt {
            builder[value].removal = Removal::Never;
            let local = local.strip_prefix('_').unwrap_or(local);
            let is_required = attributes::is_required(&open.instruction, local, self.scope.is_version_1);
            if is_required || (open.is_static && local == "select") || (local == "version" && self.open.len() == 1) {
                builder[node].removal = Removal::Never;
            } else if matches!(local, "select" | "match" | "name" | "mode" | "value" | "use" | "group-by") {
                builder[node].set(Flags::VITAL);
            }
        }
        let code = Embedded::unescaped(text, attribute.value_range.clone(), escaped_character);
        let mut resolve = self.scope.resolver(namespaces, if is_static { "static" } else { "" });
        match language {
            Language::Expression(filler) => {
                // There is no context item at compile time.
                let filler = if is_static { Filler::One } else { filler };
                builder.embed(&code, |builder, code| {
                    xpath::expression(builder, code, Shape::Expression, filler, &mut resolve)
                });
            }
            Language::Pattern => {
                builder.embed(&code, |builder, code| {
                    xpath::expression(builder, code, Shape::Pattern, Filler::Star, &mut resolve)
                });
            }
            Language::Template => {
                builder[value].removal = Removal::Cut;
                if !attribute.value.contains(['{', '}']) {
                    return false;
                }
                builder.embed(&code, |builder, code| xpath::value_template(builder, code, &mut resolve));
            }
            Language::NameTemplate if attribute.value.contains('{') => {
                if local == "name" {
                    builder[value].removal = Removal::Fill(Filler::Letter);
                }
                builder.embed(&code, |builder, code| xpath::value_template(builder, code, &mut resolve));
            }
            Language::NameTemplate | Language::Name => {
                builder.faults().static_errors += u32::from(attribute.value.is_empty());
                namespaces.mention_in_value(builder, attribute.value, node, attribute.value_range.start);
                if matches!(local, "as" | "type") || open.instruction == "function" {
                    names::pin_prefixes(builder, attribute.value, namespaces);
                }
            }
            Language::Words => self.words(builder, attribute, open, namespaces),
        }
        true
    }

    pub fn value_template(&self, builder: &mut Builder, code: &str, namespaces: &Namespaces) {
        xpath::value_template(builder, code, &mut self.scope.resolver(namespaces, ""));
    }

    fn words(&self, builder: &mut Builder, attribute: &Attribute<'_>, open: &Open, namespaces: &Namespaces) {
        let (value, local) = (builder.current(), split_name(attribute.name).1);
        builder[value].set(Flags::NEEDS_ITEM);
        if local.ends_with("-prefix") {
            builder[value].removal = Removal::Never;
            builder.faults().static_errors += u32::from(attribute.value.is_empty());
        }
        for (offset, word) in super::shared::words(attribute.value) {
            let start = attribute.value_range.start + offset;
            let range = start..start + word.len();
            let node = builder.leaf(Kind::Part, range.clone());
            // An alias needs both of its prefixes.
            builder[node].removal = if local.ends_with("-prefix") { Removal::Never } else { Removal::Item };
            namespaces.mention_in_value(builder, word, node, start);
            let symbol = match local {
                "use-attribute-sets" => Some(names::declaration("attribute-set", word, namespaces)),
                "use-character-maps" => Some(names::declaration("character-map", word, namespaces)),
                "use-accumulators" => Some(names::declaration("accumulator", word, namespaces)),
                "names" => open.component.as_ref().and_then(|sort| self.scope.component(sort, word, namespaces)),
                _ if local.contains("prefix") => namespaces.symbol(word),
                _ => None,
            };
            if let Some(symbol) = symbol {
                builder.mention(symbol, node, range);
            }
        }
    }
}
