//! Notices an input that was changed on the disk, as by a test that finds its real path, and puts it back.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::inputs::Inputs;
use super::output::{Destination, atomic};
use super::progress::Progress;
use crate::{Case, File};

/// A test that writes something new each time must not fill the folder.
const MOST_COPIES: usize = 20;

pub(super) struct Originals<'a> {
    inputs: &'a Inputs,
    originals: Vec<Original<'a>>,
    /// The digests of the versions that were saved.
    saved: HashSet<u128>,
}

struct Original<'a> {
    file: &'a File,
    path: PathBuf,
    /// Where the path led at the start, if it is a link.
    target: PathBuf,
    metadata: Option<Metadata>,
    /// File times are too coarse to show each of many quick writes, so from then on the content is compared.
    was_changed: bool,
    /// It was found to hold a candidate, so it is the test that writes it, and not the user.
    is_written_by_test: bool,
}

impl<'a> Originals<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        let original = |(file, path): (&'a File, PathBuf)| Original {
            file,
            target: path.canonicalize().unwrap_or_else(|_| path.clone()),
            metadata: path.metadata().ok(),
            path,
            was_changed: false,
            is_written_by_test: false,
        };
        let originals = inputs.on_disk().files().iter().zip(inputs.real_paths()).map(original).collect();
        Self { inputs, originals, saved: HashSet::new() }
    }

    /// Puts back each input that has changed. `tested` is what the last run was given.
    pub fn restore(&mut self, tested: Option<&Case>, progress: &mut Progress<'_>) {
        for original in self.originals.iter_mut().filter(|original| original.may_have_changed()) {
            let tested = tested.and_then(|case| progress.destination.packed(case).ok());
            let found = original.path.is_file().then(|| fs::read(&original.path).ok()).flatten();
            if found.as_deref() == Some(original.file.bytes()) && !original.is_redirected() {
                continue;
            }
            original.was_changed = true;
            let (name, found) = (self.inputs.shown(&original.path), found.unwrap_or_default());
            let candidate = tested.as_ref().and_then(|case| case.file(original.file.path()));
            original.is_written_by_test |=
                candidate.is_some_and(|file| file.bytes().trim_ascii() == found.trim_ascii());

            // The change may be the user's own edit, which must not be lost either.
            let is_worth_saving = !original.is_written_by_test && !found.is_empty() && self.saved.len() < MOST_COPIES;
            let mut remark = "A test must not write to its input by an absolute path.".to_owned();
            if is_worth_saving && self.saved.insert(xxh3_128(&found)) {
                remark = match save(&found, ".changed", progress.destination) {
                    Ok(copy) => format!("The changed version is in {}.", copy.display()),
                    Err(cause) => format!("The changed version cannot be saved: {cause}."),
                };
            }
            let outcome = match original.put_back() {
                Ok(()) => format!("has been put back. {remark}"),
                Err(cause) => match save(original.file.bytes(), ".original", progress.destination) {
                    Ok(copy) => format!("cannot be put back ({cause}). The original is in {}.", copy.display()),
                    Err(_) => format!("cannot be put back: {cause}."),
                },
            };
            progress.warn(format!("The input {} was changed during a run, and {outcome}", name.display()));
        }
    }
}

impl Original<'_> {
    fn may_have_changed(&self) -> bool {
        let stamp = |found: &Metadata| (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        self.was_changed || self.path.metadata().ok().as_ref().map(stamp) != self.metadata.as_ref().map(stamp)
    }

    /// Whether the path has become a link to some other place.
    fn is_redirected(&self) -> bool {
        self.path.is_symlink() && !self.path.canonicalize().is_ok_and(|real| real == self.target)
    }

    fn put_back(&self) -> io::Result<()> {
        // A link that the test has put here may lead anywhere, so nothing is written through it.
        let path = if self.path.is_symlink() && !self.is_redirected() { &self.target } else { &self.path };
        let inode = |found: &Metadata| (found.dev(), found.ino());
        let is_same_file = path.symlink_metadata().ok().as_ref().map(inode) == self.metadata.as_ref().map(inode);
        // Writing in place also mends the file's other hard links.
        if !is_same_file || overwrite(path, self.file.bytes()).is_err() {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            atomic::replace_file(path, self.file.bytes())?;
        }
        if let Some(metadata) = &self.metadata {
            // Only the owner may set these, and the content is what matters.
            let _ = fs::set_permissions(path, metadata.permissions());
            let _ = fs::File::open(path).and_then(|file| file.set_modified(metadata.modified()?));
        }
        Ok(())
    }
}

fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = fs::File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Saves `bytes` beside the output, under its name with `suffix` and a number, unless they are there already.
fn save(bytes: &[u8], suffix: &str, destination: &Destination) -> io::Result<PathBuf> {
    let names = (1..).map(|number| atomic::suffixed(&destination.path, &format!("{suffix}-{number}")));
    let is_usable = |path: &PathBuf| {
        path.symlink_metadata().is_err() || (path.is_file() && fs::read(path).is_ok_and(|found| found == bytes))
    };
    let path = names.into_iter().find(is_usable).unwrap_or_default();
    atomic::replace_file(&path, bytes)?;
    Ok(path)
}
