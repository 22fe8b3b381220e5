//! What HTML, XHTML and SVG share: where code stands, and which attributes load other files.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::geometry::Geometry;
use crate::languages::xml::Xml;
use crate::languages::{Format, css, js};
use crate::syntax::{Builder, Flags, Language, Node, NodeId, Removal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Script,
    /// The body of an event handler, where `return` is allowed.
    Handler,
    Rules,
    Declarations,
    /// The content of a `script` element that is not run.
    Data(Format),
    Geometry(Geometry),
}

impl Code {
    pub fn parse(self, builder: &mut Builder, text: &str) {
        match self {
            Self::Script | Self::Handler => js::parse(builder, text, self == Self::Handler),
            Self::Rules | Self::Declarations => css::parse(builder, text),
            Self::Geometry(geometry) => geometry.parse(builder, text),
            Self::Data(format) => {
                // An empty block would not be valid, so only its parts can go.
                let block = builder.current();
                builder[block].removal = Removal::Never;
                format.language().parse(builder, text);
            }
        }
    }
}

fn has_word(list: Option<&str>, word: &str) -> bool {
    list.is_some_and(|list| list.split_ascii_whitespace().any(|item| item.eq_ignore_ascii_case(word)))
}

/// Flags scripts and styles, and gives the language of the element's content if it is code.
pub fn classify(
    builder: &mut Builder,
    node: NodeId,
    name: &str,
    media_type: Option<&str>,
    rel: Option<&str>,
) -> Option<Code> {
    match name {
        "script" => {
            builder[node].set(Flags::SCRIPT);
            let media_type = media_type.unwrap_or_default().to_ascii_lowercase();
            let format = Format::of_media_type(media_type.trim());
            if let Some(data) = format.filter(|format| format.language().is_data_block()) {
                return Some(Code::Data(data));
            }
            let is_script = media_type.is_empty() || media_type == "module" || media_type.contains("script");
            is_script.then_some(Code::Script)
        }
        "style" => {
            builder[node].set(Flags::STYLE);
            Some(Code::Rules)
        }
        "link" if has_word(rel, "stylesheet") => {
            builder[node].set(Flags::STYLE);
            None
        }
        _ => None,
    }
}

/// Whether a browser fetches what this element links to, without being asked.
pub fn loads_links(name: &str, rel: Option<&str>) -> bool {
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
                | "feimage"
        ),
    }
}

/// What a browser takes the file for that this element loads. `code` is what its content is read as.
pub fn linked_media_type(element: &Node, code: Option<Code>) -> Option<&'static str> {
    match code {
        Some(Code::Script) => Some("text/javascript"),
        Some(Code::Data(format)) => format.language().media_types().first().copied(),
        _ => element.is(Flags::STYLE).then_some("text/css"),
    }
}

pub fn is_link(attribute: &str) -> bool {
    matches!(attribute, "src" | "href" | "xlink:href" | "data" | "poster")
}

pub fn attribute_language(name: &str) -> Option<Code> {
    match name {
        "style" => Some(Code::Declarations),
        _ if name.len() > "once".len() && name.starts_with("on") => Some(Code::Handler),
        _ => Geometry::of_attribute(name).map(Code::Geometry),
    }
}

/// The encoding that a page or a style sheet names for itself.
pub fn declared_encoding(bytes: &[u8]) -> Option<&[u8]> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?is-u)<!--.*?-->|<script\b.*?</script|(?:<meta[\s/][^>]*?charset\s*=|\A@charset)\s*["']?([\w.:-]+)"#,
        )
        .expect("the pattern is fixed")
    });
    // Browsers look at the first 1,024 bytes, and change their mind at a later label in the head. One in a
    // comment or a script does not count.
    let head = &bytes[..bytes.len().min(16 * 1024)];
    let label = LABEL.captures_iter(head).find_map(|found| found.get(1));
    label.map(|label| label.as_bytes()).or_else(|| Xml.declared_encoding(bytes))
}
