//! Languages: bytes to a tree.

mod address;
mod css;
mod detect;
mod encoding;
mod html;
mod js;
mod page;
#[cfg(test)]
mod tests;
mod text;
mod url;
mod xml;
mod xpath;
mod xslt;

use std::path::Path;

pub(crate) use self::address::addresses;
pub(crate) use self::encoding::Codec;
pub(crate) use self::html::dom::is_same_page;
pub(crate) use self::text::Grain;
pub(crate) use self::url::resolve;
pub(crate) use self::xml::lexical::{is_name_char, split_name};
pub(crate) use self::xslt::NAMESPACE as XSLT_NAMESPACE;
use crate::File;
use crate::syntax::{Builder, Tree};

/// The language that a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// XML, including XHTML, SVG and schemas.
    Xml,
    /// An XSLT stylesheet.
    Xslt,
    /// HTML as browsers parse it.
    Html,
    /// A CSS style sheet.
    Css,
    /// A script.
    JavaScript,
    /// Anything else, cut by line, token and byte.
    Text,
}

impl Format {
    /// Chooses by a known extension, in any letter case, and otherwise by content.
    pub fn detect(path: &Path, bytes: &[u8]) -> Self {
        detect::detect(path, bytes)
    }

    pub(crate) fn is_xml(self) -> bool {
        matches!(self, Self::Xml | Self::Xslt)
    }

    /// Any text gives a tree. `salt` tells the files of a case apart.
    pub(crate) fn parse(self, text: &str, salt: u64, flatten: bool) -> Tree {
        let mut builder = Builder::new(text.len(), salt, flatten);
        match self {
            Self::Xml | Self::Xslt => xml::parse(&mut builder, text, self == Self::Xslt),
            Self::Html => html::parse(&mut builder, text),
            Self::Css => css::parse(&mut builder, text),
            Self::JavaScript => js::parse(&mut builder, text, false),
            Self::Text => text::parse(&mut builder, text),
        }
        builder.finish()
    }

    /// The smallest valid document.
    pub(crate) fn smallest(self) -> &'static str {
        match self {
            Self::Xml => "<x/>",
            Self::Xslt => r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>"#,
            Self::Html => "<!DOCTYPE html>",
            Self::Css | Self::JavaScript | Self::Text => "",
        }
    }
}

/// The local files that `file` links to, relative to its own folder, with escapes decoded.
#[cfg(feature = "cli")]
pub(crate) fn links(file: &File) -> Vec<std::path::PathBuf> {
    let tree = file.format().parse(&decoded(file), 0, true);
    tree.links.iter().filter_map(|link| url::local_path(&link.url)).collect()
}

/// The file's content as text, decoded from its own encoding, for people to read.
pub(crate) fn decoded(file: &File) -> String {
    match Codec::decode(file.bytes(), file.format()) {
        (codec, Some(view)) => codec.readable(&view),
        (_, None) => String::from_utf8_lossy(file.bytes()).into_owned(),
    }
}

/// The encoding that the declaration at the start of XML text names.
pub(crate) fn declared_encoding(text: &str) -> Option<&[u8]> {
    encoding::label(text.as_bytes(), Format::Xml)
}

/// The same text, cut at these ascending offsets in the file's bytes.
#[cfg(feature = "cli")]
pub(crate) fn decoded_parts(file: &File, ends: &[usize]) -> Vec<String> {
    let (codec, view) = Codec::decode(file.bytes(), file.format());
    let view = view.map_or_else(|| String::from_utf8_lossy(file.bytes()), Into::into);
    let starts = codec.byte_offsets(&view, view.char_indices().map(|(at, _)| at));
    let mut parts = vec![String::new(); ends.len() + 1];
    view.chars().zip(starts).for_each(|(character, at)| parts[ends.partition_point(|&end| end <= at)].push(character));
    parts.iter().map(|part| codec.readable(part)).collect()
}
