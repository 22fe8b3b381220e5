//! A parsed case. Editing one gives another, and only ever a well-formed one.

mod apply;
mod guard;
mod keep;
mod listings;
mod origins;
mod paths;
mod pin;
mod references;
mod selector;
mod source;
mod stored;
mod targets;
mod ties;
mod way_back;

use std::hash::{Hash, Hasher};
use std::ops::{Index, Range};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashSet, FxHasher};

pub(crate) use self::apply::Care;
pub(crate) use self::origins::Origin;
pub(crate) use self::source::Source;
pub(crate) use self::stored::Stored;
use crate::edit::Id;
use crate::syntax::{Coupling, Flags, Kind, Node, Space, Span, Symbol};
use crate::{Case, Error};

/// Offsets are 32 bits wide, and a tree takes several times its text's memory.
pub(crate) const LARGEST_FILE: usize = 1 << 30;
pub(crate) const DEEPEST_NESTING: usize = 1_000_000;

/// Names a node, or an edit of it, from one version of a document to the next.
pub(crate) type Key = u64;

pub(crate) fn key_of(parts: impl Hash) -> Key {
    let mut hasher = FxHasher::default();
    parts.hash(&mut hasher);
    xxhash_rust::xxh3::xxh3_64(&hasher.finish().to_le_bytes())
}

/// The one order in which every accepted candidate is smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    files: usize,
    pub non_whitespace_bytes: usize,
    pub bytes: usize,
}

/// How a case is read.
pub(crate) struct ParseOptions<'a> {
    /// Selectors for the elements to protect.
    pub keep: &'a [String],
    /// Whether all outside `DDBEGIN` and `DDEND` is protected.
    pub markers: bool,
    /// Whether a chain of one operator is one list.
    pub flatten: bool,
}

impl Default for ParseOptions<'_> {
    fn default() -> Self {
        Self { keep: &[], markers: true, flatten: true }
    }
}

/// What every version of a document knows about its input.
#[derive(Debug)]
struct Input {
    /// The files that it reaches by links. They go when the last link to them goes.
    linked: FxHashSet<Symbol>,
    /// The scheme, host and port of each of its addresses.
    addresses: FxHashSet<String>,
    /// The places outside its folder that it names for writing. `None` if no cut could make one.
    targets: Option<FxHashSet<String>>,
    paths: paths::KnownPaths,
    /// The size of its files together.
    bytes: usize,
}

/// What is worked out for one version of a document when it is first asked for.
#[derive(Debug, Default)]
struct Derived {
    dangling: OnceLock<FxHashSet<Symbol>>,
    /// The origins of all its text, in order of their starts.
    origins: OnceLock<Vec<Range<Origin>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    /// `None` for a file that was dropped.
    files: Arc<[Option<Arc<Source>>]>,
    input: Arc<Input>,
    /// The origin of the next byte that an edit writes.
    written: origins::Origin,
    /// The file and the first byte of the pinned node.
    pin: Option<(u32, Origin)>,
    is_pin_lifted: bool,
    derived: Arc<Derived>,
}

impl Document {
    pub fn parse(case: &Case, options: &ParseOptions<'_>) -> Result<Self, Error> {
        let mut sources = Vec::new();
        for (number, file) in (0..).zip(case.files()) {
            let refuse = |what: String| Err(Error::Invalid(format!("{} {what}", file.path().display())));
            if file.bytes().len() > LARGEST_FILE {
                return refuse("is larger than the limit of 1 GiB".to_owned());
            }
            let source = Source::input(file, number, options.flatten);
            if source.tree.depth > DEEPEST_NESTING {
                return refuse(format!("nests deeper than the limit of {DEEPEST_NESTING} levels"));
            }
            sources.push(source);
        }
        keep::protect(&mut sources, options)?;
        for source in sources.iter_mut().filter(|source| source.file.is_fixed() && !source.text.is_empty()) {
            source.kept = vec![Span::from(0..source.text.len())];
        }
        let links = sources.iter().flat_map(|source| &source.tree.mentions).map(|mention| mention.symbol);
        let linked = links.filter(|symbol| symbol.space == Space::File).collect();
        let (addresses, targets) = (guard::addresses_of(&sources), guard::targets_of(&sources));
        let input =
            Arc::new(Input { linked, addresses, targets, paths: paths::KnownPaths::of(&sources), bytes: case.size() });
        let files = sources.into_iter().map(|source| Some(Arc::new(source))).collect();
        Ok(Self { files, input, written: origins::WRITTEN, pin: None, is_pin_lifted: false, derived: Arc::default() })
    }

    /// A smaller case of the same input, which another search reached. Where its bytes came from is
    /// not known, so this is `None` if some text is protected.
    pub fn replaced_by(&self, case: &Case) -> Option<Self> {
        let (mut files, mut written) = (self.files.to_vec(), self.written);
        for (number, old) in self.sources() {
            let parse = |file| {
                let mut source = Source::input(file, number, old.identity.flatten);
                source.origins = Default::default();
                source.origins.push(written, source.text.len() as u32);
                written += source.text.len() as u64;
                Arc::new(source)
            };
            files[number as usize] = case.file(old.file.path()).map(parse);
        }
        let is_protected = self.sources().any(|(_, source)| !source.kept.is_empty());
        let new = Self {
            files: files.into(),
            input: self.input.clone(),
            written,
            pin: None,
            is_pin_lifted: false,
            derived: Arc::default(),
        };
        (!is_protected && new.case() == *case && new.size() < self.size()).then_some(new)
    }

    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (u32, &Source)> {
        self.files.iter().enumerate().filter_map(|(number, source)| Some((number as u32, source.as_deref()?)))
    }

