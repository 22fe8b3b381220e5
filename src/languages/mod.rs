//! The table of languages. Each is one folder, which implements [`Language`].

mod detect;
mod following;
mod reading;
pub(crate) mod repeats;
mod shared;
#[cfg(test)]
mod tests;
pub(crate) mod trace;
pub(crate) mod values;
mod xpath;

mod binary;
mod css;
mod html;
mod js;
mod json;
mod text;
mod xml;
mod xslt;

use std::path::{Path, PathBuf};

pub(crate) use self::detect::{is_guessed, with_linked_formats};
pub(crate) use self::following::Follower;
pub(crate) use self::js::lifting;
pub(crate) use self::reading::{addresses, decoded, decoded_parts};
pub(crate) use self::xml::lexical::{is_name_char, split_name};
use crate::base::Reading;
use crate::document::{Document, Source};
use crate::engine::Pass;
use crate::syntax::Language;
use crate::{Case, File};

/// Makes [`Format`] and its lookups from lines of the form `Variant: "name", implementation, "description", passes;`.
/// A language may have no passes of its own.
macro_rules! languages {
    ($($variant:ident: $name:literal, $language:expr, $description:literal $(, $passes:expr)?;)*) => {
        /// The passes of all languages.
        pub(crate) const PASSES: &[&[&dyn Pass]] = &[$($($passes,)?)*];

        /// The language that a file is read as.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = concat!($description, ".")] $variant,)*
        }

        impl Format {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn language(self) -> &'static dyn Language {
                match self {
                    $(Self::$variant => &$language,)*
                }
            }

            /// Its name for `--format`, and its line in the help.
            pub(crate) fn name_and_description(self) -> (&'static str, &'static str) {
                match self {
                    $(Self::$variant => ($name, $description),)*
                }
            }
        }
    };
}

languages! {
    Xml: "xml", xml::Xml, "XML, including XHTML, SVG and schemas", xml::passes::ALL;
    Xslt: "xslt", xslt::Xslt, "An XSLT stylesheet", xslt::passes::ALL;
    Html: "html", html::Html, "HTML, as browsers parse it";
    Css: "css", css::Css, "A CSS style sheet";
    JavaScript: "js", js::JavaScript, "A script", js::passes::ALL;
    Text: "text", text::Text, "Any other text, cut by line, word and character";
    Binary: "binary", binary::Binary, "Not text: emptied or dropped, but never cut";
    Json: "json", json::Json, "JSON";
}

impl Format {
    /// Chooses by a known extension, in any letter case, and otherwise by content.
    pub fn detect(path: &Path, bytes: &[u8]) -> Self {
        detect::detect(path, bytes)
    }

    fn of_media_type(media_type: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.language().media_types().contains(&media_type))
    }

    pub(crate) fn is_xml(self) -> bool {
        self.language().requires_well_formedness()
    }

    pub(crate) fn smallest(self) -> &'static str {
        self.language().smallest()
    }
}

impl File {
    /// A file whose format is [detected](Format::detect). `path` is relative to the folder that
    /// holds the whole case, and links between files are resolved against it.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        let (path, bytes) = (path.into(), bytes.into());
        let format = Format::detect(&path, &bytes);
        Self::read_as(path, bytes, Reading { language: format.language(), number: format as u8, is_chosen: false })
    }

    /// Reads the file as `format`, whatever its name, its content and the links to it suggest.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        self.with_reading(Reading { language: format.language(), number: format as u8, is_chosen: true })
    }

    /// The language that the file is read as.
    pub fn format(&self) -> Format {
        Format::ALL[usize::from(self.reading().number)]
    }
}

impl Case {
    /// The same files, each as the smallest document of its format.
    pub(crate) fn emptied(&self) -> Self {
        Self::of_files(self.files().iter().map(|file| file.with_bytes(file.format().smallest().into())).collect())
    }
}

/// The same as [`Case::emptied`], but a file of XML keeps its root, with what makes that a document of its kind.
pub(crate) fn emptied_of_its_kind(document: &Document) -> Case {
    let emptied = |(_, source): (u32, &Source)| {
        let format = source.file.format();
        let root = (format == Format::Xml).then(|| xml::kinds::bare_root(source.parsed())).flatten();
        source.file.with_bytes(root.unwrap_or(format.smallest().to_owned()).into())
    };
    Case::of_files(document.sources().map(emptied).collect())
}
