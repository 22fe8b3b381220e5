//! Replaces a file or a folder so that a kill, a full disk or a power cut leaves one whole version.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_64;

use super::Mode;
use crate::{Cancel, Case, File};

/// The most bytes that common file systems allow in a name.
const LONGEST_NAME: usize = 255;
/// After Ctrl-C, a folder is synced for this long at most. Thousands of files can take a minute, and the
/// system writes the rest out by itself soon after.
const LONGEST_SYNC_WHEN_CANCELLED: Duration = Duration::from_millis(100);

const DRAFT: &str = ".xmlmin-new";
const REPLACED: &str = ".xmlmin-old";

/// `path` with `suffix` added to its name.
pub(crate) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    path.with_file_name(joined(path.file_name().unwrap_or_default(), suffix.as_ref()))
}

/// If the two are too long for a name, a digest of `start` takes the place of its end.
pub(super) fn joined(start: &OsStr, end: &OsStr) -> OsString {
    if start.len() + end.len() <= LONGEST_NAME {
        return OsString::from_iter([start, end]);
    }
    let (text, digest) = (start.to_string_lossy(), format!("~{:016x}", xxh3_64(start.as_encoded_bytes())));
    let kept = &text[..text.floor_char_boundary(LONGEST_NAME.saturating_sub(end.len() + digest.len()))];
    OsString::from_iter([kept.as_ref(), digest.as_ref(), end])
}

/// A hidden name beside `path`.
pub(super) fn hidden(path: &Path, suffix: &str) -> PathBuf {
    suffixed(&path.with_file_name(OsString::from_iter([".".as_ref(), path.file_name().unwrap_or_default()])), suffix)
}

/// `path`, and the names that backing it up and replacing it would take.
pub(super) fn paths_used_for(path: &Path) -> [PathBuf; 4] {
    [path.to_owned(), next_backup(path), hidden(path, DRAFT), hidden(path, REPLACED)]
}

/// The name is fixed, so that the next run clears away what a killed one left.
fn draft_of(path: &Path) -> io::Result<PathBuf> {
    let draft = hidden(path, DRAFT);
    discard(&draft)?;
    Ok(draft)
}

pub(super) fn discard(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn write_durably(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let mut file = mode.create_file(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

pub(crate) fn replace_file(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let draft = draft_of(path)?;
    write_durably(&draft, bytes, mode).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(discard(&draft)))
}

/// Makes `path` a folder that holds `case`. `previous` is what we last put there, and `ours` are
/// the files that any version may hold; others are the user's and are carried over.
pub(crate) fn replace_folder(
    path: &Path,
    case: &Case,
    previous: Option<&Case>,
    ours: &HashSet<PathBuf>,
    cancel: &Cancel,
    mode: Mode,
) -> io::Result<()> {
    let draft = draft_of(path)?;
    let replace = || {
        mode.create_folder(&draft)?;
        let previous: HashMap<&Path, &File> =
            previous.into_iter().flat_map(Case::files).map(|file| (file.path(), file)).collect();
        let (mut written, mut folders) = (Vec::new(), HashSet::new());
        for file in case.files() {
            let (old, new) = (path.join(file.path()), draft.join(file.path()));
            folders.extend(make_parents(&draft, file.path())?);
            let is_unchanged = previous.get(file.path()) == Some(&file);
            // A link spares the wait for the disk.
            if !(is_unchanged
                && fs::read(&old).is_ok_and(|bytes| bytes == file.bytes())
                && fs::hard_link(old, &new).is_ok())
            {
                mode.create_file(&new)?.write_all(file.bytes())?;
                written.push(new);
            }
        }
        let began = Instant::now();
        let has_time = |_: &&PathBuf| !cancel.is_cancelled() || began.elapsed() < LONGEST_SYNC_WHEN_CANCELLED;
        for file in written.iter().take_while(has_time) {
            fs::File::options().write(true).open(file)?.sync_all()?;
        }
        for folder in folders.iter().take_while(has_time) {
            // Not every file system can do this, and those that cannot have no need to.
            let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        }
        if path.exists() { exchange(&draft, path) } else { fs::rename(&draft, path) }
    };
    replace().inspect_err(|_| drop(discard(&draft)))?;
    for foreign in files_in(&draft)?.iter().filter(|file| !ours.contains(*file)) {
        make_parents(path, foreign)?;
        fs::rename(draft.join(foreign), path.join(foreign))?;
    }
    discard(&draft)
}

/// Makes the folders above `file` in `top` and returns them. `file` must not lead out of `top`.
fn make_parents(top: &Path, file: &Path) -> io::Result<Vec<PathBuf>> {
    if !file.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
        return Err(io::Error::other(format!("{} lies outside it", file.display())));
    }
    let folders: Vec<PathBuf> = file.ancestors().skip(1).map(|folder| top.join(folder)).collect();
    folders.first().map_or(Ok(()), fs::create_dir_all)?;
    Ok(folders)
}

/// Swaps two folders: in one step where the file system can, else with a moment between two.
fn exchange(draft: &Path, path: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = hidden(path, REPLACED);
    discard(&aside)?;
    fs::rename(path, &aside)?;
    fs::rename(draft, path).inspect_err(|_| drop(fs::rename(&aside, path)))?;
    fs::rename(aside, draft)
}

/// Everything but folders in and below `top`, relative to it.
pub(crate) fn files_in(top: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if !top.is_dir() {
        return Ok(files);
    }
    for entry in walkdir::WalkDir::new(top).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            files.push(entry.path().strip_prefix(top).unwrap_or(entry.path()).to_owned());
        }
    }
    Ok(files)
}

/// `path` with the first number after it that is free.
fn next_backup(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number: usize| suffixed(path, &format!(".{number}")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Moves what is at `path` to a numbered backup, unless there is nothing in it to lose.
pub(crate) fn back_up(path: &Path) -> io::Result<Option<PathBuf>> {
    let Ok(found) = path.symlink_metadata() else { return Ok(None) };
    if if found.is_dir() { fs::read_dir(path)?.next().is_none() } else { found.len() == 0 } {
        return Ok(None);
    }
    let backup = next_backup(path);
    fs::rename(path, &backup)?;
    Ok(Some(backup))
}
