//! What the rest of the reducer may ask of a language.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Builder, Inlining, Kind, Link, Parsed, Span, Tree};

/// A language that files are written in. Only `parse` and `fence` are needed; the other methods
/// have answers that suit a language without links, markup or statements.
///
/// A file's language also answers for the code that is embedded in it.
pub(crate) trait Language: Any + Debug + Sync {
    /// Adds the nodes of `text`. Any text must give a tree.
    fn parse(&self, builder: &mut Builder, text: &str);

    /// Its name after the opening fence of a block of code in Markdown.
    fn fence(&self) -> &'static str;

    /// The smallest valid document.
    fn smallest(&self) -> &'static str {
        ""
    }

    /// The extensions of its files, in lower case.
    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// The names by which a link or a `type` attribute announces it, the usual one first.
    fn media_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a whole file is a program, of which a page may use only a small part.
    fn is_script(&self) -> bool {
        false
    }

    /// Whether it is parsed where it stands in a `script` element that has one of its media types.
    fn is_data_block(&self) -> bool {
        false
    }

    /// Whether its parsers refuse a file for one breach of well-formedness or one wrongly encoded byte.
    fn requires_well_formedness(&self) -> bool {
        false
    }

    /// The encoding that a file names for itself.
    fn declared_encoding<'a>(&self, _bytes: &'a [u8]) -> Option<&'a [u8]> {
        None
    }

    /// Where the name stands in `text`, which is the whole text of a node of this kind.
    fn name_in(&self, _kind: Kind, _text: &str) -> Range<usize> {
        0..0
    }

    /// Where the words of the language itself stand, which are never worth renaming.
    fn keywords(&self, _tree: &Tree, _text: &str) -> Vec<Span> {
        Vec::new()
    }

    /// Whether a node with this text is one that failures seldom need.
    fn is_boilerplate(&self, _kind: Kind, _text: &str) -> bool {
        false
    }

    /// What separates its statements and items.
    fn punctuation(&self) -> &'static Punctuation {
        &Punctuation::NONE
    }

    /// Whether `next` would become part of a word that stands right before it.
    fn continues_word(&self, next: char) -> bool {
        next.is_alphanumeric() || next == '_'
    }

    /// Whether the text on both sides of a cut joins into markup that was not there before.
    fn forms_markup(&self, _text: &str, _seam: Seam) -> bool {
        false
    }

    /// A name that must follow when elements move, and the text to copy over it. `is_cut` tells
    /// whether the edit takes the byte at an offset.
    fn renamed_by_move(&self, _tree: &Tree, _text: &str, _is_cut: &dyn Fn(u32) -> bool) -> Option<(Span, Span)> {
        None
    }

    /// Whether an edit added no fault, other than those that [`Faults`](super::Faults) counts.
    fn is_as_well_formed(&self, _old: Parsed<'_>, _new: Parsed<'_>) -> bool {
        true
    }

    /// Whether its elements are data, whose rules only the document and the program can tell.
    fn is_data(&self) -> bool {
        false
    }

    /// How to put the content of `guest` in the place of a link that `host` has to it.
    fn inline(&self, _host: Parsed<'_>, _link: &Link, _guest: Parsed<'_>) -> Option<Inlining> {
        None
    }

    /// The file that the one at `path` is about, and without which it means nothing.
    fn described_file(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Where lines should start in a result that is laid out for reading.
    fn line_breaks(&self, _file: Parsed<'_>) -> Vec<LineBreak> {
        Vec::new()
    }

    /// Whether the white space that the layout added leaves the meaning as it was.
    fn is_faithful_layout(&self, _old: &str, _new: &str) -> bool {
        true
    }
}

impl dyn Language {
    pub fn is<L: Language>(&self) -> bool {
        (self as &dyn Any).is::<L>()
    }

    /// `salt` tells the files of a case apart. See [`Builder::flattens`] for `flatten`.
    pub fn tree(&'static self, text: &str, salt: u64, flatten: bool) -> Tree {
        let mut builder = Builder::new(self, text.len(), salt, flatten);
        self.parse(&mut builder, text);
        builder.finish()
    }
}

/// A place where an edit has brought two pieces of text together.
#[derive(Clone, Copy)]
pub(crate) struct Seam {
    pub offset: usize,
    /// It lies in code or within a tag, and not in free text.
    pub is_between_tokens: bool,
}

/// A new line, which takes the place of the white space around `offset`.
#[derive(Clone, Copy)]
pub(crate) struct LineBreak {
    pub offset: u32,
    /// In levels.
    pub indent: usize,
}

/// What an edit must add or take along for code to stay valid.
pub(crate) struct Punctuation {
    /// Stands between the items of a list, and may follow the last.
    pub separator: &'static str,
    /// Ends a statement that does not end itself.
    pub terminator: &'static str,
    /// A statement that ends with one of these ends itself.
    pub statement_ends: &'static [char],
    /// A statement needs no terminator before one of these.
    pub block_ends: &'static [char],
    /// A statement needs no white space after one of these.
    pub statement_starts_after: &'static [char],
    /// A condition that never holds.
    pub never: &'static str,
    /// Makes a declaration of the assignment that it stands before.
    pub declarer: &'static str,
}

impl Punctuation {
    pub const NONE: Self = Self {
        separator: "",
        terminator: "",
        statement_ends: &[],
        block_ends: &[],
        statement_starts_after: &[],
        never: "",
        declarer: "",
    };
}
