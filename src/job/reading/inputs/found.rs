//! Gathers files from the disk, within limits, and passes over those that are no documents.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::job::error::JobError;
use crate::job::paths::located;
use crate::programs::command::TestCode;
use crate::{File, Format};

/// Far above what the reducer takes, and low enough to refuse a disk image without reading it.
pub(crate) const MOST_BYTES: u64 = 1 << 30;
pub(crate) const MOST_FILES: usize = 10_000;
/// What version control, editors, package managers and the system keep in a folder. Some of it is secret.
const NAMES_OF_TOOLS: [&str; 30] = [
    ".DS_Store",
    ".aws",
    ".bzr",
    ".cache",
    ".direnv",
    ".env",
    ".envrc",
    ".git",
    ".gitattributes",
    ".github",
    ".gitignore",
    ".gitmodules",
    ".gnupg",
    ".gradle",
    ".hg",
    ".hgignore",
    ".idea",
    ".jj",
    ".mypy_cache",
    ".netrc",
    ".next",
    ".npmrc",
    ".pytest_cache",
    ".ruff_cache",
    ".ssh",
    ".svn",
    ".tox",
    ".venv",
    ".vscode",
    ".yarn",
];

/// Which of the files that the arguments lead to become part of the case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Selection {
    /// All but the test's own code and the files of tools such as Git.
    Documents,
    /// All that are not hidden. Saved state may be about such a case.
    Visible,
}

impl Selection {
    /// Whether an entry of a folder is left out for its name.
    pub(super) fn passes_over(self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_by_tool = NAMES_OF_TOOLS.contains(&&*name)
            || ["._", ".#", ".env.", ".nfs"].iter().any(|start| name.starts_with(start))
            || name.ends_with(".swp")
            || name.contains(".xmlmin-");
        name.starts_with('.') && (self == Self::Visible || is_by_tool)
    }
}

/// Files under their absolute paths.
pub(super) struct Found {
    selection: Selection,
    code: TestCode,
    pub code_met: Vec<PathBuf>,
    pub files: Vec<File>,
    paths: HashSet<PathBuf>,
    bytes: u64,
}

impl Found {
    pub fn new(selection: Selection, code: TestCode) -> Self {
        Self { selection, code, code_met: Vec::new(), files: Vec::new(), paths: HashSet::new(), bytes: 0 }
    }

    /// Adds a file that the user or a document names. JavaScript is then meant to be reduced, even if the test runs it.
    pub fn add_named(&mut self, path: &Path, place: impl Fn(&Path) -> io::Result<PathBuf>) -> Result<(), JobError> {
        match Format::detect(path, b"") {
            Format::JavaScript => self.add(path, place),
            _ => self.add_unless_code(path, place),
        }
    }

    fn add_unless_code(&mut self, path: &Path, place: impl Fn(&Path) -> io::Result<PathBuf>) -> Result<(), JobError> {
        let is_new_code = |real: &PathBuf| self.code.contains(real) && !self.paths.contains(real);
        if let Some(real) = located(path).ok().filter(is_new_code) {
            if !self.code_met.contains(&real) {
                self.code_met.push(real);
            }
            if self.selection == Selection::Documents {
                return Ok(());
            }
        }
        self.add(path, place)
    }

    pub fn add(&mut self, path: &Path, place: impl Fn(&Path) -> io::Result<PathBuf>) -> Result<(), JobError> {
        let unreadable = |cause: io::Error| JobError::io("read", path, &cause);
        if path.is_file() && !self.paths.insert(located(path).map_err(unreadable)?) {
            return Ok(());
        } else if self.files.len() == MOST_FILES {
            let name = path.display();
            return Err(JobError::usage(format!("{name} takes the input past the limit of {MOST_FILES} files")));
        }
        let bytes = read_within_limit(path, self.bytes)?;
        self.bytes += bytes.len() as u64;
        self.files.push(File::new(place(path).map_err(unreadable)?, bytes));
        Ok(())
    }

    pub fn add_folder(
        &mut self,
        top: &Path,
        place: impl Fn(&Path) -> io::Result<PathBuf>,
        is_ours: &dyn Fn(&Path) -> bool,
    ) -> Result<(), JobError> {
        let mut folders = vec![place(top).map_err(|cause| JobError::io("read", top, &cause))?];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            let mut paths: Vec<PathBuf> = entries.map_err(|cause| JobError::io("read", &folder, &cause))?;
            paths.sort();
            paths.retain(|path| !self.selection.passes_over(path) && !is_ours(path));
            for path in paths {
                if path.is_file() {
                    self.add_unless_code(&path, &place)?;
                } else if path.is_dir() && !path.is_symlink() {
                    folders.push(path);
                }
            }
        }
        Ok(())
    }
}

/// Reads a regular file, unless it takes an input that has `earlier_bytes` already past the limit.
pub(crate) fn read_within_limit(path: &Path, earlier_bytes: u64) -> Result<Vec<u8>, JobError> {
    let unreadable = |cause: io::Error| JobError::io("read", path, &cause);
    let refuse = |cause: &str| Err(JobError::usage(format!("{} {cause}", path.display())));
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        refuse("is a folder: name the main document, and add the folder with --also")
    } else if !metadata.is_file() {
        refuse("is not a regular file: save the document first")
    } else if earlier_bytes + metadata.len() > MOST_BYTES {
        refuse(&format!("takes the input past the limit of {} GiB", MOST_BYTES >> 30))
    } else {
        fs::read(path).map_err(unreadable)
    }
}

/// The absolute path, with links resolved only as far as they lead to `home` or above it. A linked
/// folder beside the main file keeps its name, since that is how the documents refer to it.
pub(super) fn placed(path: &Path, home: &Path) -> io::Result<PathBuf> {
    let anchored = |anchor: &Path| {
        let real = Path::new(".").join(anchor).canonicalize().ok().filter(|real| home.starts_with(real))?;
        let rest = path.strip_prefix(anchor).ok()?;
        rest.components().all(|part| matches!(part, Component::Normal(_))).then(|| real.join(rest))
    };
    path.ancestors().find_map(anchored).map_or_else(|| located(path), Ok)
}
