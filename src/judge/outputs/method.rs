//! How a case's output was written, and so how it must be read.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use crate::syntax::fixed_pattern;
use crate::{Case, Format, languages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Xml,
    Html,
    Text,
}

/// What the stylesheets of a case say about its output.
#[derive(Debug, Default)]
pub(crate) struct Serialization {
    pub method: Option<Method>,
    pub encoding: Option<&'static Encoding>,
    /// `None` leaves it to the method.
    pub indents: Option<bool>,
    pub may_generate_ids: bool,
}

impl Serialization {
    pub fn of(case: &Case) -> Self {
        // Patterns, not a parser: a stylesheet may use entities from a DTD that only the processor reads.
        static OUTPUT: LazyLock<Regex> =
            LazyLock::new(|| fixed_pattern(r"(?s)<!--.*?-->|<(?:[\w.-]+:)?output(\s[^>]*)>"));
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r#"([\w:-]+)\s*=\s*["']\s*([^"'\s]*)"#));
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"<(?:[\w.-]+:)?(?:include|import)\s"));

        let stylesheets = case.files().iter().filter(|file| file.format() == Format::Xslt);
        let texts: Vec<String> = stylesheets.map(languages::decoded).collect();
        let outputs = texts.iter().flat_map(|text| OUTPUT.captures_iter(text)).filter_map(|found| found.get(1));
        let attributes = outputs.map(|attributes| {
            ATTRIBUTE.captures_iter(attributes.as_str()).map(|found| found.extract().1).collect::<Vec<[&str; 2]>>()
        });
        // A named one is for further result documents.
        let unnamed: Vec<_> = attributes.filter(|all| all.iter().all(|[name, _]| *name != "name")).flatten().collect();
        let value = |wanted: &str| unnamed.iter().find(|[name, _]| *name == wanted).map(|[_, value]| *value);

        let has_unseen_parts = texts.len() == 1 && INCLUDE.is_match(&texts[0]);
        let method = value("method").map(|method| match method {
            "xml" | "xhtml" => Method::Xml,
            "html" => Method::Html,
            _ => Method::Text,
        });
        Self {
            method: method.or((case.main().format() == Format::Html).then_some(Method::Html)),
            encoding: value("encoding").and_then(|label| Encoding::for_label(label.as_bytes())),
            indents: value("indent")
                .map(|indent| ["yes", "true", "1"].contains(&indent))
                .or(has_unseen_parts.then_some(true)),
            may_generate_ids: has_unseen_parts || texts.iter().any(|text| text.contains("generate-id")),
        }
    }

    /// Decodes output by its byte order mark, by its own declaration, or as the stylesheet asked.
    pub fn decode<'a>(&self, output: &'a [u8]) -> Cow<'a, str> {
        static DECLARED: LazyLock<Regex> =
            LazyLock::new(|| fixed_pattern(r#"(?i)^<\?xml[^>]*encoding=["']([\w-]+)|<meta[^>]*charset=["']?([\w-]+)"#));
        let start = String::from_utf8_lossy(&output[..output.len().min(1024)]);
        let label = DECLARED.captures(&start).filter(|_| self.method != Some(Method::Text));
        let declared = label.and_then(|found| Encoding::for_label(found.extract::<1>().1[0].as_bytes()));
        declared.or(self.encoding).unwrap_or(UTF_8).decode(output).0
    }

    /// The declared method, or else the one that the outputs look like.
    pub fn method_of(&self, outputs: [&str; 2]) -> Method {
        static HTML: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?is)^(\s|<!--.*?-->)*<(!doctype\s+)?html\b"));
        self.method.unwrap_or(match outputs {
            _ if outputs.iter().any(|output| output.starts_with("<?xml")) => Method::Xml,
            _ if outputs.iter().any(|output| HTML.is_match(output)) => Method::Html,
            _ if outputs.iter().any(|output| output.trim_start().starts_with('<')) => Method::Xml,
            _ => Method::Text,
        })
    }
}
