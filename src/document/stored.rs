//! A document without its trees, which take most of its memory.

use std::sync::Arc;

use super::origins::{Origin, Origins};
use super::source::Identity;
use super::{Document, Input, Size, Source};
use crate::File;
use crate::syntax::Span;

/// All that a [`Source`] is parsed from.
#[derive(Clone)]
struct Saved {
    file: File,
    text: Arc<String>,
    identity: Arc<Identity>,
    origins: Origins,
    kept: Vec<Span>,
}

pub(crate) struct Stored {
    pub size: Size,
    files: Vec<Option<Saved>>,
    input: Arc<Input>,
    written: Origin,
}

impl Stored {
    pub fn of(document: &Document) -> Self {
        let save = |source: &Source| Saved {
            file: source.file.clone(),
            text: source.text.clone(),
            identity: source.identity.clone(),
            origins: source.origins.clone(),
            kept: source.kept.clone(),
        };
        let files = document.files.iter().map(|source| source.as_deref().map(save)).collect();
        Self { size: document.size(), files, input: document.input.clone(), written: document.written }
    }

    pub fn restore(&self) -> Document {
        let parse = |Saved { file, text, identity, origins, kept }| {
            Arc::new(Source::parse(file, text, identity, origins, kept))
        };
        let files = self.files.iter().map(|saved| saved.clone().map(parse)).collect();
        Document { files, input: self.input.clone(), written: self.written, pin: None, derived: Arc::default() }
    }
}
