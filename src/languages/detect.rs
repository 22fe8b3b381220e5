//! Which format a file has.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::Format;
use crate::syntax::Codec;

/// Enough for a licence comment and an internal subset before the root element.
const HEAD: usize = 256 * 1024;

pub(super) fn detect(path: &Path, bytes: &[u8]) -> Format {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default().to_ascii_lowercase();
    let by_content = || by_content(&bytes[..bytes.len().min(HEAD)]);
    match Format::ALL.iter().find(|format| format.language().extensions().contains(&&*extension)) {
        // Stylesheets are often named `.xml`, and only their root tells them from other XML.
        Some(format) if format.is_xml() => {
            if by_content() == Format::Xslt {
                Format::Xslt
            } else {
                Format::Xml
            }
        }
        Some(&format) => format,
        None => by_content(),
    }
}

fn by_content(head: &[u8]) -> Format {
    let (_, view) = Codec::decode(head, Format::Xml.language());
    let text = view.map_or_else(|| String::from_utf8_lossy(head), Into::into);
    let text = text.trim_start();
    if !text.starts_with('<') {
        return if text.contains("</") && !text.contains('\0') { by_tags(text) } else { Format::Text };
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

/// Text before the first tag is usual in a page, and a fault in XML.
fn by_tags(text: &str) -> Format {
    if text.contains("<?xml") { Format::Xml } else { Format::Html }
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
