//! One worker's private folder, kept from run to run and repaired where a run changed it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::plan::{Entry, Plan};
use crate::programs::process;
use crate::{Case, File};

/// File times are coarse. Dating ours back by this much makes any later write show.
pub(super) const BACKDATING: Duration = Duration::from_secs(3);

/// Enough of a file's metadata to tell that something has touched it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    mode: u32,
    names: u64,
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        let modified = (metadata.mtime(), metadata.mtime_nsec());
        Some(Self {
            inode: metadata.ino(),
            mode: metadata.mode(),
            names: metadata.nlink(),
            size: metadata.size(),
            modified,
        })
    }
}

pub(super) struct Mirror {
    /// Stands for `/`.
    top: PathBuf,
    /// By private path.
    folders: HashMap<PathBuf, FolderState>,
}

#[derive(Default)]
struct FolderState {
    stamp: Option<Stamp>,
    /// Links that we made, by inode: one that a run replaced is no longer among them.
    links: HashMap<OsString, u64>,
    files: Vec<FileState>,
}

/// A copy, a file of the case, or a name that must stay free.
struct FileState {
    name: OsString,
    path: PathBuf,
    stamp: Option<Stamp>,
    entry: Entry,
    written: Option<File>,
}

impl Mirror {
    pub fn new(top: PathBuf) -> Self {
        Self { top, folders: HashMap::new() }
    }

    /// Makes the folder hold `case`, and nothing that an earlier run left or changed.
    pub fn refresh(&mut self, plan: &Plan, case: &Case) -> io::Result<()> {
        let files: HashMap<&Path, &File> = case.files().iter().map(|file| (file.path(), file)).collect();
        for (real, entries) in &plan.folders {
            let folder = below(&self.top, real);
            let state = self.folders.entry(folder.clone()).or_insert_with(|| FolderState::new(&folder, entries));
            let is_disturbed = state.stamp.is_none() || Stamp::of(&folder) != state.stamp;
            if is_disturbed {
                state.restore_names(&self.top, real, entries)?;
                if plan.is_layer {
                    dress_as_real(&folder, real, plan.whole.contains(real));
                }
            }
            let mut is_changed = is_disturbed;
            for file in &mut state.files {
                is_changed |= match &file.entry {
                    Entry::Reduced(path) => file.write(files.get(path.as_path()).copied(), plan.is_layer)?,
                    Entry::Copy => file.restore_copy(real)?,
                    _ => file.write(None, plan.is_layer)?,
                };
            }
            if is_changed {
                fs::File::open(&folder)?.set_modified(SystemTime::now() - BACKDATING)?;
                state.stamp = Stamp::of(&folder);
            }
        }
        Ok(())
    }
}

impl FolderState {
    fn new(folder: &Path, entries: &HashMap<OsString, Entry>) -> Self {
        let file = |(name, entry): (&OsString, &Entry)| FileState {
            name: name.clone(),
            path: folder.join(name),
            stamp: None,
            entry: entry.clone(),
            written: None,
        };
        let files =
            entries.iter().filter(|(_, entry)| matches!(entry, Entry::Reduced(_) | Entry::Copy | Entry::Absent));
        Self { files: files.map(file).collect(), ..Self::default() }
    }

    /// Removes what does not belong in the folder, and makes the missing links and subfolders.
    fn restore_names(&mut self, top: &Path, real: &Path, entries: &HashMap<OsString, Entry>) -> io::Result<()> {
        use std::os::unix::fs::DirEntryExt;
        let folder = below(top, real);
        make_own_folder(&folder)?;
        let mut present = HashSet::new();
        for found in fs::read_dir(&folder)? {
            let found = found?;
            let (name, kind) = (found.file_name(), found.file_type()?);
            let belongs = match entries.get(&name) {
                Some(Entry::Link | Entry::Alias(_)) => kind.is_symlink() && self.links.get(&name) == Some(&found.ino()),
                Some(Entry::Folder) => kind.is_dir(),
                Some(Entry::Copy | Entry::Reduced(_) | Entry::Absent) => true,
                None => false,
            };
            if belongs {
                present.insert(name);
            } else {
                remove(&found.path())?;
            }
        }
        for (name, entry) in entries.iter().filter(|(name, _)| !present.contains(*name)) {
            let path = folder.join(name);
            match entry {
                Entry::Link => symlink(real.join(name), &path)?,
                Entry::Alias(target) => symlink(below(top, target), &path)?,
                Entry::Folder => fs::create_dir(&path)?,
                Entry::Copy | Entry::Reduced(_) | Entry::Absent => continue,
            }
            self.links.insert(name.clone(), path.symlink_metadata()?.ino());
        }
        Ok(())
    }
}

