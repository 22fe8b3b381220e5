//! Reads the parts of an MHTML file as the responses that they once were.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, MessageParser, MessagePart, MimeHeaders};
use regex::bytes::{Captures, Regex};

use crate::programs::browser::recording::Response;

/// The origin that is made up for the files of a page that was opened from the disk.
const DISK: (&str, &str) = ("file:///", "http://disk/");

pub(super) fn responses(bytes: &[u8]) -> Result<Vec<Response>, String> {
    let message = MessageParser::default().parse(bytes).ok_or("it is not a MIME message, as an MHTML file is")?;
    // Chromium writes declarative shadow roots with an attribute that only its MHTML reader knows.
    let mut replacements =
        HashMap::from([("<template shadowmode=".to_owned(), "<template shadowrootmode=".to_owned())]);
    replacements.insert(DISK.0.to_owned(), DISK.1.to_owned());
    let (mut responses, mut locations) = (Vec::new(), HashSet::new());
    for (number, part) in message.parts.iter().filter(|part| !part.is_multipart()).enumerate() {
        let Some(kind) = part.content_type() else { continue };
        let location = part.content_location().unwrap_or_default().replacen(DISK.0, DISK.1, 1);
        let is_taken = !locations.insert(location.clone());
        let extension = kind.subtype().unwrap_or_default().split('+').next().unwrap_or_default();
        let url = if location.starts_with("http") && !is_taken {
            location.clone()
        } else {
            // A frame or a `style` element has no address, and its links start from that of the page.
            let page = responses.first().map_or(DISK.1, |page: &Response| &page.url);
            let beside_page = url::Url::parse(page).and_then(|page| page.join(&format!("part-{number}.{extension}")));
            beside_page.map_err(|cause| format!("the address {page}: {cause}"))?.into()
        };
        for id in part.content_id().into_iter().chain(location.strip_prefix("cid:")) {
            replacements.entry(format!("cid:{id}")).or_insert(url.clone());
        }
        let mut media_type = format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default());
        media_type.extend(kind.attribute("charset").map(|name| format!("; charset={name}")));
        let body = body(part, bytes).ok_or_else(|| format!("the part {url} is damaged or cut short"))?;
        responses.push(Response {
            method: "GET".to_owned(),
            url,
            status: 200,
            media_type,
            body,
            ..Response::default()
        });
    }
    static REPLACED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<template shadowmode=|file:///|cid:(?-u:[^\s"'<>()&#\\])+"#).expect("the pattern is fixed")
    });
    let replacement = |found: &Captures<'_>| {
        replacements.get(&*String::from_utf8_lossy(&found[0])).map_or(found[0].to_vec(), |new| new.clone().into_bytes())
    };
    let is_text = |media_type: &str| media_type.starts_with("text/") || media_type.contains("+xml");
    for response in responses.iter_mut().filter(|response| is_text(&response.media_type)) {
        response.body = REPLACED.replace_all(&response.body, replacement).into_owned();
    }
    Ok(responses)
}

/// The bytes in their own encoding. The parser's text is UTF-8, which a `meta` element in it would belie.
fn body(part: &MessagePart<'_>, message: &[u8]) -> Option<Vec<u8>> {
    let raw = message.get(part.offset_body as usize..part.offset_end as usize).filter(|_| !part.is_encoding_problem)?;
    match part.encoding {
        Encoding::Base64 => base64_decode(raw),
        Encoding::QuotedPrintable => quoted_printable_decode(raw),
        Encoding::None => Some(raw.to_vec()),
    }
}
