//! The files that a test sees.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::Format;
use crate::syntax::Language;

/// One file of a [`Case`]. Cloning it does not copy its bytes.
#[derive(Clone, Debug)]
pub struct File {
    path: Arc<Path>,
    content: Content,
    format: Format,
    /// The format was given, and not detected.
    is_format_chosen: bool,
    required: bool,
    /// Its path in the input, if it has been given another.
    former_path: Option<Arc<Path>>,
}

/// How a file came by its format makes no difference.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.format, self.required) == (&other.path, other.format, other.required)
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
    /// A file whose format is [detected](Format::detect). `path` is relative to the folder that
    /// holds the whole case, and links between files are resolved against it.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        let (path, bytes) = (path.into(), bytes.into());
        let format = Format::detect(&path, &bytes);
        Self {
            path: path.into(),
            content: bytes.into(),
            format,
            is_format_chosen: false,
            required: false,
            former_path: None,
        }
    }

    /// Reads the file as `format`, whatever its name, its content and the links to it suggest.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, is_format_chosen: true, ..self }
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

    /// The language that the file is read as.
    pub fn format(&self) -> Format {
        self.format
    }

    pub(crate) fn language(&self) -> &'static dyn Language {
        self.format.language()
    }

    pub(crate) fn is_format_chosen(&self) -> bool {
        self.is_format_chosen
    }

    pub(crate) fn is_required(&self) -> bool {
        self.required
    }

    #[cfg(feature = "cli")]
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
    #[cfg_attr(not(feature = "backends"), expect(dead_code, reason = "only a back end looks files up by name"))]
    pub(crate) fn path_now<'a>(&'a self, path: &'a Path) -> &'a Path {
        let renamed = || self.files.iter().find(|file| file.former_path() == Some(path));
        self.file(path).or_else(renamed).map_or(path, File::path)
    }

    /// The bytes of all files together.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.bytes().len()).sum()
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
