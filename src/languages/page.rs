//! What HTML, XHTML and SVG share: where code stands, and which attributes load other files.

use super::{css, js};
use crate::syntax::{Builder, Flags, NodeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Script,
    /// The body of an event handler, where `return` is allowed.
    Handler,
    Rules,
    Declarations,
}

impl Language {
    pub fn parse(self, builder: &mut Builder, text: &str) {
        match self {
            Self::Script | Self::Handler => js::parse(builder, text, self == Self::Handler),
            Self::Rules | Self::Declarations => css::parse(builder, text),
        }
    }
}

fn has_word(list: Option<&str>, word: &str) -> bool {
    list.is_some_and(|list| list.split_ascii_whitespace().any(|item| item.eq_ignore_ascii_case(word)))
}

/// Flags scripts and styles, and gives the language of the element's content if it is code.
pub(super) fn classify(
    builder: &mut Builder,
    node: NodeId,
    name: &str,
    media_type: Option<&str>,
    rel: Option<&str>,
) -> Option<Language> {
    match name {
        "script" => {
            builder[node].set(Flags::SCRIPT);
            let media_type = media_type.unwrap_or_default().to_ascii_lowercase();
            let is_script = media_type.is_empty() || media_type == "module" || media_type.contains("script");
            is_script.then_some(Language::Script)
        }
        "style" => {
            builder[node].set(Flags::STYLE);
            Some(Language::Rules)
        }
        "link" if has_word(rel, "stylesheet") => {
            builder[node].set(Flags::STYLE);
            None
        }
        _ => None,
    }
}

/// Whether a browser fetches what this element links to, without being asked.
pub(super) fn loads_links(name: &str, rel: Option<&str>) -> bool {
    match name {
        "link" => ["stylesheet", "icon", "preload", "modulepreload", "manifest"].iter().any(|word| has_word(rel, word)),
        _ => matches!(
            name,
            "script"
                | "img"
                | "image"
                | "iframe"
                | "frame"
                | "embed"
                | "object"
                | "source"
                | "track"
                | "video"
                | "audio"
                | "input"
                | "use"
                | "feImage"
        ),
    }
}

pub(super) fn is_link(attribute: &str) -> bool {
    matches!(attribute, "src" | "href" | "xlink:href" | "data" | "poster")
}

pub(super) fn attribute_language(name: &str) -> Option<Language> {
    match name {
        "style" => Some(Language::Declarations),
        _ => (name.len() > "once".len() && name.starts_with("on")).then_some(Language::Handler),
    }
}
