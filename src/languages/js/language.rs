//! JavaScript's answers to the reducer.

use crate::languages::shared::{self, layout};
use crate::syntax::{Builder, Language, LineBreak, Parsed, Punctuation};

#[derive(Debug)]
pub(crate) struct JavaScript;

impl Language for JavaScript {
    fn parse(&self, builder: &mut Builder, text: &str) {
        super::parse(builder, text, false);
    }

    fn fence(&self) -> &'static str {
        "js"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["js", "mjs", "cjs"]
    }

    fn media_types(&self) -> &'static [&'static str] {
        &["text/javascript"]
    }

    fn is_script(&self) -> bool {
        true
    }

    fn punctuation(&self) -> &'static Punctuation {
        &shared::PUNCTUATION
    }

    fn continues_word(&self, next: char) -> bool {
        shared::is_in_identifier(next)
    }

    fn line_breaks(&self, file: Parsed<'_>) -> Vec<LineBreak> {
        layout::line_breaks(file)
    }
}
