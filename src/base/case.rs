//! The files that a test sees.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::syntax::Language;

/// One file of a [`Case`]. Cloning it does not copy its bytes.
#[derive(Clone, Debug)]
pub struct File {
    path: Arc<Path>,
    content: Content,
    reading: Reading,
    required: bool,
    /// No edit may touch it.
    is_fixed: bool,
    /// Its path in the input, if it has been given another.
    former_path: Option<Arc<Path>>,
    /// It is a snapshot that already holds what the user's actions did to the page.
    needs_no_actions: bool,
}

/// The language that a file is read as. The table of languages makes these, and gives [`File::format`] from one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub language: &'static dyn Language,
    /// The language's place in that table.
    pub number: u8,
    /// The language was given, and not detected.
    pub is_chosen: bool,
}

/// How a file came by its format makes no difference.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.reading.number, self.required) == (&other.path, other.reading.number, other.required)
            && self.content == other.content
    }
}

impl Eq for File {}

/// UTF-8 is held as text, so that the parser can share it without a copy or a second check.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Text(Arc<String>),
    Binary(Arc<Vec<u8>>),
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes)
            .map_or_else(|not| Self::Binary(not.into_bytes().into()), |text| Self::Text(text.into()))
    }
}

impl File {
    pub(crate) fn read_as(path: PathBuf, bytes: Vec<u8>, reading: Reading) -> Self {
        Self {
            path: path.into(),
            content: bytes.into(),
            reading,
            required: false,
            is_fixed: false,
            former_path: None,
            needs_no_actions: false,
        }
    }

    pub(crate) fn with_reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    /// Lets the file shrink but never be dropped. The main file is always required.
    #[must_use]
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Where the file lies within the case.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The content, in the file's own encoding.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        }
    }

    pub(crate) fn reading(&self) -> Reading {
        self.reading
    }

    pub(crate) fn language(&self) -> &'static dyn Language {
        self.reading.language
    }

    pub(crate) fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.is_fixed
    }

    pub(crate) fn is_required(&self) -> bool {
        self.required
    }

    pub(crate) fn with_path(&self, path: &Path) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    /// The same file of the input, under another path.
    pub(crate) fn renamed(&self, path: &Path) -> Self {
        Self { path: path.into(), former_path: Some(self.path.clone()), ..self.clone() }
    }

    /// The path that the file has in the input, if it has been [renamed](Self::renamed).
    pub(crate) fn former_path(&self) -> Option<&Path> {
        self.former_path.as_deref()
    }

    pub(crate) fn without_actions(self) -> Self {
        Self { needs_no_actions: true, ..self }
    }

    pub(crate) fn needs_no_actions(&self) -> bool {
        self.needs_no_actions
    }

    pub(crate) fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { content: bytes.into(), ..self.clone() }
    }

    pub(crate) fn with_text(&self, text: Arc<String>) -> Self {
        Self { content: Content::Text(text), ..self.clone() }
    }

    pub(crate) fn utf8(&self) -> Option<&Arc<String>> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }
}

/// A main document and the files that are reduced together with it.
///
/// ```
/// use xmlmin::{Case, File};
///
/// let case = Case::new(File::new("page.html", "<link rel=stylesheet href=site.css>"))
///     .with(File::new("site.css", "p { color: red }"));
/// assert_eq!(case.files().len(), 2);
/// ```
#[derive(Clone)]
pub struct Case {
    files: Vec<File>,
    /// The place of each path in `files`. Most cases are never searched by path, so it is made on demand.
    places: OnceLock<FxHashMap<Arc<Path>, usize>>,
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl Eq for Case {}

impl fmt::Debug for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Case").field("files", &self.files).finish()
    }
}

impl Case {
    /// A case of one file.
    pub fn new(main: File) -> Self {
        Self { files: vec![main.required()], places: OnceLock::new() }
    }

    /// A case of these files, whose paths are distinct. The first is the main one, and there must be one.
    pub(crate) fn of_files(mut files: Vec<File>) -> Self {
        Self::new(files.remove(0)).with_distinct(files)
    }

    /// Adds a file. If the case has one at that path, the first stays.
    #[must_use]
    pub fn with(mut self, file: File) -> Self {
        if self.file(file.path()).is_none() {
            if let Some(places) = self.places.get_mut() {
                places.insert(file.path.clone(), self.files.len());
            }
            self.files.push(file);
        }
        self
    }

    /// Adds files whose paths are known to be new, without looking each up as [`Self::with`] does.
    pub(crate) fn with_distinct(mut self, files: impl IntoIterator<Item = File>) -> Self {
        self.files.extend(files);
        self.places.take();
        self
    }

    /// The main document.
    pub fn main(&self) -> &File {
        &self.files[0]
    }

    /// Every file, the main one first. A file that the search dropped is absent.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The file at `path`, if the case still has it.
    pub fn file(&self, path: impl AsRef<Path>) -> Option<&File> {
        let places = self.places.get_or_init(|| self.files.iter().map(|file| file.path.clone()).zip(0..).collect());
        places.get(path.as_ref()).map(|&place| &self.files[place])
    }

    /// Where this case has the file that the input has at `path`.
    pub(crate) fn path_now<'a>(&'a self, path: &'a Path) -> &'a Path {
        let renamed = || self.files.iter().find(|file| file.former_path() == Some(path));
        self.file(path).or_else(renamed).map_or(path, File::path)
    }

    /// The bytes of all files together.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.bytes().len()).sum()
    }

    /// Whether it has neither more bytes nor more files than `other`.
    pub(crate) fn is_as_small_as(&self, other: &Self) -> bool {
        self.size() <= other.size() && self.files.len() <= other.files.len()
    }

    /// Identifies the names and content. Saved state holds these, so the recipe must not change.
    pub(crate) fn digest(&self) -> u128 {
        let mut hasher = Xxh3::new();
        for file in &self.files {
            for part in [file.path.as_os_str().as_encoded_bytes(), file.bytes()] {
                hasher.update(&(part.len() as u64).to_le_bytes());
                hasher.update(part);
            }
        }
        hasher.digest128()
    }
}
