//! What a command consists of, besides its words.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::find_program;
use super::template::{scripts, words_of_script};
use crate::programs::workspace::Site;

/// A larger file is known by its size and time, since reading it would delay the start.
const LARGEST_READ: u64 = 8 << 20;

/// Bytes that change when the command does: its words, its program, its scripts and its data.
pub(crate) fn identity(command: &[OsString], site: &Site) -> Vec<u8> {
    let program = command.first().and_then(|program| find_program(program).ok());
    let files = program.into_iter().chain(data_files(command, site)).filter_map(|path| content_or_stamp(&path));
    let words = command.iter().map(|word| word.as_bytes().to_vec());
    let parts = words.chain(scripts(command, &site.current)).chain(files);
    parts.flat_map(|part| xxh3_128(&part).to_le_bytes()).collect()
}

fn content_or_stamp(path: &Path) -> Option<Vec<u8>> {
    let found = path.metadata().ok()?;
    if found.len() <= LARGEST_READ {
        fs::read(path).ok()
    } else {
        Some(format!("{} {}", found.len(), found.mtime()).into())
    }
}

/// The files outside the case that the command names by relative paths. One with an absolute path
/// is not private to a run, and may well be a log that each run changes.
pub(crate) fn data_files(command: &[OsString], site: &Site) -> BTreeSet<PathBuf> {
    let inputs: BTreeSet<_> = site.files.iter().filter_map(|file| site.root.join(file).canonicalize().ok()).collect();
    let words = command.iter().map(|word| word.as_bytes());
    let paths = words.clone().chain(words.flat_map(words_of_script)).map(|path| Path::new(OsStr::from_bytes(path)));
    let is_data = |path: &PathBuf| path.is_file() && path.canonicalize().is_ok_and(|real| !inputs.contains(&real));
    paths
        .filter(|path| path.is_relative())
        .map(|path| site.current.join(path).components().collect())
        .filter(is_data)
        .collect()
}
