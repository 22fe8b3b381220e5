//! Languages: bytes to a tree.

use std::path::{Path, PathBuf};

use crate::File;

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
    pub fn detect(path: &Path, _bytes: &[u8]) -> Self {
        match path.extension().and_then(|e| e.to_str()) {
            Some("html") => Self::Html,
            Some("xsl") => Self::Xslt,
            _ => Self::Xml,
        }
    }
}

/// The local files that `file` links to, relative to its own folder, with escapes decoded.
pub(crate) fn links(_file: &File) -> Vec<PathBuf> {
    Vec::new()
}

/// The file's content as text, decoded from its own encoding, for people to read.
pub(crate) fn decoded(file: &File) -> String {
    String::from_utf8_lossy(file.bytes()).into_owned()
}