    pub fn source(&self, file: u32) -> &Source {
        self.files[file as usize].as_deref().expect("ids come from this document")
    }

    pub fn has_file(&self, file: u32) -> bool {
        self.files[file as usize].is_some()
    }

    /// Returns true if some file of the case has a link to `source`.
    pub fn links_to(&self, source: &Source) -> bool {
        let mut mentions = self.sources().flat_map(|(_, other)| &other.tree.mentions);
        mentions.any(|mention| Some(mention.symbol) == source.symbol())
    }

    /// Every node, in document order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.sources().flat_map(|(file, source)| source.tree.ids().map(move |node| Id { file, node }))
    }

    /// Each script of the case that is not protected, as a file or within markup.
    pub fn scripts(&self) -> impl Iterator<Item = Id> {
        self.sources().flat_map(|(file, source)| {
            let (tree, is_script) = (&source.tree, source.language().is_script());
            // The search asks at each step, so a file that is one script is not walked.
            let nodes = tree.ids().take(if is_script { 1 } else { usize::MAX });
            let is_embedded =
                move |node: u32| tree[node].kind == Kind::Code && tree[tree[node].parent].is(Flags::SCRIPT);
            let is_free = move |node: u32| !source.is_kept(tree[node].span);
            nodes
                .filter(move |&node| (is_script || is_embedded(node)) && is_free(node))
                .map(move |node| Id { file, node })
        })
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        self.source(id.file).tree.children(id.node).map(move |child| id.at(child))
    }

    pub fn text(&self, id: Id) -> &str {
        self.source(id.file).slice(self[id].span)
    }

    pub fn can_remove(&self, id: Id) -> bool {
        self.source(id.file).can_remove(id.node)
    }

    pub fn coupling(&self) -> Coupling {
        self.sources().map(|(_, source)| source.tree.coupling).max().unwrap_or(Coupling::None)
    }

    pub fn case(&self) -> Case {
        let others = self.sources().skip(1).map(|(_, source)| source.file.clone());
        Case::new(self.source(0).file.clone()).with_distinct(others)
    }

    /// The size of the files in their own encodings.
    fn file_bytes(&self) -> usize {
        self.sources().map(|(_, source)| source.file.bytes().len()).sum()
    }

    /// How often `text` stands in the files.
    pub fn occurrences(&self, text: &str) -> usize {
        self.sources().map(|(_, source)| source.text.matches(text).count()).sum()
    }

    pub fn size(&self) -> Size {
        self.sources().fold(Size { files: 0, non_whitespace_bytes: 0, bytes: 0 }, |size, (_, source)| Size {
            files: size.files + 1,
            non_whitespace_bytes: size.non_whitespace_bytes + source.non_whitespace_bytes,
            bytes: size.bytes + source.text.len(),
        })
    }

    /// The one total order of cases: by size, and then by which text sorts earlier.
    pub fn is_simpler_than(&self, other: &Self) -> bool {
        let by_text = || self.sources().map(|(_, it)| &it.text).cmp(other.sources().map(|(_, it)| &it.text));
        self.size().cmp(&other.size()).then_with(by_text).is_lt()
    }

    pub fn key(&self, id: Id) -> Key {
        let (source, node) = (self.source(id.file), &self[id]);
        let origin = |offset| source.origin(offset);
        key_of(match node.kind {
            Kind::File => (node.kind, id.file.into(), 0),
            // These lose their first bytes while they stay the same thing.
            Kind::Value | Kind::Code => (node.kind, self.key(id.at(node.parent)), 0),
            Kind::Attribute | Kind::Namespace => (node.kind, origin(source.tree.name(id.node, &source.text).start), 0),
            // Nested expressions can start at the same byte.
            Kind::Expression | Kind::Part => {
                (node.kind, origin(node.span.start), origin(node.span.end.saturating_sub(1)))
            }
            _ => (node.kind, origin(node.span.start), 0),
        })
    }

    /// A sentence for each file that should be well-formed and is not.
    pub fn faults(&self) -> Vec<String> {
        let describe = |source: &Source| {
            let faults = &source.tree.faults;
            let breaches = [faults.ill_formed.or(faults.namespace), source.codec().mismatch];
            let (at, what) = breaches.into_iter().flatten().min_by_key(|&(at, _)| at)?;
            let before = &source.text[..source.text.floor_char_boundary(at as usize)];
            let (line, column) =
                (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
            let path = source.file.path().display();
            Some(format!(
                "{path} is not well-formed at line {line}, column {column}: {what}. Candidates may be ill-formed too."
            ))
        };
        self.sources()
            .filter(|(_, source)| source.language().requires_well_formedness())
            .filter_map(|(_, source)| describe(source))
            .collect()
    }

    /// The ranges of an input file's text that are still here, in order.
    pub fn surviving(&self, file: u32) -> Vec<Range<usize>> {
        // This is asked for each of up to thousands of files, so they share one pass over the case.
        let runs = self.derived.origins.get_or_init(|| {
            let runs = self.sources().flat_map(|(_, source)| source.origins.within(Span::from(0..source.text.len())));
            let mut runs: Vec<_> = runs.collect();
            runs.sort_by_key(|run| run.start);
            runs
        });
        let first = runs.partition_point(|run| origins::file_of(run.start) < file);
        let own = runs[first..].iter().take_while(|run| origins::file_of(run.start) == file);
        let mut ranges: Vec<_> =
            own.map(|run| origins::offset_in_file(run.start)..origins::offset_in_file(run.end)).collect();
        ranges.dedup_by(|next, last| {
            let joins = next.start <= last.end;
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
        ranges
    }
}

impl Index<Id> for Document {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.source(id.file).tree[id.node]
    }
}
