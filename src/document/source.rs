//! One file of a document: its bytes, its text and its tree.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::origins::{self, Origin, Origins};
use super::references::Units;
use crate::File;
use crate::syntax::{
    Codec, Definition, Kind, Language, LinkKind, Mention, NodeId, Parsed, Removal, Space, Span, Symbol, Tree,
};

/// What stays the same through every edit of a file.
#[derive(Debug)]
pub(super) struct Identity {
    pub number: u32,
    pub codec: Codec,
    pub flatten: bool,
}

/// A file's text, with the way back to its bytes.
pub(crate) struct View {
    text: Arc<String>,
    identity: Arc<Identity>,
}

impl View {
    /// Maps ascending ranges of the text to ranges of the file's bytes.
    pub fn in_bytes(&self, ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let codec = &self.identity.codec;
        if codec.is_identity() {
            return ranges;
        }
        let offsets = codec.byte_offsets(&self.text, ranges.iter().flat_map(|range| [range.start, range.end]));
        offsets.chunks_exact(2).map(|ends| ends[0]..ends[1]).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    pub file: File,
    pub text: Arc<String>,
    pub tree: Tree,
    /// Bytes that are not white space.
    pub non_whitespace_bytes: usize,
    /// Ranges that no edit may touch, disjoint and in order.
    pub kept: Vec<Span>,
    /// All of it is protected, but it may go as a whole.
    pub is_held: bool,
    pub(super) identity: Arc<Identity>,
    pub(super) origins: Origins,
    pub(super) units: OnceLock<Units>,
}

impl Source {
    pub(super) fn input(file: &File, number: u32, flatten: bool) -> Self {
        let (codec, view) = Codec::decode(file.bytes(), file.language());
        let text = view.map(Arc::new).or_else(|| file.utf8().cloned()).unwrap_or_default();
        let origins = Origins::of_input(number, text.len() as u32);
        Self::parse(file.clone(), text, Arc::new(Identity { number, codec, flatten }), origins, Vec::new())
    }

    /// `None` if the file's encoding has no bytes for some of the text.
    pub(super) fn edited(&self, text: String, origins: Origins, kept: Vec<Span>) -> Option<Self> {
        let (text, codec) = (Arc::new(text), self.codec());
        let file = match codec.is_identity() {
            true => self.file.with_text(text.clone()),
            false => self.file.with_bytes(codec.encode(&text)?),
        };
        Some(Self::parse(file, text, self.identity.clone(), origins, kept))
    }

    pub(super) fn parse(
        file: File,
        text: Arc<String>,
        identity: Arc<Identity>,
        origins: Origins,
        kept: Vec<Span>,
    ) -> Self {
        let mut tree = file.language().tree(&text, u64::from(identity.number) << 32, identity.flatten);
        // A part and the file of its relationships share their names for other parts.
        let described = file.language().described_file(file.path());
        let owner = described.as_deref().unwrap_or(file.path()).to_string_lossy();
        let symbols = (tree.definitions.iter_mut().map(|it| &mut it.symbol))
            .chain(tree.mentions.iter_mut().map(|it| &mut it.symbol));
        symbols.filter(|it| it.space == Space::Relationship).for_each(|symbol| *symbol = symbol.within(&owner));
        let named = |path: &std::path::Path| Symbol::global(Space::File, &path.to_string_lossy());
        tree.definitions.push(Definition { symbol: named(file.path()), node: 0, rooted: file.is_required() });
        for link in tree.links.iter().filter(|link| link.kind != LinkKind::Listed) {
            if let Some(path) = link.target(file.path()).filter(|path| path != file.path()) {
                let mention = Mention { symbol: named(&path), node: link.node, label: tree[link.node].span };
                tree.mentions.push(mention);
            }
        }
        let non_whitespace_bytes = count_non_whitespace(&text);
        Self { file, text, tree, non_whitespace_bytes, kept, is_held: false, identity, origins, units: OnceLock::new() }
    }

    pub fn language(&self) -> &'static dyn Language {
        self.tree.language
    }

    pub fn parsed(&self) -> Parsed<'_> {
        Parsed { bytes: self.file.bytes(), codec: self.codec(), text: &self.text, tree: &self.tree }
    }

    pub fn codec(&self) -> &Codec {
        &self.identity.codec
    }

    pub fn view(&self) -> View {
        View { text: self.text.clone(), identity: self.identity.clone() }
    }

    pub fn symbol(&self) -> Option<Symbol> {
        self.tree.definitions.last().map(|definition| definition.symbol)
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub fn name(&self, node: NodeId) -> &str {
        self.parsed().name(node)
    }

    pub fn attribute(&self, element: NodeId, name: &str) -> Option<NodeId> {
        self.parsed().attribute(element, name)
    }

    /// An attribute's value as it is written.
    pub fn value(&self, element: NodeId, name: &str) -> Option<&str> {
        self.parsed().value(element, name)
    }

    pub fn origin(&self, offset: u32) -> Origin {
        self.origins.at(offset)
    }

    /// The input file and the offset in it that a byte came from, unless an edit wrote it.
    pub fn place_in_input(&self, offset: u32) -> Option<(u32, u32)> {
        let origin = self.origin(offset);
        (origin < origins::WRITTEN).then(|| (origins::file_of(origin), origins::offset_in_file(origin) as u32))
    }

    pub fn origins(&self, span: Span) -> impl Iterator<Item = Range<Origin>> + '_ {
        self.origins.within(span)
    }

    /// Each stretch of the text that has these origins, in order.
    pub fn remains_of(&self, wanted: Range<Origin>) -> Vec<Span> {
        let (mut at, mut found) = (0, Vec::new());
        for run in self.origins(Span::from(0..self.text.len())) {
            let (start, end) = (run.start.max(wanted.start), run.end.min(wanted.end));
            if start < end {
                let offset = |origin: Origin| at + (origin - run.start) as u32;
                found.push(Span::new(offset(start), offset(end)));
            }
            at += (run.end - run.start) as u32;
        }
        found
    }

    /// The first protected range that ends after `span` starts.
    fn kept_from(&self, span: Span) -> Option<Span> {
        self.kept.get(self.kept.partition_point(|kept| kept.end <= span.start)).copied()
    }

    pub fn touches_kept(&self, span: Span) -> bool {
        !span.is_empty() && self.kept_from(span).is_some_and(|kept| kept.overlaps(span))
    }

    pub fn is_kept(&self, span: Span) -> bool {
        self.kept_from(span).is_some_and(|kept| kept.covers(span))
    }

    /// Whether removing the node is allowed and makes the text smaller.
    pub fn can_remove(&self, node: NodeId) -> bool {
        let found = &self.tree[node];
        match found.kind {
            Kind::File => !self.file.is_required() && (self.kept.is_empty() || self.is_held),
            _ => found.removal != Removal::Never && found.gain() > 0 && !self.touches_kept(found.span),
        }
    }
}

/// Sums that fit a byte let the compiler count many bytes at a time.
fn count_non_whitespace(text: &str) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(!byte.is_ascii_whitespace())).sum::<u8>();
    text.as_bytes().chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}
