//! The attributes of an HTML tag, with the code and links that they hold.

use super::scanner::{Attribute, Tag};
use crate::languages::shared::page::{self, Code};
use crate::languages::xml::lexical::escaped_character;
use crate::syntax::{Builder, Embedded, Flags, Kind, NodeId, Removal};

/// How many `srcdoc` documents are read inside each other.
const DEEPEST_FRAME: usize = 3;

/// The attribute that makes a template the shadow root of its parent.
pub(super) const SHADOW_ROOT: &str = "shadowrootmode";

/// Gives the language of the element's content, if that is code.
pub(super) fn add(builder: &mut Builder, text: &str, tag: &Tag<'_>, element: NodeId) -> Option<Code> {
    let get = |name: &str| Some(&text[tag.attributes.iter().find(|attribute| attribute.name == name)?.value.clone()?]);
    let loads = page::loads_links(&tag.name, get("rel"));
    let code = page::classify(builder, element, &tag.name, get("type"), get("rel"));
    let is_frame = matches!(&*tag.name, "iframe" | "frame");
    let media_type = if is_frame { Some("text/html") } else { page::linked_media_type(&builder[element], code) };
    builder.mention_selectors(&tag.name, element);
    for attribute in &tag.attributes {
        let node = builder.open(Kind::Attribute, attribute.range.clone());
        if attribute.name == SHADOW_ROOT {
            builder[node].removal = Removal::Never;
        } else if let Some(range) = attribute.value.clone() {
            builder[node].inner = builder.span(range.clone());
            let content = Embedded::unescaped(text, range.clone(), escaped_character);
            match &*attribute.name {
                "class" | "id" => builder.mention_selectors(&content.text, element),
                name if loads && page::is_link(name) => {
                    builder[node].set(Flags::VITAL);
                    builder.resource(element, &content.text, media_type);
                }
                _ => {}
            }
            let value = builder.open(Kind::Value, range.clone());
            if !attribute.is_quoted {
                // An empty one would swallow the next attribute.
                builder[value].removal = Removal::Never;
            }
            if !add_code(builder, attribute, &content) {
                builder.set_text(value, range);
            }
            builder.close();
        }
        builder.close();
    }
    code
}

fn add_code(builder: &mut Builder, attribute: &Attribute<'_>, content: &Embedded<'_>) -> bool {
    match page::attribute_language(&attribute.name) {
        Some(language) => builder.embed(content, |builder, code| language.parse(builder, code)),
        None if attribute.name == "srcdoc" && builder.embedding_depth() < DEEPEST_FRAME => {
            builder.embed(content, super::parse);
        }
        None => return false,
    }
    true
}
