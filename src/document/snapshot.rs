//! A document without its trees, which take most of its memory.

use std::sync::Arc;

use super::origins::{Origin, Origins};
use super::source::Identity;
use super::{Document, Input, Size, Source};
use crate::File;
use crate::syntax::Span;

type Saved = (File, Arc<String>, Arc<Identity>, Origins, Vec<Span>);

pub(crate) struct Snapshot {
    pub size: Size,
    files: Vec<Option<Saved>>,
    input: Arc<Input>,
    written: Origin,
}

impl Snapshot {
    pub fn of(document: &Document) -> Self {
        let save =
            |it: &Source| (it.file.clone(), it.text.clone(), it.identity.clone(), it.origins.clone(), it.kept.clone());
        let files = document.files.iter().map(|source| source.as_deref().map(save)).collect();
        Self { size: document.size(), files, input: document.input.clone(), written: document.written }
    }

    pub fn restore(&self) -> Document {
        let parse =
            |(file, text, identity, origins, kept): Saved| Arc::new(Source::parse(file, text, identity, origins, kept));
        let files = self.files.iter().map(|saved| saved.clone().map(parse)).collect();
        Document { files, input: self.input.clone(), written: self.written, pin: None, derived: Arc::default() }
    }
}
