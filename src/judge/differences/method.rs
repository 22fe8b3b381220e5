//! How a case's output was written, and so how it must be read.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;

use super::Difference;
use super::items::Output;
use crate::syntax::fixed_pattern;
use crate::{Case, Format, languages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Xml,
    Html,
    Json,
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
    /// A stylesheet asks which processor runs it.
    asks_for_vendor: bool,
    is_of_html: bool,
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
            "json" => Method::Json,
            _ => Method::Text,
        });
        Self {
            method,
            asks_for_vendor: texts.iter().any(|text| text.contains("system-property")),
            is_of_html: case.main().format() == Format::Html,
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

    /// The method that the stylesheet declares or the file's extension implies, or else the one that the outputs look like.
    pub(super) fn method_of(&self, file: &str, outputs: [&str; 2]) -> Method {
        // A fragment is known for HTML by a void element that is not closed.
        static HTML: LazyLock<Regex> = LazyLock::new(|| {
            fixed_pattern(
                r"(?is)^(\s|<!--.*?-->)*<(!doctype\s+)?html\b|^\s*<.*<(br|hr|img|col|input|wbr)(\s[^>]*[^/])?>",
            )
        });
        let any = |is_so: &dyn Fn(&str) -> bool| outputs.iter().any(|output| is_so(output.trim_start()));
        let is_markup = any(&|output| output.starts_with('<'));
        match (self.method, Path::new(file).extension().and_then(|extension| extension.to_str())) {
            (Some(method), None) => method,
            (_, Some("html" | "htm")) => Method::Html,
            (_, Some("md" | "txt" | "csv")) => Method::Text,
            _ if any(&|output| output.starts_with("<?xml")) => Method::Xml,
            _ if any(&|output| HTML.is_match(output)) || (is_markup && self.is_of_html) => Method::Html,
            _ if is_markup => Method::Xml,
            _ if any(&|output| output.starts_with(['{', '[']) && Output::read(output, Method::Json).is_ok()) => {
                Method::Json
            }
            _ => Method::Text,
        }
    }

    /// Takes from an output what a serializer or a processor is free to choose.
    pub(super) fn normalize(&self, output: &mut Output, method: Method) {
        if matches!(method, Method::Xml | Method::Html) && self.indents.unwrap_or(method == Method::Html) {
            output.unindent();
        }
        if self.may_generate_ids {
            output.renumber_ids();
        }
    }

    /// Puts one word for the name, the address and the product of any processor, if the stylesheet asks for those.
    pub(super) fn without_vendor(&self, text: &str) -> String {
        static VENDOR: LazyLock<Regex> = LazyLock::new(|| {
            fixed_pattern(concat!(
                r"http://(xmlsoft\.org/XSLT/|xml\.apache\.org/xalan-[cj]|www\.saxonica\.com/)|libxslt|Transformiix",
                r"|Apache Software Foundation( \(Xalan XSLTC\))?|(SAXON [\w. ]+ from )?Saxonica",
            ))
        });
        if self.asks_for_vendor { VENDOR.replace_all(text, "vendor").into_owned() } else { text.to_owned() }
    }

    /// Whether a difference is only the version of XSLT or of the product, which the stylesheet has asked for.
    pub(super) fn explains(&self, difference: &Difference) -> bool {
        let is_version = |word: &String| ["1", "1.0", "2.0", "3.0"].contains(&&**word);
        let is_product = difference.words.iter().any(|word| ["SAXON", "HE", "PE", "EE"].contains(&&**word));
        self.asks_for_vendor && (is_product || (difference.words.len() == 2 && difference.words.iter().all(is_version)))
    }
}
