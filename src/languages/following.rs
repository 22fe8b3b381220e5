//! Where the files that a document loads may lie on disk.

use std::path::{Path, PathBuf};

use super::reading::decoded;
use super::shared::loads;
use crate::syntax::url;
use crate::{File, Format};

/// Follows links, with what the main document decides for the links of all files.
pub(crate) struct Follower {
    /// The main document's absolute path.
    page: PathBuf,
    /// What its own links, and many of its scripts', are relative to.
    base: PathBuf,
    /// The folder that links from the root start at.
    root: PathBuf,
    import_map: Vec<(String, String)>,
    is_web_page: bool,
}

impl Follower {
    /// `real` is where the main document lies, and `current` where xmlmin was started.
    pub fn new(main: &File, real: &Path, current: &Path) -> Self {
        let text = decoded(main);
        let (page, import_map) = (real.to_owned(), loads::import_map(&text));
        let is_web_page = main.format() == Format::Html;
        let root = if is_web_page { root_of(main, &text, real, current) } else { None };
        let root = root.or(real.parent()).unwrap_or(real).to_owned();
        let mut follower = Self { base: page.clone(), root, page, import_map, is_web_page };
        follower.base = follower.base_of(&text, real);
        follower
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The existing files that `file`, which lies at `real`, links to, each with the format that the link expects.
    pub fn linked_files(&self, file: &File, real: &Path) -> Vec<(PathBuf, Option<Format>)> {
        let text = decoded(file);
        let base = self.base_of(&text, real);
        let mut found = Vec::new();
        for link in file.language().tree(&text, 0, true).links {
            // An `xml:base` holds for only a part of its document.
            let path = self.locate(&link.url, &base).or_else(|| self.locate(&link.url, real));
            found.extend(path.map(|path| (path, link.media_type.and_then(Format::of_media_type))));
        }
        if matches!(file.format(), Format::Html | Format::Css | Format::JavaScript) {
            let mapped_files = self.import_map.iter().map(|(_, address)| &**address).filter(|_| real == self.page);
            for address in loads::addresses(&text).into_iter().chain(mapped_files) {
                // A module's imports are relative to itself, and what it fetches is relative to the page.
                let path = (self.mapped(address).and_then(|address| self.locate(&address, &self.base)))
                    .or_else(|| self.locate(address, &base))
                    .or_else(|| self.locate(address, &self.base));
                found.extend(path.map(|path| (path, None)));
            }
        }
        found
    }

    /// A path in the folder that the links of this text are relative to.
    fn base_of(&self, text: &str, real: &Path) -> PathBuf {
        let in_folder = |base: &str| if base.ends_with('/') { format!("{base}index") } else { base.to_owned() };
        loads::base(text).and_then(|base| self.place(&in_folder(base), real)).unwrap_or_else(|| real.to_owned())
    }

    fn mapped(&self, name: &str) -> Option<String> {
        self.import_map.iter().find_map(|(key, address)| {
            let rest = name.strip_prefix(key).filter(|rest| rest.is_empty() || key.ends_with('/'))?;
            Some(format!("{address}{rest}"))
        })
    }

    fn locate(&self, address: &str, base: &Path) -> Option<PathBuf> {
        self.place(address, base).filter(|path| path.is_file())
    }

    /// A link from the root starts at the root of the site. In other documents it names a file of the system.
    fn place(&self, address: &str, base: &Path) -> Option<PathBuf> {
        match address.strip_prefix('/') {
            Some(rest) if self.is_web_page => {
                url::local_path(rest).and_then(|path| url::beside(&self.root.join("index"), &path))
            }
            _ => url::local_path(address).and_then(|path| url::beside(base, &path)),
        }
    }
}

/// The nearest folder of a page in which one of its links from the root leads to a file. It is looked for up to the
/// current folder, and beyond that only in a checkout of web-platform-tests.
fn root_of<'a>(page: &File, text: &str, real: &'a Path, current: &Path) -> Option<&'a Path> {
    let links = page.language().tree(text, 0, true).links;
    let paths: Vec<PathBuf> = links.iter().filter_map(|link| url::local_path(link.url.strip_prefix('/')?)).collect();
    let may_be_root = |folder: &&Path| {
        let is_within = folder.starts_with(current) && current.parent().is_some();
        Some(*folder) == real.parent() || is_within || folder.join("resources/testharness.js").is_file()
    };
    real.ancestors().skip(1).filter(may_be_root).find(|folder| paths.iter().any(|path| folder.join(path).is_file()))
}
