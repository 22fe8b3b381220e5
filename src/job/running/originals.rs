//! Notices an input that has changed on the disk, and keeps the version that was read.
//!
//! The change may be the user's own edit, so the input itself is left alone. Runs do not read it.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::File;
use crate::job::reading::inputs::Inputs;
use crate::job::running::progress::Progress;
use crate::job::writing::output::{Destination, atomic};

pub(crate) struct Originals<'a> {
    inputs: &'a Inputs,
    /// The inputs that have not been seen to change.
    watched: Vec<Original<'a>>,
}

struct Original<'a> {
    file: &'a File,
    path: PathBuf,
    /// From when the content was last compared.
    stamp: Option<Stamp>,
}

/// A file's inode, size and time of change.
type Stamp = (u64, u64, i64, i64);

impl<'a> Originals<'a> {
    /// Nothing is watched unless the case `is_as_on_disk`.
    pub fn new(inputs: &'a Inputs, is_as_on_disk: bool) -> Self {
        let original = |(file, path)| Original { file, path, stamp: None };
        Self {
            inputs,
            watched: inputs
                .on_disk()
                .files()
                .iter()
                .zip(inputs.real_paths())
                .map(original)
                .filter(|_| is_as_on_disk)
                .collect(),
        }
    }

    /// Saves the version that was read of each input that has changed since, and says so.
    pub fn check(&mut self, progress: &mut Progress<'_>) {
        for original in self.watched.extract_if(.., Original::has_changed) {
            let kept = match save(&original, progress.destination) {
                Ok(copy) => format!("which is kept as {}", copy.display()),
                Err(cause) => format!("which cannot be kept: {cause}"),
            };
            let name = self.inputs.shown(&original.path);
            progress.warn(format!(
                "The input {} has changed on the disk. The search goes on with the version that it read, {kept}.",
                name.display()
            ));
        }
    }
}

impl Original<'_> {
    fn has_changed(&mut self) -> bool {
        let stamp_of = |found: Metadata| (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        let stamp = self.path.metadata().ok().filter(Metadata::is_file).map(stamp_of);
        if stamp.is_none() {
            return true;
        }
        std::mem::replace(&mut self.stamp, stamp) != stamp && !holds(&self.path, self.file)
    }
}

fn holds(path: &Path, file: &File) -> bool {
    fs::read(path).is_ok_and(|found| found == file.bytes())
}

/// Saves an input beside the output, under its own name and a number, unless it is there already.
fn save(original: &Original<'_>, destination: &Destination) -> io::Result<PathBuf> {
    let beside_output = destination.path.with_file_name(original.path.file_name().unwrap_or_default());
    let mut names = (1..).map(|number: usize| atomic::suffixed(&beside_output, &format!(".original-{number}")));
    let is_usable = |path: &PathBuf| path.symlink_metadata().is_err() || (path.is_file() && holds(path, original.file));
    let path = names.find(is_usable).unwrap_or_default();
    atomic::replace_file(&path, original.file.bytes(), destination.mode)?;
    Ok(path)
}
