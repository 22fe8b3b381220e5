//! Copies of the real files that the user's command names, as they were before any run changed them.
//!
//! A copy is made before the write, in a folder that outlives `kill -9`. It stays only if the file has lost something.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::mirror::below;
use crate::programs::lock;

/// Dropping it removes the copies that are not needed.
#[derive(Debug)]
pub(crate) struct KeptFiles {
    /// The path of the folder for the copies, less the number at its end.
    stem: PathBuf,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// It is made for the first copy.
    folder: Option<PathBuf>,
    /// By real path.
    files: BTreeMap<PathBuf, Kept>,
}

#[derive(Debug)]
enum Kept {
    /// There was no file before the first run.
    Nothing,
    /// The file had lost nothing when it had this time of change.
    Intact {
        copy: PathBuf,
        changed: Option<(i64, i64)>,
    },
    Needed,
}

impl Default for KeptFiles {
    fn default() -> Self {
        Self::beside(&std::env::temp_dir().join("xmlmin"))
    }
}

impl KeptFiles {
    /// The copies go into a folder that is named after `output`.
    pub fn beside(output: &Path) -> Self {
        Self { stem: output.with_added_extension("kept"), state: Mutex::default() }
    }

    /// The path that the folder has, or will have if it is made.
    pub fn folder(&self) -> PathBuf {
        let made = lock(&self.state).folder.clone();
        made.unwrap_or_else(|| self.free_path())
    }

    fn free_path(&self) -> PathBuf {
        let numbered = |number: usize| {
            let mut path = self.stem.clone().into_os_string();
            path.push(format!("-{number}"));
            PathBuf::from(path)
        };
        (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    /// Copies the file at `real`, unless that has been done. With `with_content`, a folder's files are copied too.
    pub fn keep(&self, real: &Path, with_content: bool) -> io::Result<()> {
        let state = &mut *lock(&self.state);
        if real.symlink_metadata().is_err() {
            state.files.entry(real.to_owned()).or_insert(Kept::Nothing);
            return Ok(());
        }
        let depth = if with_content { usize::MAX } else { 0 };
        for entry in walkdir::WalkDir::new(real).follow_root_links(false).max_depth(depth) {
            let entry = entry?;
            let is_known = entry.path().ancestors().any(|place| state.files.contains_key(place));
            let is_copy = state.folder.as_ref().is_some_and(|folder| entry.path().starts_with(folder));
            if !entry.file_type().is_file() || is_known || is_copy {
                continue;
            }
            let folder = state.folder.get_or_insert_with(|| self.free_path());
            let copy = below(folder, entry.path());
            DirBuilder::new().recursive(true).mode(0o700).create(copy.parent().unwrap_or(folder))?;
            fs::copy(entry.path(), &copy)?;
            state.files.insert(entry.into_path(), Kept::Intact { copy, changed: None });
        }
        Ok(())
    }

    /// The files that have lost something since this was last asked, each with its copy.
    pub fn newly_changed(&self) -> Vec<(PathBuf, PathBuf)> {
        let mut found = Vec::new();
        for (real, kept) in &mut lock(&self.state).files {
            let Kept::Intact { copy, changed } = kept else { continue };
            let now = real.metadata().ok().map(|metadata| (metadata.ctime(), metadata.ctime_nsec()));
            if now.is_some() && now == *changed {
                continue;
            }
            *changed = now;
            if !has_only_grown(real, copy).unwrap_or(false) {
                found.push((real.clone(), copy.clone()));
                *kept = Kept::Needed;
            }
        }
        found
    }
}

/// Whether `real` still has the mode of `copy`, and starts with its content.
fn has_only_grown(real: &Path, copy: &Path) -> io::Result<bool> {
    let (before, mut start) = (fs::read(copy)?, Vec::new());
    fs::File::open(real)?.take(before.len() as u64).read_to_end(&mut start)?;
    Ok(start == before && real.metadata()?.mode() == copy.metadata()?.mode())
}

impl Drop for KeptFiles {
    fn drop(&mut self) {
        let State { folder: Some(folder), files } = &*lock(&self.state) else { return };
        for (real, kept) in files {
            if let Kept::Intact { copy, .. } = kept
                && has_only_grown(real, copy).unwrap_or(false)
            {
                let _ = fs::remove_file(copy);
            }
        }
        // Only the folders that are empty can be removed this way.
        for entry in walkdir::WalkDir::new(folder).contents_first(true).into_iter().flatten() {
            let _ = fs::remove_dir(entry.path());
        }
    }
}
