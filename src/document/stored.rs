//! A document without its trees, which take most of its memory.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::origins::{Origin, Origins};
use super::source::Identity;
use super::{Document, Input, Size, Source};
use crate::File;
use crate::syntax::Span;

/// In bytes. The tree of a smaller file takes too little memory to matter.
const LARGE_FILE: usize = 4 << 20;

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

    /// The path and the text of a file, by its number.
    pub fn text_of(&self, file: u32) -> Option<(&Path, &str)> {
        self.files.get(file as usize)?.as_ref().map(|saved| (saved.file.path(), saved.text.as_str()))
    }

    pub fn restore(&self) -> Document {
        let parse = |Saved { file, text, identity, origins, kept }| {
            Arc::new(Source::parse(file, text, identity, origins, kept))
        };
        let files = self.files.iter().map(|saved| saved.clone().map(parse)).collect();
        Document {
            files,
            input: self.input.clone(),
            written: self.written,
            pin: None,
            is_pin_lifted: false,
            derived: Arc::default(),
        }
    }
}

impl Document {
    /// The same text, which only splices can edit. An edited copy then does not double the memory.
    pub fn without_large_trees(&self) -> Self {
        let bare = |source: &Arc<Source>| match source.text.len() < LARGE_FILE {
            true => source.clone(),
            false => Arc::new(Source {
                file: source.file.clone(),
                text: source.text.clone(),
                tree: source.tree.bare(),
                non_whitespace_bytes: source.non_whitespace_bytes,
                kept: source.kept.clone(),
                is_held: source.is_held,
                identity: source.identity.clone(),
                origins: source.origins.clone(),
                units: OnceLock::new(),
            }),
        };
        Self { files: self.files.iter().map(|source| source.as_ref().map(bare)).collect(), ..self.clone() }
    }
}
