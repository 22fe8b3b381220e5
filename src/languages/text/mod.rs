//! Text with no grammar: its nodes are its lines.

use super::xml::Xml;
use crate::syntax::{Builder, Grain, Language};

#[derive(Debug)]
pub(crate) struct Text;

impl Language for Text {
    fn parse(&self, builder: &mut Builder, text: &str) {
        Grain::Line.split(text).into_iter().for_each(|line| builder.characters(text, line));
    }

    fn fence(&self) -> &'static str {
        "text"
    }

    /// DTDs and XQuery may start with `<`, and would otherwise be taken for XML documents.
    fn extensions(&self) -> &'static [&'static str] {
        &["dtd", "ent", "mod", "xq", "xql", "xqm", "xquery", "xqy"]
    }

    /// An external DTD or entity names its encoding as a document does.
    fn declared_encoding<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        Xml.declared_encoding(bytes)
    }
}
