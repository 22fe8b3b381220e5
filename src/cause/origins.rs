//! Where the parts of a result stood in the input.

use std::path::PathBuf;

use super::{quoted, trimmed};
use crate::document::{Document, Stored};
use crate::edit::Id;
use crate::syntax::{Kind, Span};

/// Nobody reads about more parts than this.
const MOST_PARTS: usize = 1000;

/// The place in the input of a part of the result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The name of the element or attribute, or else a word such as "statement".
    pub name: String,
    /// How the part starts in the result, on one line: a start tag, a selector or a statement.
    pub text: String,
    /// The input file, by its path in the case.
    pub file: PathBuf,
    /// The line in that file, counting from 1.
    pub line: usize,
    /// The character in that line, counting from 1.
    pub column: usize,
    /// The file of the result that holds the part, and the offset in its text.
    pub(crate) in_result: (u32, usize),
}

/// The origin of each element, rule and statement of `result`, and of each other part that had a line of its own.
pub(crate) fn origins(input: &Stored, result: &Document) -> Vec<Origin> {
    let parts: Vec<Id> = result.ids().filter(|&id| is_listed(result, id)).take(MOST_PARTS).collect();
    let mut origins: Vec<Origin> = Vec::new();
    for (id, (file, offset)) in parts.into_iter().filter_map(|id| Some((id, place_of(result, id)?))) {
        let Some((path, text)) = input.text_of(file) else { continue };
        let before = &text[..text.floor_char_boundary(offset as usize)];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let is_on_same_line = origins.last().is_some_and(|last| last.file == path && last.line == line);
        if result.is_whole(id) || !is_on_same_line {
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let text = quoted(&result.source(id.file).codec().readable(head(result, id)));
            let name = match result[id].kind {
                Kind::Element | Kind::Attribute => result.source(id.file).name(id.node),
                other => other.noun(),
            };
            let in_result = (id.file, trimmed(&result.source(id.file).text, result[id].span).start as usize);
            origins.push(Origin { name: name.to_owned(), text, file: path.to_owned(), line, column, in_result });
        }
    }
    origins
}

fn is_listed(document: &Document, id: Id) -> bool {
    document.is_whole(id)
        || matches!(
            document[id].kind,
            Kind::Attribute
                | Kind::Text
                | Kind::Cdata
                | Kind::Comment
                | Kind::Instruction
                | Kind::Declaration
                | Kind::Item
        )
}

/// The file and the offset of the part's first byte, unless an edit wrote that.
fn place_of(result: &Document, id: Id) -> Option<(u32, u32)> {
    let source = result.source(id.file);
    source.place_in_input(trimmed(&source.text, result[id].span).start)
}

/// The part up to its content.
fn head(document: &Document, id: Id) -> &str {
    let (source, node) = (document.source(id.file), &document[id]);
    let block = document.children(id).find(|&child| document[child].kind == Kind::Block);
    let end = match block {
        _ if node.kind == Kind::Element && node.inner.start > node.span.start => node.inner.start,
        Some(block) => document[block].span.start,
        None => node.span.end,
    };
    source.slice(Span::new(node.span.start, end)).trim_ascii()
}