impl FileState {
    /// Brings a file of the case up to date, and says whether that changed its folder.
    fn write(&mut self, wanted: Option<&File>, is_layer: bool) -> io::Result<bool> {
        // In a layer, even a file that is absent has something in its place.
        let is_intact = Stamp::of(&self.path) == self.stamp && (self.stamp.is_some() || !is_layer);
        let is_same = |a: &File, b: &File| std::ptr::eq(a.bytes(), b.bytes()) || a.bytes() == b.bytes();
        let is_current = match (wanted, &self.written) {
            (Some(wanted), Some(written)) => is_same(wanted, written),
            (wanted, written) => wanted.is_none() && written.is_none(),
        };
        if is_intact && is_current {
            return Ok(false);
        }
        let is_reused = is_intact && wanted.is_some() && self.written.is_some();
        if !is_reused {
            // Never write through what a run left here: it may be a link to one of the user's files.
            remove(&self.path)?;
        }
        if let Some(wanted) = wanted {
            // Making a file takes far longer than writing over one, and so does emptying it first.
            let mut file = fs::File::options().write(true).create_new(!is_reused).open(&self.path)?;
            file.write_all(wanted.bytes())?;
            file.set_len(wanted.bytes().len() as u64)?;
            file.set_modified(SystemTime::now() - BACKDATING)?;
        } else if is_layer {
            hide_real_file(&self.path)?;
        }
        (self.stamp, self.written) = (Stamp::of(&self.path), wanted.cloned());
        Ok(!is_reused)
    }

    /// Copies a neighbour from the folder `real` unless it is intact, and says whether it did.
    fn restore_copy(&mut self, real: &Path) -> io::Result<bool> {
        if self.stamp.is_some() && Stamp::of(&self.path) == self.stamp {
            return Ok(false);
        }
        remove(&self.path)?;
        let original = real.join(&self.name);
        // A file that has gone or cannot be read is left out.
        if let Ok(metadata) = fs::File::open(&original).and_then(|source| source.metadata()) {
            // This clones the file where the file system can.
            process::without_spawning(|| fs::copy(&original, &self.path))?;
            fs::set_permissions(&self.path, Permissions::from_mode(metadata.mode() & 0o777 | 0o400))?;
            fs::File::open(&self.path)?.set_modified(metadata.modified()?.min(SystemTime::now() - BACKDATING))?;
        }
        self.stamp = Stamp::of(&self.path);
        Ok(true)
    }
}

/// An overlay takes a character device with the number 0 for a file that was removed.
fn hide_real_file(path: &Path) -> io::Result<()> {
    let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?;
    // SAFETY: the path ends in NUL and outlives the call.
    if unsafe { libc::mknod(path.as_ptr(), libc::S_IFCHR, 0) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Gives a folder of a layer the mode of the real one, and has it hide the real one's content only if `is_whole`.
fn dress_as_real(folder: &Path, real: &Path, is_whole: bool) {
    const HIDES: &str = "user.overlay.opaque";
    // An overlay marks a folder that a run has put in the place of another. Most folders have no mark.
    for mark in [HIDES, "trusted.overlay.opaque", "trusted.overlay.redirect"] {
        let _ = rustix::fs::removexattr(folder, mark);
    }
    if is_whole {
        let _ = rustix::fs::setxattr(folder, HIDES, b"y", rustix::fs::XattrFlags::empty());
    }
    if let Ok(metadata) = real.metadata() {
        let _ = fs::set_permissions(folder, Permissions::from_mode(metadata.mode() | 0o700));
    }
}

/// The stand-in, under `top`, for an absolute path.
pub(super) fn below(top: &Path, real: &Path) -> PathBuf {
    top.components().chain(real.components().skip(1)).collect()
}

/// Makes sure that `path` is a folder that we may write in, and not a link to one.
pub(super) fn make_own_folder(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        remove(path)?;
        fs::create_dir_all(path)?;
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Removes whatever is at `path`, read-only folders too, and follows no link.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(metadata) if !metadata.is_dir() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| {
            let mut folders = vec![path.to_owned()];
            while let Some(folder) = folders.pop() {
                fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
                let entries = fs::read_dir(&folder)?.flatten();
                folders.extend(
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
                );
            }
            fs::remove_dir_all(path)
        }),
    }
}
