//! Pictures, fonts and other files that are not text. Any cut would only damage one, so it is emptied or dropped.

use crate::syntax::{Builder, Kind, Language, Parsed};

#[derive(Debug)]
pub(crate) struct Binary;

impl Language for Binary {
    fn parse(&self, builder: &mut Builder, text: &str) {
        if !text.is_empty() {
            builder.leaf(Kind::Opaque, 0..text.len());
        }
    }

    fn is_as_well_formed(&self, old: Parsed<'_>, new: Parsed<'_>) -> bool {
        new.text.is_empty() || new.bytes == old.bytes
    }

    fn fence(&self) -> &'static str {
        "text"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[
            "avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "webp", "eot", "otf", "ttf", "woff", "woff2", "mp3",
            "mp4", "ogg", "wav", "webm", "gz", "pdf", "wasm", "zip",
        ]
    }
}
