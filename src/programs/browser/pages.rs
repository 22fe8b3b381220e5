//! The files of a case as a web site.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::headers::Description;
use super::origins;
use super::recording::ADDED_EXTENSIONS;
use crate::programs::builtin::TRIVIAL_SOURCE;
use crate::{Case, File, Format, languages};

const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// What the server has at one path.
#[derive(Clone)]
pub(super) struct Page {
    pub status: u16,
    pub media_type: String,
    /// The names and values of its other headers.
    pub headers: Vec<(String, String)>,
    pub file: File,
}

impl Page {
    pub fn new(file: &File, case: &Case) -> Self {
        let Description { status, media_type: given_type, headers, .. } = Description::of(file.path(), case);
        Self { status, media_type: given_type.unwrap_or_else(|| media_type(file)), headers, file: file.clone() }
    }
}

pub(super) struct Pages {
    /// The escaped path that the browser opens, without the first slash.
    pub start: String,
    pub by_path: HashMap<PathBuf, Page>,
    /// The folders that are origins of their own.
    pub origins: Vec<String>,
}

impl Pages {
    /// A stylesheet is applied by opening `source` with a link to it.
    pub fn new(case: &Case, source: Option<&Path>) -> Self {
        let page = |file: &File| (file.path().to_owned(), Page::new(file, case));
        // A file that names its request answers only that.
        let is_at_its_path = |file: &&File| Description::of(file.path(), case).request.is_none();
        let mut by_path: HashMap<_, _> = case.files().iter().filter(is_at_its_path).map(page).collect();
        by_path.extend([page(case.main())]);
        let (main, origins) = (case.main(), origins::folders(case));
        if main.format() != Format::Xslt {
            return Self { start: escaped(main.path()), by_path, origins };
        }
        let source = source.and_then(|path| case.file(case.path_now(path)));
        // Beside the source, whose relative links must hold, but not in its place: it may be read as it is.
        let path = source.unwrap_or(main).path().with_file_name(".xmlmin-source.xml");
        let text = source.map_or_else(|| TRIVIAL_SOURCE.to_owned(), languages::decoded);
        let linked = with_link(&text, &format!("/{}", escaped(main.path())));
        let start = escaped(&path);
        let file = File::new(&path, linked);
        let media_type = "application/xml; charset=utf-8".to_owned();
        by_path.insert(path, Page { status: 200, media_type, headers: Vec::new(), file });
        Self { start, by_path, origins }
    }

    /// As many servers do, this finds `a/index.html` for `a/`, and `a.html` for `a`.
    pub fn find(&self, path: &Path) -> Option<&Page> {
        let is_folder = path.as_os_str().as_encoded_bytes().last().is_none_or(|&last| last == b'/');
        let stem = if is_folder { path.join("index") } else { path.to_owned() };
        let with_extension =
            |(_, extension): &(&str, &str)| self.by_path.get(&stem.with_added_extension(&extension[1..]));
        self.by_path.get(&stem).or_else(|| ADDED_EXTENSIONS.iter().find_map(with_extension))
    }
}

pub(super) fn escaped(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED_IN_URLS).to_string()
}

/// The instruction that applies the stylesheet at an escaped address.
pub(super) fn link(address: &str) -> String {
    format!(r#"<?xml-stylesheet type="text/xsl" href="{address}"?>"#)
}

/// Of several such links, browsers follow the first.
fn with_link(source: &str, address: &str) -> String {
    let source = source.trim_start_matches('\u{feff}');
    let has_declaration = source.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with(char::is_whitespace));
    let at = source.find("?>").filter(|_| has_declaration).map_or(0, |end| end + 2);
    [&source[..at], &link(address), &source[at..]].concat()
}

/// Whether a body of this type may hold links.
pub(crate) fn is_text(media_type: &str) -> bool {
    ["text/", "script", "json", "xml"].iter().any(|sign| media_type.contains(sign))
}

/// The type that a file is served with, unless its headers give one.
pub(crate) fn media_type(file: &File) -> String {
    let by_name = mime_guess::from_path(file.path()).first_raw();
    let media_type = match file.format() {
        Format::Xslt => return "application/xml".to_owned(),
        Format::Xml => {
            return by_name
                .filter(|name| name.ends_with("+xml") && is_shown(name))
                .unwrap_or("application/xml")
                .to_owned();
        }
        Format::Html => "text/html",
        Format::Css => "text/css",
        Format::JavaScript => "text/javascript",
        _ => return by_name.unwrap_or("text/plain").to_owned(),
    };
    if is_undeclared_utf8(file) { format!("{media_type}; charset=utf-8") } else { media_type.to_owned() }
}

/// Browsers recognise UTF-8 in a local file, but over HTTP they must be told.
pub(crate) fn is_undeclared_utf8(file: &File) -> bool {
    let bytes = file.bytes();
    !bytes.is_ascii() && str::from_utf8(bytes).is_ok() && file.language().declared_encoding(bytes).is_none()
}

/// Browsers download the other kinds of XML.
fn is_shown(media_type: &str) -> bool {
    ["image/svg+xml", "application/xhtml+xml"].contains(&media_type)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_gives_the_type_and_the_file_its_encoding() {
        let served = |name: &str, bytes: &[u8], format| media_type(&File::new(name, bytes).with_format(format));
        assert_eq!(served("crash", "é".as_bytes(), Format::Html), "text/html; charset=utf-8");
        assert_eq!(served("a.html", "<meta charset=euc-kr>é".as_bytes(), Format::Html), "text/html");
        assert_eq!(
            served("a.html", "<!-- <meta charset=euc-kr> -->é".as_bytes(), Format::Html),
            "text/html; charset=utf-8"
        );
        assert_eq!(served("a.html", b"\xe9", Format::Html), "text/html");
        assert_eq!(served("a.SVG", b"", Format::Xml), "image/svg+xml");
        assert_eq!(served("a.rss", b"", Format::Xml), "application/xml");
        assert_eq!(served("a.png", b"", Format::Text), "image/png");
    }

    #[test]
    fn the_link_to_a_stylesheet_follows_the_declaration() {
        assert_eq!(with_link("<?xml version='1.0'?><a/>", "s"), format!("<?xml version='1.0'?>{}<a/>", link("s")));
        assert_eq!(with_link("<?xml-stylesheet?><a/>", "s"), format!("{}<?xml-stylesheet?><a/>", link("s")));
        assert_eq!(escaped(Path::new("a b/\"?>.xsl")), "a%20b/%22%3F%3E.xsl");
    }
}
