//! CSS's answers to the reducer.

use crate::languages::shared::inline::in_place;
use crate::languages::shared::{self, layout, page};
use crate::syntax::{Builder, Inlined, Inlining, Language, LineBreak, Link, Parsed, Punctuation};

#[derive(Debug)]
pub(crate) struct Css;

impl Language for Css {
    fn parse(&self, builder: &mut Builder, text: &str) {
        super::parse(builder, text);
    }

    fn fence(&self) -> &'static str {
        "css"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["css"]
    }

    fn media_types(&self) -> &'static [&'static str] {
        &["text/css"]
    }

    fn declared_encoding<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        page::declared_encoding(bytes)
    }

    fn punctuation(&self) -> &'static Punctuation {
        &shared::PUNCTUATION
    }

    fn inline(&self, host: Parsed<'_>, link: &Link, guest: Parsed<'_>) -> Option<Inlining> {
        if super::after_keyword(host.slice(host.tree[link.node].span), "@import").is_some() {
            in_place(host, link, guest, vec![Inlined::Guest(guest.tree[0].span)])
        } else {
            None
        }
    }

    fn line_breaks(&self, file: Parsed<'_>) -> Vec<LineBreak> {
        layout::line_breaks(file)
    }
}
