//! Finds the files that a run has written in its private folder.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::mirror::BACKDATING;
use crate::judge::Observation;

/// The name from `current` and the content of each file below `top` that a run wrote. The run was prepared at `began`.
pub(super) fn files_in(top: &Path, current: &Path, began: SystemTime) -> Vec<(String, Vec<u8>)> {
    // Hidden folders and those of compiled code hold caches, and not results.
    let is_cache = |entry: &DirEntry| {
        let name = entry.file_name();
        (name.as_encoded_bytes().starts_with(b".") || name == "__pycache__") && !current.starts_with(entry.path())
    };
    // The files that were laid out for the run are dated back, and the clock of a file system is coarse.
    let is_new = |entry: &DirEntry| {
        let modified = entry.metadata().ok().and_then(|metadata| metadata.modified().ok());
        entry.file_type().is_file() && modified.is_some_and(|time| time > began - BACKDATING / 10)
    };
    let entries = WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|entry| !is_cache(entry));
    let (mut files, mut room) = (Vec::new(), Observation::MOST_WRITTEN as u64);
    for entry in entries.flatten().filter(is_new).take(Observation::MOST_FILES) {
        let mut content = Vec::new();
        if fs::File::open(entry.path()).and_then(|file| file.take(room).read_to_end(&mut content)).is_ok() {
            room -= content.len() as u64;
            let steps_up = current.ancestors().take_while(|folder| !entry.path().starts_with(folder)).count();
            let rest = current.ancestors().find_map(|folder| entry.path().strip_prefix(folder).ok());
            files.push(("../".repeat(steps_up) + &rest.unwrap_or(entry.path()).to_string_lossy(), content));
        }
    }
    files
}
