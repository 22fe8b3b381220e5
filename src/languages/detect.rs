//! Which format a file has: by its extension, by how it is linked, or by its content.

use std::path::{Path, PathBuf};

use quick_xml::Reader;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use super::Format;
use super::reading::links;
use crate::syntax::{Codec, url};
use crate::{Case, File};

/// Enough for a licence comment and an internal subset before the root element.
const HEAD: usize = 256 * 1024;
/// What browsers and editors add to a name that already has its extension.
const ADDED_EXTENSIONS: [&str; 4] = ["download", "bak", "orig", "tmp"];

pub(super) fn detect(path: &Path, bytes: &[u8]) -> Format {
    let head = &bytes[..bytes.len().min(HEAD)];
    match by_name(path) {
        // Stylesheets are often named `.xml`, and only their root tells them from other XML.
        Some(Format::Xml | Format::Xslt) if by_content(head) == Format::Xslt => Format::Xslt,
        Some(Format::Xslt) => Format::Xml,
        Some(format) => format,
        None => by_content(head),
    }
}

/// Whether the file is taken for text only for want of any other sign, so that a link to it knows better.
pub(crate) fn is_guessed(file: &File) -> bool {
    file.format() == Format::Text && !file.reading().is_chosen && by_name(file.path()).is_none()
}

/// Gives each file whose format was guessed the one that the first link to it expects.
pub(crate) fn with_linked_formats(case: Case) -> Case {
    let others = case.files().iter().enumerate().skip(1);
    let mut guessed: FxHashMap<PathBuf, usize> =
        others.filter(|(_, file)| is_guessed(file)).map(|(index, file)| (file.path().to_owned(), index)).collect();
    let mut files = case.files().to_vec();
    // A file that gets another format may have other links, so it is read again.
    let mut unread: Vec<usize> = (0..files.len()).rev().collect();
    while let Some(host) = unread.pop().filter(|_| !guessed.is_empty()) {
        for (path, format) in links(&files[host]) {
            let Some(format) = format else { continue };
            if let Some(guest) = url::beside(files[host].path(), &path).and_then(|path| guessed.remove(&path)) {
                files[guest] = files[guest].clone().with_format(format);
                unread.push(guest);
            }
        }
    }
    Case::new(case.main().clone()).with_distinct(files.into_iter().skip(1))
}

fn by_name(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    // wget keeps an address's query in the name.
    let without_query = name.split_once('?').map(|(name, _)| name);
    [Some(&*name), without_query].into_iter().flatten().find_map(|name| {
        let (_, extensions) = name.split_once('.')?;
        let extension = extensions.rsplit('.').find(|extension| !ADDED_EXTENSIONS.contains(extension))?;
        Format::ALL.iter().copied().find(|format| format.language().extensions().contains(&extension))
    })
}

fn by_content(head: &[u8]) -> Format {
    let (_, view) = Codec::decode(head, Format::Xml.language());
    let text = view.map_or_else(|| String::from_utf8_lossy(head), Into::into);
    let text = text.trim_start();
    if !text.starts_with('<') {
        // A warning that a server printed before a document leaves it XML. Tags in a string of code do not make it so.
        let is_document = text.lines().any(|line| line.starts_with("<?xml "));
        return match (text.contains('\0'), is_document) {
            (true, _) => Format::Binary,
            (false, true) => Format::Xml,
            (false, false) => Format::Text,
        };
    }
    let Some((name, attributes)) = root_tag(text) else { return Format::Xml };
    let name = name.to_ascii_lowercase();
    let local = name.rsplit(':').next().unwrap_or_default();
    let binds_xslt = attributes.contains(super::xslt::NAMESPACE);
    if binds_xslt && (matches!(local, "stylesheet" | "transform" | "package") || attributes.contains(":version")) {
        return Format::Xslt;
    }
    let says_html =
        text.get(.."<!doctype html".len()).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html"));
    let is_page_tag =
        matches!(name.as_str(), "html" | "head" | "body" | "meta" | "script" | "style" | "div" | "iframe");
    let says_xml = text.starts_with("<?xml") || attributes.contains("xmlns");
    if says_html || (is_page_tag && !says_xml) { Format::Html } else { Format::Xml }
}

/// The first start tag's name, and the rest of it.
fn root_tag(text: &str) -> Option<(&str, &str)> {
    let mut reader = Reader::from_str(text);
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(_) | Event::Empty(_) => {
                let tag = text.get(start + 1..reader.buffer_position() as usize)?;
                return tag.split_once(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>');
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}
